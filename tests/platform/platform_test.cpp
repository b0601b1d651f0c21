// What a new platform gets from the core. This program also runs the conformance suite on it.

#include "device/platforms.hpp"
#include "device/registry.hpp"
#include "ops/engine/jobs.hpp"
#include "support/checks.hpp"

namespace twin_test {
namespace {

using twin::device;
using twin::detail::engine_kernels;

[[maybe_unused]] const bool only_tiny = (tested_devices = {"tiny"}, true);

device tiny() { return device::named("tiny"); }

/// A platform with no kernels and no way to run the CPU's. Its one device has no memory.
class bare_platform final : public twin::detail::platform {
 public:
  bare_platform(std::size_t kind, std::string_view name)
      : platform({.kind = static_cast<twin::device_kind>(kind), .name = name}) {}

  std::unique_ptr<twin::detail::device_state> open(int ordinal) override {
    return std::make_unique<twin::detail::device_state>(*this, ordinal, nullptr,
                                                        device::cpu().state().textures());
  }
};

TEST(new_platform, its_devices_are_opened_by_name) {
  EXPECT_EQ(tiny(), device::named("tiny:0"));
  EXPECT_EQ(tiny().name(), "tiny:0");
  EXPECT_TRUE(throws<twin::device_error>([] { device::named("tiny:1"); }, {"no tiny:1"}));
  EXPECT_TRUE(throws<twin::device_error>([] { device::named("huge"); }, {"tiny or tiny:N"}));
}

TEST(new_platform, needs_a_name_and_a_kind_of_its_own) {
  bare_platform same_kind(twin::detail::platform_index(twin::device_kind::sim), "other");
  bare_platform same_name(twin::detail::max_platforms - 3, "tiny");
  bare_platform past_the_table(twin::detail::max_platforms, "other");
  for (bare_platform* refused : {&same_kind, &same_name, &past_the_table}) {
    EXPECT_ERROR(device_error, add_platform(*refused));
  }
}

TEST(new_platform, that_runs_host_code_has_all_the_maths) {
  const twin::use current(tiny());
  const auto a = twin::matrix<double>::from({{0, 2}, {4, 0}});
  const auto b = twin::vector<double>::from({8, 6});
  EXPECT_EQ(twin::solve(a, b).to_vector(), (std::vector{1.5, 4.0}));
  EXPECT_EQ(twin::dot(a, b).to_vector(), (std::vector{12.0, 32.0}));
  EXPECT_EQ(twin::sort(b).to_vector(), (std::vector{6.0, 8.0}));
  EXPECT_EQ(twin::sum(b + b).get(), 28);
  EXPECT_GT(twin::memory_in_use(tiny()), 0);
}

std::atomic<int> own_maps{0};

void counted_map(const twin::detail::op_call& call, const twin::detail::map_job& job) {
  ++own_maps;
  map_on_cpu(call, job);
}

TEST(new_platform, that_runs_no_host_code_has_the_kernels_that_it_enters_in_a_table) {
  static auto* const bare = new bare_platform(twin::detail::max_platforms - 2, "bare");
  static constexpr twin::detail::engine_kernel_set kernels{.map = counted_map};
  [[maybe_unused]] static const engine_kernels::entry entry =
      (add_platform(*bare), engine_kernels::entry(bare->traits().kind, kernels));
  const device other = device::named("bare");
  const auto x = twin::vector<double>::from({4, 9});
  const int before = own_maps;
  EXPECT_EQ(twin::sqrt(x, other).to_vector(), (std::vector{2.0, 3.0}));
  EXPECT_EQ(twin::sqrt(x, tiny()).to_vector(), (std::vector{2.0, 3.0}));
  EXPECT_EQ(own_maps, before + 1);
  EXPECT_TRUE(throws<twin::device_error>([&] { (void)twin::sort(x, other); },
                                         {"twin::sort has no kernel for bare devices"}));
}

}  // namespace
}  // namespace twin_test
