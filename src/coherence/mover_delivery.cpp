// Giving each replica the element writes that it is owed.

#include <algorithm>

#include "base/sizes.hpp"
#include "coherence/mover.hpp"
#include "transfer/engine.hpp"

namespace twin::detail {

namespace {

box bounds_of(const write_log::batch& writes, const grid& shape) noexcept {
  // std::minmax compares neighbours, and scattered offsets make half of those branches miss.
  index lowest = writes.entries.front().offset;
  index highest = lowest;
  for (const write_log::entry& each : writes.entries) {
    lowest = std::min(lowest, each.offset);
    highest = std::max(highest, each.offset);
  }
  box bounds = shape.box_at(lowest);
  bounds.cover(shape.box_at(highest));
  if (shape.rank() == 1) return bounds;
  for (const write_log::entry& each : writes.entries) {
    const indices point = shape.point_at(each.offset);
    for (int d = 1; d < bounds.rank; ++d) {
      bounds.lo[d] = std::min(bounds.lo[d], point[d]);
      bounds.hi[d] = std::max(bounds.hi[d], point[d] + 1);
    }
  }
  return bounds;
}

}  // namespace

void mover::deliver_to_device(lock& held, const box& region, const replica& target,
                              const transfer_request& request) const {
  const write_log::batch writes = context_.state.owed_writes(region, target.bit);
  if (writes.entries.empty()) return;
  replica_memory& memory = *target.memory;
  const index size = context_.element_size();
  const box bounds = bounds_of(writes, context_.shape());
  memory.before_write(bounds, request.on);
  fence_set earlier;
  memory.conflicts(bounds, use_kind::writes, request.on ? request.on->timeline().get() : nullptr,
                   earlier);
  fence done;
  {
    const access_gate::unlocked meanwhile(held);
    std::vector<index> offsets(writes.entries.size());
    std::ranges::transform(writes.entries, offsets.begin(), [&](const write_log::entry& each) {
      return memory.offset_of(context_.shape(), each.offset) * size;
    });
    const queue_lease on(target.device, request.on);
    for (const fence& each : earlier.all()) on->follow(each);
    meter timed(context_.charge(request.location), *on, nullptr, target.device,
                std::ssize(writes.values));
    scatter_to_device(
        {memory.data(), offsets.data(), writes.values.data(), std::ssize(offsets), size}, *on);
    timed.issued(false);
    done = {on->timeline(), on->tick()};
    record_transfer(context_.charge(request.location), direction::to_device,
                    std::ssize(writes.values));
  }
  memory.uses.add(bounds, use_kind::writes, done.timeline, done.tick);
  context_.state.delivered(region, target.bit);
}

void mover::deliver_to_host(lock& held, const box& region, source_line location) const {
  while (context_.state.log().may_owe(host_replica)) {
    context_.gate.await_claims(held, region);
    const write_log::batch writes = context_.state.owed_writes(region, host_replica);
    if (writes.entries.empty()) return;
    replica_memory& memory = *replicas_.host().memory;
    fence_set users;
    const box bounds = bounds_of(writes, context_.shape());
    memory.conflicts(bounds, use_kind::writes, nullptr, users);
    if (!std::ranges::all_of(users.all(), &fence::is_lost)) {
      wait_on_host(held, users, location);
      continue;
    }
    memory.before_write(bounds, nullptr);
    const index size = context_.element_size();
    for (std::size_t i = 0; i < writes.entries.size(); ++i) {
      copy_element(
          memory.data() + memory.offset_of(context_.shape(), writes.entries[i].offset) * size,
          &writes.values[i * unsigned_size(size)], size);
    }
    context_.state.delivered(region, host_replica);
    return;
  }
}

[[gnu::noinline]] void mover::deliver_all(lock& held, source_line location) const {
  context_.gate.await_quiet(held);
  coherence_state& state = context_.state;
  const box& all = context_.everything();
  {
    const access_gate::claim mine = context_.claim_all();
    if (state.log().may_owe(zero_replica)) {
      // The zeros need a real home, where the array is if it is anywhere.
      const replica* home = gathering_place();
      if (home == nullptr) home = &replicas_.host();
      if (!home->memory) replicas_.allocate(held, *home, nullptr, first_use::sparse);
      replica_mask lost = 0;
      for (const replica& each : replicas_.all()) lost |= each.is_lost() ? each.bit : 0;
      region_map only_zeros = state.validity();
      only_zeros.update(all, [&](replica_mask holders) {
        return (holders & ~lost) == zero_replica ? zero_replica : home->bit;
      });
      run_moves(held, only_zeros, all, *home, {location});
      state.dropped(all, zero_replica);
    }
    for (const replica& each : replicas_.all()) {
      if (each.device == nullptr) continue;
      if (each.is_lost()) state.delivered(all, each.bit);
      deliver_to_device(held, all, each, {location});
    }
  }
  deliver_to_host(held, all, location);
}

}  // namespace twin::detail
