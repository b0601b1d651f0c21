// The built-in platforms. This is the only file outside a platform's own folders that names one.

#include "device/platforms.hpp"

#include <algorithm>

#include "base/process.hpp"
#include "base/text.hpp"
#include "device/cpu/cpu_platform.hpp"
#include "device/cuda/cuda_platform.hpp"
#include "device/sim/sim_platform.hpp"

namespace twin::detail {

namespace {

struct platform_table {
  platform_table() {
    for (platform* each : {&cpu_platform(), &cuda_platform(), &sim_platform()}) {
      entries.at(platform_index(each->traits().kind)) = each;
    }
  }

  std::array<platform*, most_platforms> entries{};
};

}  // namespace

const std::array<platform*, most_platforms>& platforms() {
  return immortal<platform_table>().entries;
}

void add_platform(platform& added) {
  auto& entries = immortal<platform_table>().entries;
  const std::string_view name = added.traits().name;
  const std::size_t position = platform_index(added.traits().kind);
  if (position >= most_platforms || entries[position] != nullptr) {
    fail<device_error>("twin: the platform {} needs an unused kind below {}, but has {}", name,
                       most_platforms, position);
  }
  const auto has_name = [&](const platform* each) { return each && each->traits().name == name; };
  if (std::ranges::any_of(entries, has_name)) {
    fail<device_error>("twin: there is a platform called {} already", name);
  }
  entries[position] = &added;
}

}  // namespace twin::detail
