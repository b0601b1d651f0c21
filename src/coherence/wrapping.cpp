#include "coherence/wrapping.hpp"

#include <algorithm>

#include "base/heap_reserve.hpp"
#include "base/text.hpp"
#include "coherence/mover.hpp"

namespace twin::detail {

namespace {

/// Returns with the storage idle, and any wrapped memory on `device` up to date.
void await_written_back(access_gate::lock& held, storage_context& context, replica_set& replicas,
                        const device_state* device, const char* operation, source_line location) {
  // Writing back lets other threads in, so it is done again if one of them wrote.
  for (std::optional<std::uint64_t> written_at;;) {
    context.await_idle(held);
    replicas.require_unused(operation, location, nullptr);
    const replica* const wrapped = replicas.find(device);
    if (wrapped == nullptr || !wrapped->is_wrapped() || written_at == context.state.stamp()) return;
    written_at = context.state.stamp();
    const access_gate::transit moving(context.gate);
    write_back(held, context, replicas, *wrapped, location);
  }
}

/// Copies to `fresh` what only `which` holds, and leaves it stale for the rest.
void keep_only_unique(access_gate::lock& held, storage_context& context, replica_set& replicas,
                      const replica& which, replica_memory& fresh, source_line location) {
  const region_map unique = replicas.held_only_by(which);
  const std::vector<region_map::piece> pieces = unique.pieces(context.everything());
  mover(context, replicas).relocate(held, which, unique, fresh, location);
  for (const auto& [region, holders] : pieces) {
    if (holders == 0) context.state.dropped(region, which.bit);
  }
}

/// The caller's memory as a replica's. The caller has claimed the whole storage.
std::unique_ptr<replica_memory> track(access_gate::lock& held, const storage_context& context,
                                      foreign_memory memory, const place& at,
                                      source_line location) {
  const grid& shape = context.shape();
  const storage_view& whole = context.whole;
  if (memory.data == nullptr) {
    fail<access_error>("twin: the pointer given at {} is null, but the shape is {}",
                       line_text(location), shape_text(whole.elements.dimensions()));
  }
  indices strides = shape.strides();
  if (memory.strides != nullptr) {
    std::copy_n(memory.strides, whole.elements.rank, strides.begin());
    if (whole.layout == layout::column_major) {
      std::reverse(strides.begin(), strides.begin() + shape.rank());
    }
  }
  device_state* const device = memory_owner(at);
  const access_gate::unlocked meanwhile(held);
  auto tracked = std::make_unique<replica_memory>(device, std::move(memory), shape, strides,
                                                  whole.type.size, location);
  // The work that the caller has enqueued there may still be using the memory.
  if (device != nullptr) {
    const fence earlier = at.queue()->marked_fence();
    tracked->uses.add(shape.whole(), use_kind::writes, earlier.timeline, earlier.tick);
  }
  return tracked;
}

/// Exchanges the memory of every replica with that in `others`, which has room for them all.
void swap_memories(access_gate::lock& held, storage_context& context, replica_set& replicas,
                   std::vector<std::unique_ptr<replica_memory>>& others) noexcept {
  auto other = others.begin();
  for (const replica& each : replicas.all()) {
    spare_memory passing(held);
    passing.memory = std::move(*other);
    replicas.replace_memory(each, passing);
    *other++ = std::move(passing.memory);
    context.watch.dropped(each.bit);
  }
}

}  // namespace

void substitute_memory(storage_context& context, replica_set& replicas,
                       std::unique_ptr<set_aside>& own, void* data, const place& at,
                       source_line location) {
  device_state* const device = memory_owner(at);
  if (device != nullptr) at.queue()->begin_work();
  access_gate::lock held = context.gate.enter();
  context.await_idle(held);
  replicas.require_unused("twin::substitute", location, nullptr);
  if (own) {
    fail<access_error>("twin::substitute at {}: {} is substituted already; revert it first",
                       line_text(location), context.stats.name());
  }
  auto kept = std::make_unique<set_aside>();
  if (context.shape().size() > 0) {
    const access_gate::claim mine = context.claim_all();
    const replica& target = replicas.on(device);
    spare_memory fresh(held);
    fresh.memory = track(held, context, {data}, at, location);
    // A window's record could get another box while its memory was set aside.
    for (const replica& each : replicas.all()) {
      if (each.is_window && each.memory) replicas.vacate(held, each, location, motive::making_room);
    }
    kept->values = context.state.snapshot(context.everything());
    kept->memories.resize(replicas.all().size());
    swap_memories(held, context, replicas, kept->memories);
    replicas.replace_memory(target, fresh);
    context.state.wrote(context.everything(), target.bit);
  }
  own = std::move(kept);
}

void take_back(access_gate::lock& held, storage_context& context, replica_set& replicas,
               set_aside& own) noexcept {
  if (context.shape().size() == 0) return;
  finish_despite_bad_alloc([&] { own.memories.resize(replicas.all().size()); });
  swap_memories(held, context, replicas, own.memories);
  context.state.wrote(context.everything(), zero_replica);
  context.state.restored(own.values, 0);
}

void revert_memory(storage_context& context, replica_set& replicas, std::unique_ptr<set_aside>& own,
                   source_line location) {
  std::unique_ptr<set_aside> gone;  // Outlives the lock, as freeing may wait.
  access_gate::lock held = context.gate.enter();
  // Writing back lets other threads in, so it is done again if one of them wrote.
  for (std::optional<std::uint64_t> written_at; written_at != context.state.stamp();) {
    context.await_idle(held);
    replicas.require_unused("twin::revert", location, nullptr);
    if (!own) {
      fail<access_error>("twin::revert at {}: {} is not substituted", line_text(location),
                         context.stats.name());
    }
    written_at = context.state.stamp();
    {
      const access_gate::transit moving(context.gate);
      for (const replica& each : replicas.all()) {
        if (each.is_wrapped()) write_back(held, context, replicas, each, location);
      }
    }
    context.await_idle(held);
  }
  replicas.require_unused("twin::revert", location, nullptr);
  take_back(held, context, replicas, *own);
  gone = std::move(own);
}

void write_back(access_gate::lock& held, storage_context& context, replica_set& replicas,
                const replica& wrapped, source_line location) {
  const mover moves(context, replicas);
  const box& all = context.everything();
  if (!wrapped.memory->is_read_only()) {
    moves.make_current(held, all, wrapped, {location, nullptr, true});
    if (wrapped.device == nullptr) moves.deliver_to_host(held, all, location);
  }
  moves.wait_on_host(held, wrapped.memory->uses.all(), location);
  wrapped.memory->uses.require_written(all);
}

void attach_memory(storage_context& context, replica_set& replicas, foreign_memory memory,
                   const place& at, contents holds, source_line location) {
  device_state* const device = memory_owner(at);
  if (device != nullptr) at.queue()->begin_work();
  std::shared_ptr<void> old_owner;  // Outlives the claim, as its destructor may use the array.
  access_gate::lock held = context.gate.enter();
  await_written_back(held, context, replicas, device, "twin::attach", location);
  const grid& shape = context.shape();
  if (shape.size() == 0) return;

  const access_gate::claim mine = context.claim_all();
  const replica& target = replicas.on(device);
  if (target.memory) old_owner = target.memory->foreign_owner();
  spare_memory fresh(held);
  fresh.memory = track(held, context, std::move(memory), at, location);

  if (holds == contents::current) {
    context.state.wrote(shape.whole(), target.bit);
  } else if (target.memory) {
    keep_only_unique(held, context, replicas, target, *fresh.memory, location);
  }
  replicas.replace_memory(target, fresh);
}

void detach_memory(storage_context& context, replica_set& replicas, const place& at,
                   source_line location) {
  device_state* const device = memory_owner(at);
  std::shared_ptr<void> old_owner;  // Outlives the claim, as its destructor may use the array.
  access_gate::lock held = context.gate.enter();
  await_written_back(held, context, replicas, device, "twin::detach", location);
  if (context.shape().size() == 0) return;
  const replica* const wrapped = replicas.find(device);
  if (wrapped == nullptr || !wrapped->is_wrapped()) {
    fail<access_error>("twin::detach at {}: {} has none of the caller's memory on {}",
                       line_text(location), context.stats.name(), at.name());
  }

  old_owner = wrapped->memory->foreign_owner();
  const access_gate::claim mine = context.claim_all();
  if (replicas.held_only_by(*wrapped).summarize(context.everything()).somewhere == 0) {
    replicas.drop(held, *wrapped);
    return;
  }
  spare_memory fresh(held);
  {
    const access_gate::unlocked meanwhile(held);
    fresh.memory = replicas.new_memory(device, nullptr, context.bytes());
    fresh.memory->expect_dense_use();
  }
  keep_only_unique(held, context, replicas, *wrapped, *fresh.memory, location);
  replicas.replace_memory(*wrapped, fresh);
}

}  // namespace twin::detail
