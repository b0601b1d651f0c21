// Giving each copy the element writes that it is owed.

#include <algorithm>

#include "base/sizes.hpp"
#include "coherence/storage.hpp"
#include "transfer/engine.hpp"

namespace twin::detail {

namespace {

box bounds_of(const pending_writes::batch& writes, const grid& shape) noexcept {
  // std::minmax compares neighbours, and scattered offsets make half of those branches miss.
  index lowest = writes.entries.front().offset;
  index highest = lowest;
  for (const pending_writes::entry& each : writes.entries) {
    lowest = std::min(lowest, each.offset);
    highest = std::max(highest, each.offset);
  }
  box bounds = shape.box_at(lowest);
  bounds.cover(shape.box_at(highest));
  if (shape.rank() == 1) return bounds;
  for (const pending_writes::entry& each : writes.entries) {
    const indices point = shape.point_at(each.offset);
    for (int d = 1; d < bounds.rank; ++d) {
      bounds.lo[d] = std::min(bounds.lo[d], point[d]);
      bounds.hi[d] = std::max(bounds.hi[d], point[d] + 1);
    }
  }
  return bounds;
}

}  // namespace

void storage::deliver_to_device(lock_type& lock, const box& where, replica& target,
                                const errand& task) {
  const pending_writes::batch writes = pending_.select(shape_, where, target.bit);
  if (writes.entries.empty()) return;
  backing& memory = *target.memory;
  const index size = whole_.type.size;
  const box bounds = bounds_of(writes, shape_);
  memory.before_write(bounds, task.on);
  fence_set earlier;
  memory.conflicts(bounds, use_kind::writes, task.on ? task.on->line().get() : nullptr, earlier);
  fence done;
  {
    const unlocked meanwhile(lock);
    std::vector<index> offsets(writes.entries.size());
    std::ranges::transform(writes.entries, offsets.begin(), [&](const pending_writes::entry& each) {
      return memory.offset_of(shape_, each.offset) * size;
    });
    const queue_lease on(target.device, task.on);
    for (const fence& each : earlier.all()) on->follow(each);
    meter timed(charge(task.where), *on, nullptr, target.device, std::ssize(writes.values));
    scatter_to_device(
        {memory.data(), offsets.data(), writes.values.data(), std::ssize(offsets), size}, *on);
    timed.issued(false);
    done = {on->line(), on->tick()};
  }
  memory.uses.add(bounds, use_kind::writes, done.line, done.tick);
  pending_.forgive(shape_, where, target.bit);
  record_transfer(charge(task.where), direction::to_device, std::ssize(writes.values));
}

void storage::deliver_to_host(lock_type& lock, const box& where, source_line line) {
  while (pending_.may_owe(host_memory)) {
    await_claims(lock, where);
    const pending_writes::batch writes = pending_.select(shape_, where, host_memory);
    if (writes.entries.empty()) return;
    backing& mirror = *host().memory;
    fence_set users;
    const box bounds = bounds_of(writes, shape_);
    mirror.conflicts(bounds, use_kind::writes, nullptr, users);
    if (!std::ranges::all_of(users.all(), &fence::is_lost)) {
      wait_on_host(lock, users, line);
      continue;
    }
    mirror.before_write(bounds, nullptr);
    const index size = whole_.type.size;
    for (std::size_t i = 0; i < writes.entries.size(); ++i) {
      copy_element(mirror.data() + mirror.offset_of(shape_, writes.entries[i].offset) * size,
                   &writes.values[i * unsigned_size(size)], size);
    }
    pending_.forgive(shape_, where, host_memory);
    return;
  }
}

[[gnu::noinline]] void storage::deliver_all(lock_type& lock, source_line where) {
  await_quiet(lock);
  {
    const claim mine(*this);
    const box& all = shape_.whole();
    if (pending_.may_owe(zero_memory)) {
      // The zeros need a real home, where the array is if it is anywhere.
      replica* home = fullest_replica(all, nullptr);
      if (home == nullptr) home = &host();
      if (!home->memory) allocate(lock, *home, nullptr, false);
      region_map only_zeros = validity_;
      only_zeros.update(
          all, [&](memory_set holders) { return holders == zero_memory ? holders : home->bit; });
      run_moves(lock, only_zeros, all, *home, {where});
      validity_.update(all, [](memory_set holders) { return holders & ~zero_memory; });
      pending_.forgive(shape_, all, zero_memory);
    }
    for (replica& copy : replicas_) {
      if (copy.device == nullptr) continue;
      if (copy.device->driver().is_lost()) pending_.forgive(shape_, all, copy.bit);
      deliver_to_device(lock, all, copy, {where});
    }
  }
  deliver_to_host(lock, shape_.whole(), where);
}

}  // namespace twin::detail
