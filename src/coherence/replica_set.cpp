#include "coherence/replica_set.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <twin/detail/embedding.hpp>

#include "base/finally.hpp"
#include "base/text.hpp"
#include "coherence/mover.hpp"

namespace twin::detail {

[[gnu::noinline]] const replica& replica_set::add(device_state* device) {
  const replica_mask bit = replicas_.back().bit << 1U;
  if (bit == zero_replica) {
    fail<device_error>("twin: {} has been on {} devices, which is the most for one array", name(),
                       replicas_.size() - 1);
  }
  return replicas_.emplace_back(replica{device, bit});
}

const replica* replica_set::fullest(const box& region, const device_state* preferred) const {
  const replica* best = nullptr;
  std::tuple<index, bool> best_score{0, true};
  for (const replica& each : replicas_) {
    if (each.is_lost()) continue;
    const std::tuple score{current_volume(context_->state.validity(), region, each.bit),
                           each.device == preferred};
    if (score > best_score) {
      best = &each;
      best_score = score;
    }
  }
  return best;
}

const replica& replica_set::best_of(replica_mask holders) const noexcept {
  const auto usable = std::ranges::find_if(
      replicas_, [&](const replica& each) { return (holders & each.bit) != 0 && !each.is_lost(); });
  return usable != replicas_.end() ? *usable : with_bit(std::bit_floor(holders));
}

region_map replica_set::held_only_by(const replica& which) const {
  // What a lost device holds is no use.
  replica_mask others = zero_replica;
  for (const replica& each : replicas_) {
    if (&each != &which && !each.is_lost()) others |= each.bit;
  }
  region_map result = context_->state.validity();
  result.update(context_->everything(), [&](replica_mask holders) {
    return (holders & others) != 0 ? 0 : holders & which.bit;
  });
  return result;
}

void replica_set::require_unused(const char* operation, source_line location,
                                 const replica* which) const {
  const auto uses_it = [&](const scope_entry& each) {
    return which == nullptr || each.replica == which->bit;
  };
  if (const scope_entry* open = context_->gate.scopes().find(uses_it)) {
    fail<access_error>("{} at {}: {} is open since {}", operation, line_text(location),
                       context_->text_of(*open), line_text(open->location));
  }
  for (const replica& each : replicas_) {
    if (each.holds > 0 && (which == nullptr || which == &each)) {
      fail<address_kept>("{} at {}: the address of {} on {} is being kept", operation,
                         line_text(location), name(),
                         each.device ? each.device->name() : "the host");
    }
  }
}

std::unique_ptr<replica_memory> replica_set::new_memory(device_state* device, const queue* on,
                                                        index bytes, first_use use) {
  const grid& shape = context_->shape();
  if (device == nullptr) return std::make_unique<replica_memory>(nullptr, shape, bytes, use);
  residents::of_this_process().add(*this, membership_);
  const queue_lease lease(device, on);
  ++seeking_room_;
  const finally done([&] { --seeking_room_; });
  return std::make_unique<replica_memory>(&*lease, shape, bytes, use);
}

void replica_set::allocate(lock& held, const replica& which, const queue* on, first_use use) {
  const access_gate::transit moving(context_->gate);
  while (which.allocating) context_->gate.await_change(held);
  if (which.memory) return;
  const index bytes = std::max(context_->bytes(), reserved_bytes_);
  std::unique_ptr<replica_memory> fresh;
  edit(which).allocating = true;
  const finally done([&] { edit(which).allocating = false; });
  {
    const access_gate::unlocked meanwhile(held);
    fresh = new_memory(which.device, on, bytes, use);
  }
  edit(which).memory = std::move(fresh);
}

fence replica_set::drop(lock& held, const replica& which) {
  context_->state.dropped(context_->everything(), which.bit);
  context_->watch.dropped(which.bit);
  std::unique_ptr<replica_memory> old = std::move(edit(which).memory);
  context_->report_waste(held);
  const access_gate::unlocked meanwhile(held);
  fence freed = old->free_device_memory();
  old.reset();
  return freed;
}

std::optional<eviction_offer> replica_set::offer(const device_state& device) const {
  const lock held = context_->gate.enter();
  return offer_locked(device);
}

std::optional<eviction_offer> replica_set::offer_locked(const device_state& device) const {
  const replica* const which = find(&device);
  if (which == nullptr || !which->memory || which->is_wrapped()) return std::nullopt;
  eviction_offer result{.last_used = which->last_used, .bytes = which->memory->capacity_bytes()};
  const auto uses_it = [&](const scope_entry& open) { return open.replica == which->bit; };
  if (context_->gate.scopes().find(uses_it) != nullptr) {
    result.obstacle = "a scope is open";
  } else if (which->holds > 0) {
    result.obstacle = "its address is kept";
  } else if (seeking_room_ > 0) {
    result.obstacle = "it needs more memory itself";
  } else if (!context_->gate.is_quiet()) {
    result.obstacle = "in use";
    result.obstacle_will_pass = true;
  } else {
    const box& all = context_->everything();
    const replica_mask holders = context_->state.validity().summarize(all).somewhere;
    if ((holders & which->bit) == 0) {
      result.cost = eviction_cost::stale;
    } else if (holders != which->bit && held_only_by(*which).summarize(all).somewhere == 0) {
      result.cost = eviction_cost::shared;
    }
  }
  return result;
}

std::optional<eviction> replica_set::try_evict(const device_state& device,
                                               std::unique_lock<std::mutex>& list_lock) {
  lock held = context_->gate.enter();
  const std::optional<eviction_offer> terms = offer_locked(device);
  if (!terms || terms->obstacle != nullptr) return std::nullopt;
  const replica& victim = *find(&device);

  // The claim keeps the storage alive: its destructor waits for it.
  const access_gate::claim mine = context_->claim_all();
  list_lock.unlock();
  const bool wrote_back =
      terms->cost == eviction_cost::dirty || std::exchange(edit(victim).written_back, false);
  mover(*context_, *this).spill(held, victim, host(), context_->made_at);
  if (terms->cost != eviction_cost::stale) context_->watch.evicted(victim.bit);
  return eviction{drop(held, victim), wrote_back};
}

void replica_set::try_write_back(const device_state& device,
                                 std::unique_lock<std::mutex>& list_lock) {
  lock held = context_->gate.enter();
  const std::optional<eviction_offer> terms = offer_locked(device);
  if (!terms || terms->obstacle != nullptr) return;
  const replica& victim = *find(&device);
  const access_gate::claim mine = context_->claim_all();
  list_lock.unlock();
  mover(*context_, *this).spill(held, victim, host(), context_->made_at);
  edit(victim).written_back = true;
}

void replica_set::stop_evictions() noexcept {
  if (membership_.list != nullptr) residents::leave(*this, membership_);
}

}  // namespace twin::detail
