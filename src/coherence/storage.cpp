#include "coherence/storage.hpp"

#include <algorithm>
#include <thread>

#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "coherence/reallocation.hpp"
#include "coherence/wrapping.hpp"
#include "device/recording.hpp"

namespace twin::detail {

storage::storage(element_type type, std::span<const index> extents, layout order,
                 source_line made_at)
    : whole_{{dense_geometry(extents, order, 1, type.size, "twin::array"), type, order}, this},
      context_(whole_, made_at) {
  whole_.cover = context_.everything();
}

storage::~storage() {
  replicas_.stop_evictions();
  lock held = context_.gate.enter();
  context_.gate.await_quiet(held);  // Another thread may be evicting it.
  write_back_at_end(held);
  if (!own_) return;
  take_back(held, context_, replicas_, *own_);
  write_back_at_end(held);
}

void storage::write_back_at_end(lock& held) noexcept {
  for (const replica& each : replicas_.all()) {
    if (!each.is_wrapped() || is_adopted(*each.memory)) continue;
    finish_despite_bad_alloc([&] {
      try {
        write_back(held, context_, replicas_, each, context_.made_at);
      } catch (const error& cause) {
        const bool inherited = std::ranges::any_of(replicas_.all(), [](const replica& other) {
          return other.device != nullptr && other.device->driver().is_inherited();
        });
        if (!inherited) warn("wrapped memory was not brought up to date", cause.what());
      }
    });
  }
}

storage_view storage::add_view(const storage_view& parent,
                               const std::function<geometry(const geometry&)>& derive) {
  lock held = context_.gate.enter();
  context_.gate.await_whole_claim(held);  // It may be changing its shape.
  storage_view view{{derive(parent.elements), parent.type, parent.layout}, this};
  const geometry distinct = without_repeats(view.elements);
  view.cover = context_.shape().cover(distinct);
  view.fills_cover = distinct.size() == view.cover.volume();
  ++views_;
  return view;
}

void storage::resize(const storage_view& view, index extent, bool only_reserve,
                     source_line location) {
  const char* const operation = only_reserve ? "twin::reserve" : "twin::resize";
  lock held = context_.gate.enter();
  for (context_.await_idle(held); deferred_slices_ > 0; context_.await_idle(held)) {
    const access_gate::unlocked meanwhile(held);
    std::this_thread::yield();
  }
  replicas_.require_unused(operation, location, nullptr);
  if (&view != &whole_ || views_ > 0) {
    fail<access_error>(
        "{} at {}: {} has {} live slices or reshaped views, which it would invalidate", operation,
        line_text(location), stats().name(), views_.load());
  }
  if (std::ranges::any_of(replicas_.all(), &replica::is_wrapped)) {
    fail<access_error>("{} at {}: the memory of {} is the caller's; detach it first", operation,
                       line_text(location), stats().name());
  }
  if (own_) {
    fail<access_error>("{} at {}: {} is substituted; revert it first", operation,
                       line_text(location), stats().name());
  }
  geometry elements = whole_.elements;
  elements.extents[whole_.layout == layout::row_major ? 0 : elements.rank - 1] = extent;
  elements = dense_geometry(elements.dimensions(), whole_.layout, 1, whole_.type.size, operation);
  const index bytes = elements.size() * whole_.type.size;

  // An array that grows once stays close to its data in size. One that keeps growing gets half as
  // much again each time, so that appending takes amortised constant time.
  const index half = context_.bytes() / 2;
  const index headroom = only_reserve ? 0 : (has_grown_ ? half : std::min(half, MiB));
  const access_gate::claim mine = context_.claim_all();
  grow_replicas(held, context_, replicas_, bytes, headroom, location);
  if (only_reserve) {
    replicas_.reserve(bytes);
    return;
  }

  const grid shape(elements.dimensions(), whole_.layout);
  box kept = context_.everything();
  const bool shrinks = extent < kept.hi[0];
  has_grown_ = has_grown_ || (extent > kept.hi[0] && kept.volume() > 0);
  kept.hi[0] = std::min(kept.hi[0], extent);
  box added = shape.whole();
  added.lo[0] = kept.hi[0];
  const replica_mask complete =
      kept.volume() > 0 ? context_.state.validity().everywhere(kept, ~zero_replica) : 0;

  context_.state.resized(shape);
  whole_.elements = elements;
  whole_.cover = shape.whole();
  for (const replica& each : replicas_.all()) {
    if (each.memory && shrinks) each.memory->holds_initial_zeros = false;
  }

  // A replica that was complete stays so. If that fails, the zeros come when they are first used.
  try {
    for (const replica& each : replicas_.all()) {
      if ((complete & each.bit) == 0 || each.is_lost()) continue;
      mover(context_, replicas_)
          .run_moves(held, context_.state.validity(), added, each, {location});
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

void storage::hold(const place& at) {
  device_state* const device = memory_owner(at);
  const queue* const on = device != nullptr ? at.queue().get() : nullptr;
  if (on != nullptr) on->begin_work();
  lock held = context_.gate.enter();
  context_.gate.await_whole_claim(held);
  replicas_.hold(held, replicas_.on(device), on, first_use::dense, nullptr);
}

void storage::let_go(const device_state* device) noexcept {
  const lock held = context_.gate.enter();
  replicas_.let_go(*replicas_.find(device), nullptr);
}

residency_cost storage::cost_on(const device_state& device, const box& region) {
  const lock held = context_.gate.enter();
  return cost_of_use(context_, replicas_, device, region);
}

index storage::bytes_to_upload(const device_state& device, const box& region) {
  const lock held = context_.gate.enter();
  const region_map& validity = context_.state.validity();
  const replica_mask there = replicas_.bits_on(&device) | zero_replica;
  return (current_volume(validity, region, there | host_replica) -
          current_volume(validity, region, there)) *
         context_.element_size();
}

bool storage::pin(const place& at) {
  device_state* const device = memory_owner(at);
  lock held = context_.gate.enter();
  context_.gate.await_whole_claim(held);
  if (device == nullptr || context_.bytes() == 0) return false;
  const access_gate::transit moving(context_.gate);
  replicas_.allocate(held, replicas_.host(), nullptr, first_use::dense);
  replica_memory& memory = *replicas_.host().memory;
  const access_gate::unlocked meanwhile(held);
  return memory.pin_for(*device);
}

bool storage::try_vacate(const device_state& device, source_line location) {
  lock held = context_.gate.enter();
  context_.gate.await_quiet(held);
  const replica* const which = replicas_.find(&device);
  const auto uses_it = [&](const scope_entry& open) { return open.replica == which->bit; };
  if (which == nullptr || !which->memory || which->is_wrapped() || which->holds > 0 ||
      context_.gate.scopes().find(uses_it) != nullptr) {
    return false;
  }
  const access_gate::claim mine = context_.claim_all();
  replicas_.vacate(held, *which, location, motive::making_room);
  return true;
}

void storage::release(const place& at, source_line location) {
  release_replica(context_, replicas_, at, location);
}

void storage::attach(foreign_memory memory, const place& at, contents holds, source_line location) {
  attach_memory(context_, replicas_, std::move(memory), at, holds, location);
}

void storage::detach(const place& at, source_line location) {
  detach_memory(context_, replicas_, at, location);
}

void storage::substitute(void* data, const place& at, source_line location) {
  substitute_memory(context_, replicas_, own_, data, at, location);
}

void storage::revert(source_line location) { revert_memory(context_, replicas_, own_, location); }

bool storage::wraps_memory() {
  const lock held = context_.gate.enter();
  return std::ranges::any_of(replicas_.all(), &replica::is_wrapped);
}

bool storage::has_strided_memory() {
  const lock held = context_.gate.enter();
  const auto is_strided = [](const auto& memory) {
    return memory && memory->is_foreign() && !memory->is_dense();
  };
  return std::ranges::any_of(replicas_.all(), is_strided, &replica::memory) ||
         (own_ && std::ranges::any_of(own_->memories, is_strided));
}

bool storage::is_open(const storage_view& view) {
  const lock held = context_.gate.enter();
  return context_.gate.scopes().find(
             [&](const scope_entry& open) { return open.region.overlaps(view.cover); }) != nullptr;
}

bool storage::is_being_written(const storage_view& view) {
  const lock held = context_.gate.enter();
  return context_.gate.scopes().find([&](const scope_entry& open) {
    return open.writes() && open.region.overlaps(view.cover);
  }) != nullptr;
}

storage::read_plan storage::cheapest_read(const storage_view& view, device_state* target) {
  const lock held = context_.gate.enter();
  const auto plan_for = [&](const replica& source) {
    const index present =
        current_volume(context_.state.validity(), view.cover, source.bit | zero_replica);
    const index own = source.device == target ? view.elements.size() : 0;
    return read_plan{source.device, (view.cover.volume() - present - own) * view.type.size};
  };
  read_plan best = plan_for(replicas_.host());
  for (const replica& each : replicas_.all()) {
    if (each.device == nullptr || !each.memory || each.is_lost()) continue;
    const read_plan plan = plan_for(each);
    if (plan.extra_bytes < best.extra_bytes) best = plan;
  }
  return best;
}

status storage::status_of(const storage_view& view, const device_state* device) const {
  const index total = view.cover.volume();
  if (total == 0) return status::synchronized;
  const auto has_memory = [&](const replica& each) { return each.device == device && each.memory; };
  if (std::ranges::none_of(replicas_.all(), has_memory)) return status::uninitialized;
  const replica_mask bits = replicas_.bits_on(device);
  index current = current_volume(context_.state.validity(), view.cover, bits);
  // What the host is owed takes no transfer, so it counts as being there.
  if (device != nullptr)
    current -= std::ssize(context_.state.owed_writes(view.cover, bits).entries);
  if (current == total) return status::synchronized;
  return current == 0 ? status::unsynchronized : status::partial;
}

status storage::status_at(const storage_view& view, const place& at) {
  const lock held = context_.gate.enter();
  return status_of(view, memory_owner(at));
}

array_info storage::info(const storage_view& view) {
  const lock held = context_.gate.enter();
  const std::span<const index> extents = view.elements.dimensions();
  array_info result{.type = name_of(view.type),
                    .shape = {extents.begin(), extents.end()},
                    .layout = view.layout,
                    .bytes = view.elements.size() * view.type.size,
                    .label = stats().label(),
                    .pieces = context_.state.validity().size()};
  for (const replica& each : replicas_.all()) {
    if (each.is_window) continue;
    result.places.push_back(
        {each.device ? each.device->name() : "host", status_of(view, each.device)});
  }
  return result;
}

storage::whereabouts storage::find(const storage_view& view, const device_state* preferred) {
  if (const recording* const graph = recording::current()) {
    return {.home = graph->at(), .all_at_home = true};  // So it will be, in each replay.
  }
  const place current = current_place();
  if (preferred == nullptr) preferred = memory_owner(current);

  lock held = context_.gate.enter();
  const region_map::summary all = context_.state.validity().summarize(view.cover);
  const replica* const best = replicas_.fullest(view.cover, preferred);
  whereabouts result{.some_on_host = (all.somewhere & host_replica) != 0,
                     .all_on_host = (all.everywhere & host_replica) != 0};
  if (best == nullptr) {
    // Only zeros with element writes, or a lost device, hold values without being found.
    if (all.somewhere != zero_replica || !context_.state.log().empty()) result.home = twin::host;
    return result;
  }
  result.all_at_home = (all.everywhere & best->bit) != 0;

  // Of the places that share a memory, take the one that the caller is most likely working at.
  device_state* const holder = best->device;
  const bool in_host_scope = context_.gate.scopes().find([&](const scope_entry& open) {
    return open.at == place_key::of(twin::host) && open.region.overlaps(view.cover);
  }) != nullptr;
  held.unlock();
  if (memory_owner(current) == holder && !(in_host_scope && holder == nullptr)) {
    result.home = current;
  } else {
    result.home = holder != nullptr ? place(device(*holder)) : place(twin::host);
  }
  return result;
}

}  // namespace twin::detail
