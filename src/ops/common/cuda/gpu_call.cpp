#include "ops/common/cuda/gpu_call.hpp"

#include <cstdint>

#include "base/text.hpp"
#include "device/cuda/cuda_backend.hpp"
#include "device/device_state.hpp"

namespace twin::detail::cuda {

gpu_call::gpu_call(const op_call& call)
    : name_(call.operation),
      driver_(&memory_owner(call.at)->driver()),
      stream_(static_cast<cudaStream_t>(call.at.queue()->handle())),
      current_(*driver_) {}

const cudaDeviceProp& gpu_call::properties() const noexcept {
  return static_cast<const cuda_backend*>(driver_)->properties();
}

void gpu_call::check(cudaError_t status) const { cuda::check(*driver_, status, name_); }

void gpu_call::require_aligned(const void* data, element_type type) const {
  if (reinterpret_cast<std::uintptr_t>(data) % type.size == 0) return;
  fail<access_error>("{}: {} elements on a GPU must be aligned to {} bytes, but one is at {}",
                     name_, name_of(type), type.size, data);
}

void gpu_call::copy(const strided_copy& copy) const {
  driver_->copy_by_kernel(stream_, copy, memory_kind::device, memory_kind::device);
}

}  // namespace twin::detail::cuda
