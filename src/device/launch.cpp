#include <twin/detail/launch_core.hpp>

#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "device/device_state.hpp"

namespace twin::detail {

namespace {

/// A call may be a nanosecond or a whole row of work, so small launches are split too, but not so
/// finely that the cheap kind is slowed much.
constexpr index calls_in_a_part = 2048;

}  // namespace

index launch_size(std::span<const index> extents) {
  return dense_geometry(extents, layout::row_major, 1, 1, "twin::launch").size();
}

void launch_on_cpu(const place& at, index count, std::function<void(index, index)> body) {
  const device_state* owner = memory_owner(at);
  if (owner == nullptr) {
    parallel_ranges(count, calls_in_a_part, body);
    return;
  }
  owner->driver().run_cpu_kernel(at.queue()->handle(), [count, body = std::move(body)] {
    parallel_ranges(count, calls_in_a_part, body);
  });
}

}  // namespace twin::detail
