#pragma once

#include <cuda_runtime_api.h>

#include <mutex>
#include <span>
#include <vector>

#include "device/backend.hpp"

namespace twin::detail::cuda {

/// Reads small values with minimal latency: a kernel stores them in mapped pinned memory, which the
/// host polls. Each 8-byte packet has 4 bytes of data and the number of the request, so a packet
/// that has arrived is whole, and the kernel needs no fence.
class mailboxes {
 public:
  explicit mailboxes(backend& gpu) noexcept : gpu_(&gpu) {}

  /// Waits. Throws device_error if the stream fails meanwhile. The GPU must be current.
  void fetch(cudaStream_t stream, const std::byte* from, std::span<std::byte> to);

  /// As `fetch`, and stores the old contents of `value` in the word that it reads.
  void exchange(cudaStream_t stream, std::byte* word, std::span<std::byte> value);

 private:
  struct mailbox {
    std::uint64_t* packets;
    std::uint32_t request;
  };

  mailbox take();
  void receive(cudaStream_t stream, mailbox box, std::span<std::byte> to);
  std::uint32_t await(cudaStream_t stream, const std::uint64_t& packet, std::uint32_t request);

  backend* gpu_;
  std::mutex mutex_;
  std::vector<mailbox> free_;
};

}  // namespace twin::detail::cuda
