#include "device/cuda/driver_api.hpp"

#include <twin/error.hpp>

#include "base/text.hpp"

namespace twin::detail::cuda {

namespace {

template <class Function>
void look_up(Function*& function, const char* name, unsigned interface_version = 12000) {
  void* address = nullptr;
  cudaDriverEntryPointQueryResult found{};
  cudaGetDriverEntryPointByVersion(name, &address, interface_version, cudaEnableLegacyStream,
                                   &found);
  if (address == nullptr) fail<device_error>("twin: the CUDA driver has no {}", name);
  function = reinterpret_cast<Function*>(address);
}

}  // namespace

const driver_api& driver() {
  static const driver_api api = [] {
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
    return found;
  }();
  return api;
}

CUresult get_stream_context(CUstream stream, CUcontext* context) {
  static const auto ask = [] {
    CUresult (*found)(CUstream, CUcontext*, CUgreenCtx*) = nullptr;
    look_up(found, "cuStreamGetCtx", 12050);
    return found;
  }();
  CUgreenCtx green = nullptr;
  return ask(stream, context, &green);
}

}  // namespace twin::detail::cuda
