#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>

namespace twin::detail::cuda {

/// The few driver calls that the runtime has no form of, or a slower one. They are looked up at run
/// time, so the library loads on a machine that has no driver.
struct driver_api {
  static driver_api look_up_all();

  CUresult (*get_context)(CUcontext*) = nullptr;
  CUresult (*identify_context)(CUcontext, unsigned long long*) = nullptr;
  CUresult (*set_context)(CUcontext) = nullptr;
  CUresult (*get_device)(CUdevice*, int) = nullptr;
  CUresult (*retain_primary_context)(CUcontext*, CUdevice) = nullptr;
  CUresult (*record)(CUevent, CUstream) = nullptr;
  CUresult (*is_capturing)(CUstream, CUstreamCaptureStatus*) = nullptr;
  CUresult (*exchange_capture_mode)(CUstreamCaptureMode*) = nullptr;
  CUresult (*describe_pointer)(unsigned, CUpointer_attribute*, void**, CUdeviceptr) = nullptr;
  CUresult (*copy)(CUdeviceptr, CUdeviceptr, std::size_t, CUstream) = nullptr;
  CUresult (*synchronize_event)(CUevent) = nullptr;
  CUresult (*synchronize_stream)(CUstream) = nullptr;
  CUresult (*device_of_context)(CUdevice*) = nullptr;
  CUresult (*describe_pointer_once)(void*, CUpointer_attribute, CUdeviceptr) = nullptr;
  decltype(&cuLibraryLoadData) load_library = nullptr;
  decltype(&cuLibraryGetKernel) find_kernel = nullptr;
  decltype(&cuKernelGetFunction) function_of = nullptr;
  decltype(&cuFuncSetAttribute) set_function_attribute = nullptr;
  decltype(&cuLaunchKernel) launch = nullptr;
  decltype(&cuDeviceGetAttribute) describe_device = nullptr;
  decltype(&cuMemGetAllocationGranularity) get_granularity = nullptr;
  decltype(&cuMemAddressReserve) reserve_addresses = nullptr;
  decltype(&cuMemAddressFree) free_addresses = nullptr;
  decltype(&cuMemCreate) create_memory = nullptr;
  decltype(&cuMemRelease) release_memory = nullptr;
  decltype(&cuMemMap) map = nullptr;
  decltype(&cuMemSetAccess) set_access = nullptr;
  decltype(&cuMemUnmap) unmap = nullptr;

  /// Null on a driver older than CUDA 12.4.
  CUresult (*describe_parameter)(CUfunction, std::size_t, std::size_t*, std::size_t*) = nullptr;
};

/// Only for use once a GPU has been found.
inline const driver_api& driver() {
  static const driver_api api = driver_api::look_up_all();
  return api;
}

/// The context of a stream. For a green context's that is the primary one, from the driver of CUDA
/// 12.5 on.
CUresult get_stream_context(CUstream stream, CUcontext* context);

/// The driver and the runtime give the same errors the same numbers.
inline cudaError_t as_error(CUresult status) noexcept { return static_cast<cudaError_t>(status); }

inline CUdeviceptr as_address(const void* data) noexcept {
  return reinterpret_cast<CUdeviceptr>(data);
}

}  // namespace twin::detail::cuda
