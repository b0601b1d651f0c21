// CUDA's platform in a build without the toolkit.

#include "base/text.hpp"
#include "device/cuda/context.hpp"
#include "device/cuda/cuda_platform.hpp"
#include "device/device_state.hpp"

namespace twin::detail::cuda {

namespace {

[[noreturn]] void refuse(int ordinal) {
  fail<device_error>("twin: cuda:{} is unusable: twinarray was built without the CUDA toolkit",
                     ordinal);
}

class no_gpus final : public platform {
 public:
  no_gpus() : platform({.kind = device_kind::cuda, .name = "cuda"}) {}
  std::unique_ptr<device_state> open(int ordinal) override { refuse(ordinal); }
};

}  // namespace

int device_count() { return 0; }
stream_info identify(stream_handle /*native*/) { refuse(0); }
void require_primary_context(backend& /*gpu*/, stream_handle /*native*/) { refuse(0); }
void require_unblocked(const backend& /*gpu*/, stream_handle /*stream*/) { refuse(0); }
std::optional<void*> enter(backend& /*gpu*/) { refuse(0); }
void leave(std::optional<void*> /*previous*/) noexcept {}
int launch(CUfunc_st* /*function*/, const launch_config& /*config*/, CUstream_st* /*stream*/,
           void** /*arguments*/) {
  refuse(0);
}
void check(backend& /*gpu*/, int /*status*/, const char* /*what*/) { refuse(0); }

}  // namespace twin::detail::cuda

twin::device_allocator twin::plain_cuda_allocator() { detail::cuda::refuse(0); }

twin::detail::platform& twin::detail::cuda_platform() { return immortal<cuda::no_gpus>(); }
