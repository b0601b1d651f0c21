#include "device/cuda/context.hpp"

#include <algorithm>
#include <array>
#include <twin/launch_config.hpp>

#include "base/text.hpp"
#include "device/cuda/cuda_backend.hpp"
#include "device/cuda/driver_api.hpp"

namespace twin::detail::cuda {

namespace {

/// The outcome of starting CUDA, which is tried once.
struct availability {
  availability() {
    status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess) count = 0;
    cudaGetLastError();
  }

  [[nodiscard]] std::string reason() const {
    if (status == cudaErrorInsufficientDriver) {
      return fmt::format("there is no NVIDIA driver, or it is older than CUDA {}",
                         CUDART_VERSION / 1000);
    }
    if (status != cudaSuccess) return cudaGetErrorString(status);
    return fmt::format("this machine has {} CUDA device{}", count, count == 1 ? "" : "s");
  }

  int count = 0;
  cudaError_t status = cudaSuccess;
  int generation = process_generation();
};

const availability& available() { return immortal<availability>(); }

/// After one of these, CUDA refuses every call until the process ends.
bool is_sticky(cudaError_t status) noexcept {
  // Older toolkits have no names for these two, which a newer driver can still give.
  constexpr auto contained = static_cast<cudaError_t>(226);
  constexpr auto tensor_memory_leak = static_cast<cudaError_t>(721);
  constexpr std::array codes{cudaErrorCudartUnloading,
                             cudaErrorECCUncorrectable,
                             contained,
                             cudaErrorIllegalAddress,
                             cudaErrorLaunchTimeout,
                             cudaErrorContextIsDestroyed,
                             cudaErrorAssert,
                             cudaErrorHardwareStackError,
                             cudaErrorIllegalInstruction,
                             cudaErrorMisalignedAddress,
                             cudaErrorInvalidAddressSpace,
                             cudaErrorInvalidPc,
                             cudaErrorLaunchFailure,
                             tensor_memory_leak,
                             cudaErrorMpsClientTerminated,
                             cudaErrorExternalDevice};
  return std::ranges::find(codes, status) != codes.end();
}

/// cudaStreamGetDevice would need the driver of CUDA 12.8.
cudaError_t find_device_of(cudaStream_t stream, int& ordinal) {
  CUcontext own = nullptr;
  CUcontext previous = nullptr;
  CUresult status = get_stream_context(stream, &own);
  if (status != CUDA_SUCCESS) return as_error(status);
  driver().get_context(&previous);
  if (own != previous) driver().set_context(own);
  status = driver().device_of_context(&ordinal);
  if (own != previous) driver().set_context(previous);
  return as_error(status);
}

}  // namespace

int device_count() { return available().count; }

void require_device(int ordinal) {
  if (ordinal >= available().count) {
    fail<device_error>("twin: cuda:{} is unusable: {}", ordinal, available().reason());
  }
  if (available().generation != process_generation()) {
    fail<device_error>(
        "twin: CUDA was started before this process was forked, so it cannot use it");
  }
}

bool is_usable() { return device_count() > 0 && available().generation == process_generation(); }

stream_info identify(stream_handle native) {
  require_device(0);
  auto* const stream = static_cast<cudaStream_t>(native);
  stream_info info{.is_legacy = stream == nullptr || stream == cudaStreamLegacy};
  unsigned long long id = 0;
  cudaError_t status = cudaSuccess;
  if (info.is_legacy) {
    status = cudaGetDevice(&info.ordinal);
  } else {
    // CUDA spoils a capture if it is asked about the stream meanwhile.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    status = cudaStreamIsCapturing(stream, &capture);
    if (capture != cudaStreamCaptureStatusNone) {
      fail<access_error>("twin::stream::borrow: the stream is being captured; borrow it before");
    }
    if (status == cudaSuccess) status = cudaStreamGetId(stream, &id);
    if (status == cudaSuccess) status = find_device_of(stream, info.ordinal);
  }
  if (status != cudaSuccess) {
    cudaGetLastError();
    fail<device_error>("twin: CUDA cannot identify the stream: {}", cudaGetErrorString(status));
  }
  info.id = id;
  return info;
}

void require_primary_context(backend& gpu, stream_handle native) {
  auto* const stream = static_cast<cudaStream_t>(native);
  const bool is_legacy = stream == nullptr || stream == cudaStreamLegacy;
  CUcontext context = nullptr;
  check(gpu,
        as_error(is_legacy ? driver().get_context(&context) : get_stream_context(stream, &context)),
        "twin::stream::borrow");
  if (context == nullptr || context == static_cast<cuda_backend&>(gpu).context()) return;
  fail<access_error>(
      "twin::stream::borrow: the stream belongs to a CUDA context other than the primary context "
      "of {}, which the library works in; use a stream of the primary context",
      gpu.name());
}

bool is_blocked_by_capture(stream_handle stream) noexcept {
  CUstreamCaptureStatus unused{};
  return stream == cudaStreamLegacy &&
         driver().is_capturing(CU_STREAM_LEGACY, &unused) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

void require_unblocked(const backend& gpu, stream_handle stream) {
  if (!is_blocked_by_capture(stream)) return;
  fail<access_error>(
      "twin: CUDA forbids the default stream of {} while a blocking stream is being captured into "
      "a graph; work on a twin::stream, or capture a stream made with cudaStreamNonBlocking",
      gpu.name());
}

std::optional<void*> enter(backend& gpu) {
  auto& ours = static_cast<cuda_backend&>(gpu);
  ours.require_context();
  CUcontext previous = nullptr;
  driver().get_context(&previous);
  if (previous == ours.context()) return std::nullopt;
  driver().set_context(ours.context());
  // To the runtime, a thread with no context is on device 0 already.
  if (previous == nullptr && ours.ordinal() == 0) return std::nullopt;
  return previous;
}

void leave(std::optional<void*> previous) noexcept {
  if (previous) driver().set_context(static_cast<CUcontext>(*previous));
}

int launch(CUfunction function, const launch_config& config, CUstream stream, void** arguments) {
  const auto narrow = [](index count) { return static_cast<unsigned>(count); };
  const auto& [grid, block, shared, at] = config;
  return driver().launch(function, narrow(grid.x), narrow(grid.y), narrow(grid.z), narrow(block.x),
                         narrow(block.y), narrow(block.z), narrow(shared.value), stream, arguments,
                         nullptr);
}

current_device::current_device(backend& gpu) : previous_(enter(gpu)) {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  driver().exchange_capture_mode(&mode);
  capture_mode_ = mode;
}

current_device::~current_device() {
  auto mode = static_cast<CUstreamCaptureMode>(capture_mode_);
  driver().exchange_capture_mode(&mode);
  leave(previous_);
}

void check(backend& gpu, int status, const char* what) {
  const auto code = static_cast<cudaError_t>(status);
  if (code == cudaSuccess) return;
  cudaGetLastError();
  const std::string cause =
      fmt::format("{} ({})", cudaGetErrorString(code), cudaGetErrorName(code));
  if (is_sticky(code)) gpu.set_fault(cause);
  gpu.require_usable();
  fail<device_error>("twin: {} failed on {}: {}", what, gpu.name(), cause);
}

}  // namespace twin::detail::cuda
