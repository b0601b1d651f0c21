// The public calls that name CUDA. They exist in a build without the toolkit too.

#include <twin/detail/launch_core.hpp>
#include <twin/place.hpp>

#include "base/text.hpp"
#include "device/cuda/context.hpp"
#include "device/registry.hpp"

namespace twin {

device device::cuda(int ordinal) { return device(detail::open_device(device_kind::cuda, ordinal)); }
int device::cuda_count() { return detail::cuda::device_count(); }

stream stream::borrow(CUstream_st* native, bool null_is_per_thread) {
  constexpr std::uintptr_t per_thread_handle = 2;
  if (reinterpret_cast<std::uintptr_t>(native) == per_thread_handle ||
      (native == nullptr && null_is_per_thread)) {
    detail::fail<access_error>(
        "twin::stream::borrow: the per-thread default stream is another stream on each thread, so "
        "work on it cannot be ordered; create a stream, or pass cudaStreamLegacy");
  }
  const detail::cuda::stream_info found = detail::cuda::identify(native);
  detail::device_state& owner = detail::open_device(device_kind::cuda, found.ordinal);
  detail::cuda::require_primary_context(owner.driver(), native);
  return stream(found.is_legacy ? owner.default_queue()
                                : detail::borrow_queue(owner, native, found.id));
}

CUstream_st* stream::native() const noexcept {
  if (queue_->device().kind() != device_kind::cuda) return nullptr;
  return static_cast<CUstream_st*>(queue_->handle());
}

namespace detail {

cuda_launch::cuda_launch(const place& at)
    : device_(at.device()),
      stream_(at.stream().native()),
      previous_(cuda::enter(device_.state().driver())) {
  try {
    cuda::require_unblocked(device_.state().driver(), stream_);
  } catch (...) {
    cuda::leave(previous_);
    throw;
  }
}

cuda_launch::~cuda_launch() { cuda::leave(previous_); }

void cuda_launch::check(int status) const {
  cuda::check(device_.state().driver(), status, "twin::launch");
}

}  // namespace detail

}  // namespace twin
