// The public calls that name simulated GPUs.

#include <unistd.h>

#include <bit>
#include <twin/sim.hpp>

#include "base/text.hpp"
#include "device/registry.hpp"
#include "device/sim/sim_backend.hpp"

twin::device twin::device::sim(int ordinal) {
  return device(detail::open_device(device_kind::sim, ordinal));
}

namespace twin::sim {

namespace {

detail::sim_backend& backend_of(const device& which) {
  if (which.kind() != device_kind::sim) {
    detail::fail<device_error>("twin::sim: expected a sim device, got {}", which.name());
  }
  return static_cast<detail::sim_backend&>(which.state().driver());
}

}  // namespace

void seed(std::uint64_t value) { detail::immortal<detail::scheduler>().seed(value); }

void fail_call(const device& which, std::int64_t n, failure how) {
  backend_of(which).fail_call(n, how);
}

void set_page_size(const device& which, std::int64_t bytes) {
  const std::int64_t least = sysconf(_SC_PAGESIZE);
  if (bytes != 0 && (bytes < least || !std::has_single_bit(detail::unsigned_size(bytes)))) {
    detail::fail<error>("twin::sim::set_page_size: {} is neither 0 nor a power of two from {} up",
                        bytes, least);
  }
  backend_of(which).set_page_size(bytes);
}

std::int64_t call_count(const device& which) { return backend_of(which).call_count(); }

}  // namespace twin::sim
