#include "device/cuda/mailbox.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "base/text.hpp"
#include "base/thread_pool.hpp"
#include "device/cuda/context.hpp"
#include "device/cuda/driver_api.hpp"
#include "device/cuda/kernels.hpp"

namespace twin::detail::cuda {

namespace {

constexpr std::size_t payload = sizeof(std::uint32_t);
constexpr std::size_t packets_in_a_box = backend::most_fetch_bytes / payload;
constexpr std::size_t boxes_at_a_time = 64;

/// Tens of microseconds, so a read that is answered promptly never asks the driver.
constexpr int polls_between_checks = 2048;

}  // namespace

mailboxes::mailbox mailboxes::take() {
  const std::scoped_lock lock(mutex_);
  if (free_.empty()) {
    constexpr std::size_t bytes = boxes_at_a_time * packets_in_a_box * sizeof(std::uint64_t);
    void* memory = nullptr;
    check(*gpu_, cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "making a mailbox");
    std::memset(memory, 0, bytes);
    for (std::size_t i = 0; i < boxes_at_a_time; ++i) {
      free_.push_back({static_cast<std::uint64_t*>(memory) + i * packets_in_a_box, 0});
    }
  }
  mailbox box = free_.back();
  free_.pop_back();
  if (++box.request == 0) {  // An old packet could now pass for a new one.
    std::fill_n(box.packets, packets_in_a_box, 0);
    box.request = 1;
  }
  return box;
}

std::uint32_t mailboxes::await(cudaStream_t stream, const std::uint64_t& packet,
                               std::uint32_t request) {
  for (bool stream_is_idle = false;;) {
    for (int i = 0; i < polls_between_checks; ++i) {
      const std::uint64_t seen = __atomic_load_n(&packet, __ATOMIC_ACQUIRE);
      if (seen >> 32 == request) return static_cast<std::uint32_t>(seen);
      relax();
    }
    if (stream_is_idle)
      fail<device_error>("twin: {} never sent a value it was asked for", gpu_->name());
    // If an earlier kernel faults, the packet never comes.
    const cudaError_t status =
        is_blocked_by_capture(stream) ? cudaErrorNotReady : cudaStreamQuery(stream);
    stream_is_idle = status == cudaSuccess;
    if (status != cudaErrorNotReady) check(*gpu_, status, "earlier work");
    std::this_thread::yield();
  }
}

void mailboxes::fetch(cudaStream_t stream, const std::byte* from, std::span<std::byte> to) {
  const mailbox box = take();
  check(*gpu_, launch_post(stream, from, std::ssize(to), box.packets, box.request),
        "reading a value");
  receive(stream, box, to);
}

void mailboxes::exchange(cudaStream_t stream, std::byte* word, std::span<std::byte> value) {
  const mailbox box = take();
  check(*gpu_, launch_exchange(stream, word, value, box.packets, box.request), "reading a value");
  try {
    receive(stream, box, value);
  } catch (const device_error& cause) {
    gpu_->set_fault(cause.what());  // The word's old value has gone.
    throw;
  }
}

void mailboxes::receive(cudaStream_t stream, mailbox box, std::span<std::byte> to) {
  // If this throws, the box is not reused: the kernel might still write to it.
  for (std::size_t done = 0; done < to.size(); done += payload) {
    const std::uint32_t word = await(stream, box.packets[done / payload], box.request);
    std::memcpy(&to[done], &word, std::min(payload, to.size() - done));
  }
  const std::scoped_lock lock(mutex_);
  free_.push_back(box);
}

}  // namespace twin::detail::cuda
