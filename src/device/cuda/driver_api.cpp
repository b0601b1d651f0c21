#include "device/cuda/driver_api.hpp"

#include <twin/error.hpp>

#include "base/shared_library.hpp"
#include "base/text.hpp"

namespace twin::detail::cuda {

namespace {

/// Null if the driver is older than the function, or than that version of its interface.
void* entry_point(const char* name, int interface_version) {
  static const auto ask = [] {
    CUresult (*found)(const char*, void**, int, cuuint64_t, CUdriverProcAddressQueryResult*) =
        nullptr;
    shared_library("libcuda.so.1", "", "it is a part of NVIDIA's driver")
        .find(found, "cuGetProcAddress_v2");
    return found;
  }();
  int driver_version = 0;
  cudaDriverGetVersion(&driver_version);
  void* address = nullptr;
  if (driver_version >= interface_version) {
    ask(name, &address, interface_version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  }
  return address;
}

template <class Function>
void look_up_if_there(Function*& function, const char* name, int interface_version) {
  function = reinterpret_cast<Function*>(entry_point(name, interface_version));
}

template <class Function>
void look_up(Function*& function, const char* name) {
  look_up_if_there(function, name, 12000);
  if (function == nullptr) fail<device_error>("twin: the CUDA driver has no {}", name);
}

}  // namespace

driver_api driver_api::look_up_all() {
  driver_api found;
  look_up(found.get_context, "cuCtxGetCurrent");
  look_up(found.identify_context, "cuCtxGetId");
  look_up(found.set_context, "cuCtxSetCurrent");
  look_up(found.get_device, "cuDeviceGet");
  look_up(found.retain_primary_context, "cuDevicePrimaryCtxRetain");
  look_up(found.record, "cuEventRecord");
  look_up(found.is_capturing, "cuStreamIsCapturing");
  look_up(found.exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
  look_up(found.describe_pointer, "cuPointerGetAttributes");
  look_up(found.copy, "cuMemcpyAsync");
  look_up(found.synchronize_event, "cuEventSynchronize");
  look_up(found.synchronize_stream, "cuStreamSynchronize");
  look_up(found.device_of_context, "cuCtxGetDevice");
  look_up(found.describe_pointer_once, "cuPointerGetAttribute");
  look_up(found.load_library, "cuLibraryLoadData");
  look_up(found.find_kernel, "cuLibraryGetKernel");
  look_up(found.function_of, "cuKernelGetFunction");
  look_up(found.set_function_attribute, "cuFuncSetAttribute");
  look_up(found.launch, "cuLaunchKernel");
  look_up(found.describe_device, "cuDeviceGetAttribute");
  look_up(found.get_granularity, "cuMemGetAllocationGranularity");
  look_up(found.reserve_addresses, "cuMemAddressReserve");
  look_up(found.free_addresses, "cuMemAddressFree");
  look_up(found.create_memory, "cuMemCreate");
  look_up(found.release_memory, "cuMemRelease");
  look_up(found.map, "cuMemMap");
  look_up(found.set_access, "cuMemSetAccess");
  look_up(found.unmap, "cuMemUnmap");
  look_up_if_there(found.describe_parameter, "cuFuncGetParamInfo", 12040);
  return found;
}

CUresult get_stream_context(CUstream stream, CUcontext* context) {
  struct versions {
    CUresult (*plain)(CUstream, CUcontext*) = nullptr;
    CUresult (*with_green)(CUstream, CUcontext*, void**) = nullptr;
  };
  static const versions ask = [] {
    versions found;
    look_up(found.plain, "cuStreamGetCtx");
    look_up_if_there(found.with_green, "cuStreamGetCtx", 12050);
    return found;
  }();
  void* green = nullptr;
  return ask.with_green != nullptr ? ask.with_green(stream, context, &green)
                                   : ask.plain(stream, context);
}

}  // namespace twin::detail::cuda
