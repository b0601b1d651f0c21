#pragma once

#include <twin/detail/bound_arguments.hpp>
#include <twin/detail/launch_core.hpp>
#include <twin/kernel.hpp>

#ifdef __CUDACC__
#include <cuda_runtime.h>
#endif

namespace twin {

#ifdef __CUDACC__

namespace detail {

/// The driver's handle of a kernel on the current GPU, which is that of `at`. The runtime would
/// look it up at every launch. Each shared library has its own runtime, and so its own table.
__attribute__((visibility("hidden"))) inline cudaError_t find_function(const void* entry,
                                                                       const place& at,
                                                                       cudaFunction_t& found) {
  struct known_function {
    const void* entry;
    const void* gpu;
    cudaFunction_t function;
  };
  constexpr std::uintptr_t slots = 31;
  static thread_local known_function table[slots];
  known_function& slot = table[reinterpret_cast<std::uintptr_t>(entry) % slots];
  const void* const gpu = &at.device().state();
  if (slot.entry != entry || slot.gpu != gpu) {
    if (const cudaError_t status = cudaGetFuncBySymbol(&found, entry); status != cudaSuccess)
      return status;
    slot = {entry, gpu, found};
  }
  found = slot.function;
  return cudaSuccess;
}

}  // namespace detail

/// Opens a scope on each array among the arguments, launches a `__global__` function on their
/// stream, and closes them. It does not wait.
///
/// An array goes to a pointer or a `view`. `in`, `out` and `inout` say how the kernel uses it; a
/// bare array is read if the parameter's elements are const, and else read and written. Any other
/// argument converts as in a plain launch. A grid of no blocks does nothing.
///
/// Throws shape_error for extents that CUDA cannot launch or a pointer to an array with gaps,
/// device_error if the launch fails or the place is not on a CUDA device, and what a scope throws.
/// No array has changed then.
template <class... Parameters, class... Arguments>
void call(void (*function)(Parameters...), const launch_config& config, Arguments&&... arguments) {
  static_assert(sizeof...(Parameters) == sizeof...(Arguments),
                "the kernel has another number of parameters");
  if constexpr (sizeof...(Parameters) == sizeof...(Arguments)) {
    detail::bound_arguments<Parameters...> bound(std::forward<Arguments>(arguments)...);
    if (!detail::has_blocks(config)) return;
    const auto enqueue = [&](std::span<const detail::access> scopes) {
      const void* const entry = reinterpret_cast<const void*>(function);
      const index shared = config.shared_bytes.value;
      const detail::cuda_launch gpu(config.at);
      cudaError_t status = cudaSuccess;
      if (shared > detail::default_shared_bytes) {
        status = cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      static_cast<int>(shared));
      }
      cudaFunction_t found = nullptr;
      if (status == cudaSuccess) status = detail::find_function(entry, config.at, found);
      if (status == cudaSuccess) {
        status = static_cast<cudaError_t>(gpu.start(found, config, bound.addresses(scopes).data()));
      }
      if (status == cudaSuccess) return;
      cudaGetLastError();  // This file's runtime may not be the library's.
      gpu.fail_call(status, config.grid.where);
    };
    detail::run_in_scopes(bound.operands(), config.at, config.grid.where, std::cref(enqueue));
  }
}

#endif

/// The same for a kernel that was compiled at run time, which needs no nvcc.
template <class... Arguments>
void call(const kernel& function, const launch_config& config, Arguments&&... arguments) {
  function(config, std::forward<Arguments>(arguments)...);
}

}  // namespace twin
