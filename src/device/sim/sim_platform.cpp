#include "device/sim/sim_platform.hpp"

#include "device/cpu/soft_texture.hpp"
#include "device/device_state.hpp"
#include "device/sim/sim_backend.hpp"
#include "device/sim/sim_memory.hpp"
#include "device/sim/sim_stopwatch.hpp"

namespace twin::detail {

namespace {

class simulated_gpus final : public platform {
 public:
  // A user has no allocator for a simulated GPU, so any host memory may be wrapped as its own.
  simulated_gpus()
      : platform({.kind = device_kind::sim,
                  .name = "sim",
                  .runs_host_code = true,
                  .wraps_host_memory = true}) {}

  std::unique_ptr<device_state> open(int ordinal) override {
    auto driver = std::make_unique<sim_backend>(ordinal);
    auto state = std::make_unique<device_state>(*this, ordinal, driver.get(),
                                                immortal<soft_texture_store>());
    driver.release()->set_owner(*state);
    return state;
  }

  memory_space classify(const std::byte* data, index bytes) override {
    auto& memory = immortal<sim_memory>();
    const memory_space first = memory.classify(data);
    const bool partly_pinned =
        first.kind == memory_kind::pinned && memory.classify(data, bytes).owner == nullptr;
    return partly_pinned ? memory_space{memory_kind::pageable} : first;
  }

  bool pin(device_state& device, std::byte* data, index bytes,
           page_access access) noexcept override {
    try {
      return !static_cast<sim_backend&>(device.driver()).call_fails() &&
             immortal<sim_memory>().pin(device, data, bytes, access);
    } catch (const std::exception&) {
      return false;
    }
  }

  void unpin(device_state& /*device*/, std::byte* data) noexcept override {
    immortal<sim_memory>().unpin(data);
  }

  std::unique_ptr<stopwatch> start_stopwatch(backend& /*device*/, stream_handle stream) override {
    return start_sim_stopwatch(stream);
  }
};

}  // namespace

platform& sim_platform() { return immortal<simulated_gpus>(); }

}  // namespace twin::detail
