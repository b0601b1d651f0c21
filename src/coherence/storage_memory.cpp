// Allocating, releasing and replacing a storage's memories.

#include <algorithm>

#include "base/finally.hpp"
#include "base/text.hpp"
#include "coherence/residents.hpp"
#include "coherence/storage.hpp"

namespace twin::detail {

std::unique_ptr<backing> storage::new_backing(device_state* device, const queue* on, index bytes) {
  if (device == nullptr) return std::make_unique<backing>(nullptr, shape_, bytes);
  residents::of_this_process().add(*this);
  const queue_lease lease(device, on);
  ++seeking_room_;
  const finally done([&] { --seeking_room_; });
  return std::make_unique<backing>(&*lease, shape_, bytes);
}

void storage::allocate(lock_type& lock, replica& copy, const queue* on, bool dense_use) {
  const visit visiting(*this);
  changed_.wait(lock, [&] { return !copy.allocating; });
  if (copy.memory) return;
  const index bytes = std::max(shape_.size() * whole_.type.size, reserved_bytes_);
  std::unique_ptr<backing> fresh;
  copy.allocating = true;
  const finally done([&] {
    copy.allocating = false;
    changed_.notify_all();
  });
  {
    const unlocked meanwhile(lock);
    fresh = new_backing(copy.device, on, bytes);
    if (dense_use) fresh->expect_dense_use();
  }
  copy.memory = std::move(fresh);
}

void storage::hold(const place& at) {
  device_state* const device = memory_owner(at);
  if (device != nullptr) at.queue()->begin_work();
  lock_type lock(mutex_);
  changed_.wait(lock, [&] { return !all_claimed_; });
  replica& copy = replica_on(device);
  if (!copy.memory && shape_.size() > 0)
    allocate(lock, copy, device ? at.queue().get() : nullptr, true);
  ++copy.holds;
}

bool storage::pin(const place& at) {
  device_state* const device = memory_owner(at);
  if (device == nullptr) return false;
  lock_type lock(mutex_);
  changed_.wait(lock, [&] { return !all_claimed_; });
  if (shape_.size() == 0) return false;
  if (!host().memory) allocate(lock, host(), nullptr, true);
  const visit visiting(*this);
  backing& memory = *host().memory;
  const unlocked meanwhile(lock);
  return memory.pin_for(*device);
}

void storage::let_go(const device_state* device) noexcept {
  const lock_type lock(mutex_);
  --find_replica(device)->holds;
}

void storage::require_unused(const char* operation, source_line where, const replica* copy) const {
  if (const scope_entry* open = scopes_.find(
          [&](const scope_entry& each) { return copy == nullptr || each.memory == copy->bit; })) {
    fail<access_error>("{} at {}: {} is open since {}", operation, line_text(where), text_of(*open),
                       line_text(open->line));
  }
  for (const replica& each : replicas_) {
    if (each.holds > 0 && (copy == nullptr || copy == &each)) {
      fail<access_error>("{} at {}: the address of {} on {} is being kept", operation,
                         line_text(where), account_.name(),
                         each.device ? each.device->name() : "the host");
    }
  }
}

region_map storage::held_only_by(const replica& copy) const {
  // What a lost device holds is no use.
  memory_set others = zero_memory;
  for (const replica& each : replicas_) {
    if (&each != &copy && !(each.device && each.device->driver().is_lost())) others |= each.bit;
  }
  region_map result = validity_;
  result.update(shape_.whole(), [&](memory_set holders) {
    return (holders & others) != 0 ? 0 : holders & copy.bit;
  });
  return result;
}

void storage::save_elsewhere(lock_type& lock, replica& copy, replica& refuge, source_line where,
                             motive why) {
  const region_map unique = held_only_by(copy);
  const region_map::summary all = unique.summarize(shape_.whole());
  if (all.somewhere == 0) return;
  if (!refuge.memory) allocate(lock, refuge, nullptr, all.everywhere != 0);
  run_moves(lock, unique, shape_.whole(), refuge, {.where = where, .why = why});
}

fence storage::drop(lock_type& lock, replica& copy) {
  validity_.update(shape_.whole(), [&](memory_set holders) { return holders & ~copy.bit; });
  pending_.forgive(shape_, shape_.whole(), copy.bit);
  watch_.dropped(copy.bit);
  std::unique_ptr<backing> old = std::move(copy.memory);
  const unlocked meanwhile(lock);
  fence freed = old->free_device_memory();
  old.reset();
  return freed;
}

void storage::release(const place& at, source_line where) {
  device_state* const device = memory_owner(at);
  device_state* const current = device == nullptr ? memory_owner(current_place()) : nullptr;
  lock_type lock(mutex_);
  await_quiet(lock);
  replica* const copy = find_replica(device);
  if (copy == nullptr || !copy->memory) return;
  require_unused("twin::release", where, copy);
  if (copy->memory->is_foreign()) {
    fail<access_error>(
        "twin::release at {}: the memory of {} on {} is the caller's; detach it instead",
        line_text(where), account_.name(), at.name());
  }

  const claim mine(*this);
  if (device != nullptr) {
    save_elsewhere(lock, *copy, host(), where, motive::request);
  } else if (held_only_by(*copy).summarize(shape_.whole()).somewhere != 0) {
    const auto used = std::ranges::find_if(replicas_, [](const replica& each) {
      return each.device != nullptr && each.memory && !each.device->driver().is_lost();
    });
    if (used == replicas_.end() && current == nullptr) return;  // There is no other memory.
    save_elsewhere(lock, *copy, used != replicas_.end() ? *used : replica_on(current), where,
                   motive::request);
  }
  cache_.invalidate(shape_.whole());
  drop(lock, *copy);
}

void storage::relocate(lock_type& lock, replica& copy, const region_map& kept, backing& fresh,
                       source_line where) {
  // Any bit that the map lacks will do as the target, as the move changes no validity.
  region_map held = kept;
  held.update(shape_.whole(), [&](memory_set holders) { return holders & copy.bit; });
  for (const planned_move& move : plan_moves(held, shape_.whole(), zero_memory, {&copy.bit, 1})) {
    fresh.holds_initial_zeros = false;
    copy_boxes(lock, move, *copy.memory, fresh, {where});
  }
}

void storage::replace_memory(lock_type& lock, replica& copy, std::unique_ptr<backing> fresh) {
  std::swap(copy.memory, fresh);
  const unlocked meanwhile(lock);
  fresh.reset();
}

}  // namespace twin::detail
