#pragma once

#include <gtest/gtest.h>

#include <string>
#include <twin/twin.hpp>
#include <vector>

namespace twin_test {

/// The devices that suites run on. A program may replace them before `main` starts.
inline std::vector<std::string> tested_devices{"sim", "cpu", "cuda"};

/// Those of them that have memory and streams of their own.
inline std::vector<std::string> tested_gpus() {
  std::vector<std::string> names = tested_devices;
  std::erase(names, "cpu");
  return names;
}

/// A test that runs once on each of `tested_devices`, with that device as the current place.
/// The CUDA run is skipped visibly where there is no GPU.
class on_every_device : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda" && twin::device::cuda_count() == 0) GTEST_SKIP() << "no CUDA device";
    current_ = std::make_unique<twin::use>(gpu());
  }

  [[nodiscard]] static twin::device gpu() { return twin::device::named(GetParam()); }

  /// Whether the device has memory of its own, so that bytes are moved and counted.
  [[nodiscard]] static bool has_memory() { return GetParam() != "cpu"; }

  /// `bytes` on a device with memory of its own, and 0 on the CPU.
  [[nodiscard]] static twin::index moved(twin::index bytes) { return has_memory() ? bytes : 0; }

 private:
  std::unique_ptr<twin::use> current_;
};

}  // namespace twin_test

/// Declares the suite `name`, whose TEST_Ps are then called `devices/name.test/sim` and so on.
#define TWIN_DEVICE_SUITE(name)                                                         \
  using name = twin_test::on_every_device;                                              \
  INSTANTIATE_TEST_SUITE_P(devices, name, testing::ValuesIn(twin_test::tested_devices), \
                           [](const auto& run) { return run.param; })
