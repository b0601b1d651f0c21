#include "coherence/reallocation.hpp"

#include <algorithm>
#include <ranges>
#include <twin/settings.hpp>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "coherence/mover.hpp"

namespace twin::detail {

namespace {

/// Less headroom is asked for until it fits, so that an array near the limit still grows in few
/// steps. Headroom on a device is never worth another array's eviction.
std::unique_ptr<replica_memory> memory_with_headroom(replica_set& replicas, device_state* device,
                                                     index bytes, index headroom) {
  if (device != nullptr) {
    device->deferred.run_ready();
    const index spare = device->budget - device->bytes_in_use - bytes;
    headroom = std::min(headroom, std::max(spare, MiB));
  }
  for (; headroom > 0; headroom = headroom > MiB ? headroom / 4 : 0) {
    try {
      return replicas.new_memory(device, nullptr, bytes + headroom);
    } catch (const out_of_memory&) {  // NOLINT(bugprone-empty-catch): the last attempt reports it
    }
  }
  return replicas.new_memory(device, nullptr, bytes);
}

}  // namespace

void release_replica(storage_context& context, replica_set& replicas, const place& at,
                     source_line location) {
  device_state* const device = memory_owner(at);
  device_state* const current = device == nullptr ? memory_owner(current_place()) : nullptr;
  access_gate::lock held = context.gate.enter();
  context.gate.await_quiet(held);
  const replica* const which = replicas.find(device);
  if (which == nullptr) return;
  const auto is_released = [&](const replica& each) {
    return each.device == device && each.memory;
  };
  if (std::ranges::none_of(replicas.all(), is_released)) return;
  for (const replica& each : replicas.all()) {
    if (is_released(each)) replicas.require_unused("twin::release", location, &each);
  }
  if (which->is_wrapped()) {
    fail<access_error>(
        "twin::release at {}: the memory of {} on {} is the caller's; detach it instead",
        line_text(location), context.stats.name(), at.name());
  }

  const access_gate::claim mine = context.claim_all();
  context.state.dropped_cache();
  if (device != nullptr) {
    for (const replica& each : replicas.all()) {
      if (is_released(each)) replicas.vacate(held, each, location, motive::request);
    }
    return;
  }
  if (replicas.held_only_by(*which).summarize(context.everything()).somewhere != 0) {
    const auto used = std::ranges::find_if(replicas.all(), [](const replica& each) {
      return each.device != nullptr && each.memory && !each.is_lost();
    });
    const bool has_one = used != replicas.all().end();
    if (!has_one && current == nullptr) return;  // There is no other memory.
    mover(context, replicas)
        .spill(held, *which, replicas.on(has_one ? used->device : current), location,
               motive::request);
  }
  replicas.drop(held, *which);
}

void grow_replicas(access_gate::lock& held, storage_context& context, replica_set& replicas,
                   index bytes, index headroom, source_line location) {
  // Each replica moves within its own memory. One that fails to leaves the others larger, but the
  // same. The host's comes last, as it takes in what a device has no room to move.
  const mover moves(context, replicas);
  const region_map& validity = context.state.validity();
  // Pages and windows are laid out for the present shape.
  for (const replica& each : replicas.all()) {
    const bool is_lost_for_good =
        each.is_lost() &&
        replicas.held_only_by(each).summarize(context.everything()).somewhere != 0;
    if (each.memory && each.is_partial() && !is_lost_for_good)
      replicas.vacate(held, each, location, motive::making_room);
  }
  for (const replica& each : std::views::reverse(replicas.all())) {
    if (!each.memory || each.memory->capacity_bytes() >= bytes) continue;
    if (each.is_lost()) {
      // What only a lost device holds stays lost, and nothing will touch its memory again.
      const region_map unique = replicas.held_only_by(each);
      if (unique.summarize(context.everything()).somewhere == 0) replicas.drop(held, each);
      continue;
    }
    if (current_volume(validity, context.everything(), each.bit) == 0) {
      replicas.drop(held, each);
      continue;
    }
    spare_memory fresh(held);
    try {
      const access_gate::unlocked meanwhile(held);
      fresh.memory = memory_with_headroom(replicas, each.device, bytes, headroom);
    } catch (const out_of_memory&) {
      if (each.device == nullptr) throw;
      if (bytes > each.device->budget && page_bytes_on(*each.device) == 0) throw;
      replicas.vacate(held, each, location, motive::making_room);
      continue;
    }
    moves.relocate(held, each, validity, *fresh.memory, location);
    replicas.replace_memory(each, fresh);
  }
}

}  // namespace twin::detail
