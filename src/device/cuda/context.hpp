#pragma once

// CUDA's devices, contexts and errors, without CUDA's headers. A build without the toolkit links
// absent.cpp, in which there is never a GPU.

#include <cstdint>
#include <optional>

#include "device/backend.hpp"

namespace twin::detail::cuda {

/// Zero if CUDA is unusable for any reason.
int device_count();

/// Throws device_error, with the reason, unless this process can use that GPU.
void require_device(int ordinal);

/// Whether this process, and not a parent that forked it, has started CUDA and found a GPU.
bool is_usable();

struct stream_info {
  std::uint64_t id = 0;
  int ordinal = 0;
  bool is_legacy = false;
};

/// Throws device_error if `native` is not a stream.
stream_info identify(stream_handle native);

/// Makes the GPU current on this thread. The result is for `leave`, which undoes that.
std::optional<void*> enter(backend& gpu);
void leave(std::optional<void*> previous) noexcept;

/// Throws device_error, naming `what`, unless `status` is cudaSuccess. An error that CUDA cannot
/// recover from also marks the GPU as faulted.
void check(backend& gpu, int status, const char* what);

/// Keeps a GPU current for a block, and leaves the thread as it found it.
class current_device {
 public:
  explicit current_device(backend& gpu) : previous_(enter(gpu)) {}
  ~current_device() { leave(previous_); }

  current_device(const current_device&) = delete;
  current_device& operator=(const current_device&) = delete;

 private:
  std::optional<void*> previous_;
};

}  // namespace twin::detail::cuda
