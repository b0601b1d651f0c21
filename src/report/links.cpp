// How fast each device's link is, and how that is known.

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <twin/buffer.hpp>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "device/registry.hpp"
#include "device/stopwatch.hpp"
#include "memory/host_block.hpp"
#include "report/report.hpp"
#include "transfer/engine.hpp"

namespace twin::detail::report {

namespace {

/// Enough that a copy's latency is under one part in fifty of its time.
constexpr index probe_bytes = 32 * MiB;
constexpr int probes = 4;

struct measured_links {
  fork_safe_mutex mutex;
  std::map<std::string, link_speed> speeds;
};

/// The bytes a second that the wires carry each way, before the packets' own headers.
double nominal_speed(const pcie_link& bus) {
  const double lane = bus.generation <= 2 ? 2.5e9 * bus.generation * 8 / 10
                                          : 1e9 * (1 << bus.generation) * 128 / 130;
  return lane * bus.lanes / 8;
}

double best_speed(const transfer& what, const queue& on) {
  index best = std::numeric_limits<index>::max();
  for (int i = 0; i < probes; ++i) {
    const index began = steady_time();
    carry_out(what, on);
    on.synchronize();
    best = std::min(best, steady_time() - began);
  }
  return 1e9 * static_cast<double>(what.copy.bytes()) / static_cast<double>(best);
}

link_speed measure(const device& which) {
  device_state& owner = which.state();
  if (!owner.has_memory()) {
    fail<device_error>("twin::measure_link_speed: {} works in the host's memory, and has no link",
                       which.name());
  }
  const stream own(which);
  const place at(own);
  const index bytes = std::clamp<index>(owner.budget / 2, 1, probe_bytes);
  const buffer<std::byte, 1> far(at, shape<1>(bytes));
  host_block near(bytes);
  near.expect_dense_use();
  std::memset(near.data(), 0, unsigned_size(bytes));
  if (!near.pin(owner, pin_limit::ignored)) {
    fail<out_of_memory>("twin::measure_link_speed: {} could not be pinned", bytes_text(bytes));
  }
  const memory_space pinned{memory_kind::pinned, &owner};
  const memory_space there{memory_kind::device, &owner};
  const link_speed speed{
      best_speed({{near.data(), far.data(), bytes}, pinned, there}, *at.queue()),
      best_speed({{far.data(), near.data(), bytes}, there, pinned}, *at.queue())};
  auto& known = immortal<measured_links>();
  const std::scoped_lock lock(known.mutex);
  return known.speeds[which.name()] = speed;
}

std::optional<link_speed> measured_speed(const std::string& device_name) {
  auto& known = immortal<measured_links>();
  const std::scoped_lock lock(known.mutex);
  const auto found = known.speeds.find(device_name);
  return found != known.speeds.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

link link_to(const std::string& device_name) {
  if (const auto speed = measured_speed(device_name)) {
    return {device_name, "measured", speed,
            fmt::format("The link to {} was measured: {:.1f} GB/s up and {:.1f} GB/s down.",
                        device_name, speed->to_device / 1e9, speed->to_host / 1e9)};
  }
  for (const device_state* each : open_devices()) {
    if (each->name() != device_name) continue;
    if (const auto bus = each->platform().link_of(each->driver())) {
      const double speed = nominal_speed(*bus);
      return {device_name, "nominal", link_speed{speed, speed},
              fmt::format("The link to {} is nominal: PCIe {} x{}, {:.1f} GB/s each way, which no "
                          "copy quite reaches.",
                          device_name, bus->generation, bus->lanes, speed / 1e9)};
    }
  }
  return {.device = device_name,
          .text = fmt::format(
              "The speed of the link to {} is unknown: twin::measure_link_speed() finds it.",
              device_name)};
}

}  // namespace twin::detail::report

twin::link_speed twin::measure_link_speed(const device& which) {
  return detail::report::measure(which);
}
