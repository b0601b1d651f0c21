// A platform that the library knows nothing of. Linking this file adds it, as "tiny".

#include "base/text.hpp"
#include "device/cpu/soft_texture.hpp"
#include "device/device_state.hpp"
#include "device/platforms.hpp"
#include "platform/tiny_backend.hpp"

namespace twin_test {

namespace {

using twin::detail::device_state;
using twin::detail::immortal;

class tiny_platform final : public twin::detail::platform {
 public:
  tiny_platform()
      : platform({.kind = static_cast<twin::device_kind>(twin::detail::most_platforms - 1),
                  .name = "tiny",
                  .runs_host_code = true,
                  .wraps_host_memory = true}) {
    add_platform(*this);
  }

  std::unique_ptr<device_state> open(int ordinal) override {
    if (ordinal > 0) twin::detail::fail<twin::device_error>("twin: there is no tiny:{}", ordinal);
    auto state = std::make_unique<device_state>(*this, 0, &immortal<tiny_backend>(),
                                                immortal<twin::detail::soft_texture_store>());
    device_ = state.get();
    return state;
  }

  twin::detail::memory_space classify(const std::byte* data, index /*bytes*/) override {
    if (device_ == nullptr || !immortal<tiny_backend>().owns(data)) return {};
    return {twin::detail::memory_kind::device, device_};
  }

  /// The device reaches all host memory, so there is nothing to register.
  bool pin(device_state& /*device*/, std::byte* /*data*/, index /*bytes*/,
           twin::detail::page_access /*access*/) noexcept override {
    return true;
  }

 private:
  std::atomic<device_state*> device_{nullptr};
};

[[maybe_unused]] const tiny_platform& added = immortal<tiny_platform>();

}  // namespace

}  // namespace twin_test
