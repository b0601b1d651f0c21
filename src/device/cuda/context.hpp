#pragma once

// CUDA's devices, contexts and errors, without CUDA's headers. A build without the toolkit links
// absent.cpp, in which there is never a GPU.

#include <cstdint>
#include <optional>
#include <twin/detail/launch_core.hpp>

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

/// Throws access_error unless `native` belongs to the primary context of `gpu`, where the library's
/// events and memory are. The legacy stream belongs to whichever context is current.
void require_primary_context(backend& gpu, stream_handle native);

/// Whether `stream` is the legacy stream while a blocking stream of the current GPU is being
/// captured. Any use of it then fails, and invalidates that capture; asking does not.
bool is_blocked_by_capture(stream_handle stream) noexcept;

/// Throws access_error if it is. Call this just before each use of a stream, with `gpu` current.
void require_unblocked(const backend& gpu, stream_handle stream);

/// Makes the GPU current on this thread. The result is for `leave`, which undoes that.
std::optional<void*> enter(backend& gpu);
void leave(std::optional<void*> previous) noexcept;

/// Gives the driver's status. The function's GPU must be current.
int launch(CUfunc_st* function, const launch_config& config, CUstream_st* stream, void** arguments);

/// Throws device_error, naming `what`, unless `status` is cudaSuccess. An error that CUDA cannot
/// recover from also marks the GPU as faulted.
void check(backend& gpu, int status, const char* what);

/// Keeps a GPU current for a block, and leaves the thread as it found it. The library's calls to
/// CUDA and its toolkit are made under one of these.
///
/// It also relaxes the thread's capture mode. While any stream is being captured into a graph, CUDA
/// would otherwise refuse to allocate, query or wait, and would invalidate that capture.
class current_device {
 public:
  explicit current_device(backend& gpu);
  ~current_device();

  current_device(const current_device&) = delete;
  current_device& operator=(const current_device&) = delete;

 private:
  std::optional<void*> previous_;
  int capture_mode_;
};

}  // namespace twin::detail::cuda
