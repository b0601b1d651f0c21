#pragma once

// What the cuBLAS and cuSOLVER callers share.

#include <library_types.h>

#include <array>
#include <string>

#include "base/text.hpp"
#include "device/cuda/toolkit.hpp"
#include "ops/linalg/blas_call.hpp"
#include "ops/linalg/cuda/cuda_kernels.hpp"

namespace twin::detail::linalg::gpu {

using cuda::toolkit_library;

inline cudaDataType data_type(element_type type) noexcept {
  if (type.size == 2) return type == type_of<half> ? CUDA_R_16F : CUDA_R_16BF;
  constexpr std::array types{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  return types[floating_slot(type)];
}

/// Throws for a call that `library` refused, blaming a fault of the GPU if there is one.
[[noreturn]] inline void throw_refusal(const gpu_call& call, const char* library,
                                       const std::string& status, bool for_memory) {
  const cudaError_t state = cudaStreamQuery(call.stream());
  cudaGetLastError();
  if (state != cudaErrorNotReady) call.check(state);
  if (for_memory) {
    fail<out_of_memory>("{}: {} has no room for the memory that {} needs for itself", call.name(),
                        call.driver().name(), library);
  }
  fail<device_error>("{}: {} failed on {}: {}", call.name(), library, call.driver().name(), status);
}

}  // namespace twin::detail::linalg::gpu
