#include "device/cpu/cpu_platform.hpp"

#include "device/cpu/soft_texture.hpp"
#include "device/device_state.hpp"

namespace twin::detail {

namespace {

class host_processor final : public platform {
 public:
  host_processor()
      : platform({.kind = device_kind::cpu,
                  .name = "cpu",
                  .has_ordinals = false,
                  .runs_host_code = true}) {}

  std::unique_ptr<device_state> open(int /*ordinal*/) override {
    return std::make_unique<device_state>(*this, 0, nullptr, immortal<soft_texture_store>());
  }
};

}  // namespace

platform& cpu_platform() { return immortal<host_processor>(); }

}  // namespace twin::detail
