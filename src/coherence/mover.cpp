#include "coherence/mover.hpp"

#include <algorithm>

#include "base/sizes.hpp"
#include "transfer/engine.hpp"

namespace twin::detail {

namespace {

strided_copy copy_of(const planned_move& move, const grid& shape, index element_size,
                     const replica_memory& source, const replica_memory& target) noexcept {
  const auto bytes = [&](const indices& point, const replica_memory& memory) {
    return shape.dot(point, memory.strides()) * element_size;
  };
  strided_copy copy{source.data() + bytes(move.first.lo, source),
                    target.data() + bytes(move.first.lo, target), element_size};
  copy.add_loop(move.count, bytes(move.step, source), bytes(move.step, target));
  for (int d = 0; d < shape.rank(); ++d) {
    copy.add_loop(move.first.extent(d), source.strides()[d] * element_size,
                  target.strides()[d] * element_size);
  }
  return copy;
}

/// Whether a whole page of the source may lie between two runs, and so may not be mapped.
bool skips_pages(const strided_copy& copy, index page_bytes) noexcept {
  index spanned = copy.run;
  for (int d = copy.rank - 1; d >= 0; --d) {
    const index stride = std::abs(copy.loops[d].from_stride);
    if (copy.loops[d].count > 1 && stride - spanned >= page_bytes) return true;
    spanned += (copy.loops[d].count - 1) * stride;
  }
  return false;
}

/// CUDA checks all the addresses that a pitched copy spans, so one from pages goes in pieces.
progress carry_out_around_holes(transfer what, index page_bytes, const queue& on) {
  if (page_bytes == 0 || !skips_pages(what.copy, page_bytes)) return carry_out(what, on);
  strided_copy& inner = what.copy;
  const auto outer = inner.loops[0];
  std::shift_left(inner.loops.begin(), inner.loops.begin() + inner.rank--, 1);
  for (index i = 0; i < outer.count; ++i) {
    carry_out_around_holes(what, page_bytes, on);
    inner.from += outer.from_stride;
    inner.to += outer.to_stride;
  }
  return progress::enqueued;
}

}  // namespace

std::vector<replica_mask> mover::sources_for(lock& held, const replica& target) const {
  // A fill costs least, then a peer, then the host. A lost device is asked last, and throws.
  enum class cost : std::uint8_t { peer, host, through_host, lost };
  std::vector<std::pair<cost, const replica*>> ranked;
  for (const replica& each : replicas_.all()) {
    if (&each == &target || !each.memory) continue;
    if (each.device == nullptr) {
      ranked.emplace_back(cost::host, &each);
    } else {
      ranked.emplace_back(each.is_lost() ? cost::lost : cost::through_host, &each);
    }
  }
  for (auto& [price, source] : ranked) {
    if (price != cost::through_host || target.device == nullptr) continue;
    const device_state& holder = *source->device;
    const access_gate::unlocked meanwhile(held);  // The first question enables peer access.
    if (target.device->reaches(holder)) price = cost::peer;
  }
  std::ranges::sort(ranked, {},
                    [](const auto& each) { return std::pair(each.first, each.second->bit); });
  std::vector<replica_mask> sources{zero_replica};
  for (const auto& each : ranked) sources.push_back(each.second->bit);
  return sources;
}

std::shared_ptr<queue> queue_to_read(device_state& device, const fence_set& earlier,
                                     bool host_waits) {
  // The writer's own stream saves an event, but would hold up its next kernel if the host went on.
  if (host_waits && earlier.all().size() == 1) {
    const fence& writer = earlier.all().front();
    if (auto own = device.usable_queue_of(*writer.timeline)) {
      if (writer.timeline->is_best_followed_in_stream(writer.tick)) return own;
    }
  }
  return device.service_queue();
}

void mover::wait_on_host(lock& held, const fence_set& fences, source_line location) const {
  if (fences.empty()) return;
  const access_gate::unlocked meanwhile(held);
  meter waiting(context_.charge(location));
  waiting.count_wait();
  for (const fence& each : fences.all()) each.outlast();
}

void mover::zero_boxes(lock& held, const planned_move& move, replica_memory& target,
                       const transfer_request& request) const {
  const box bounds = move.bounds();
  const strided_copy elements =
      copy_of(move, context_.shape(), context_.element_size(), target, target);
  target.before_write(bounds, request.on);
  if (target.holds_initial_zeros) return;
  fence_set earlier;
  target.conflicts(bounds, use_kind::writes, nullptr, earlier);
  fence done;
  {
    const access_gate::unlocked meanwhile(held);
    const queue_lease lease(target.device(), request.on);
    const queue& on = *lease;
    for (const fence& each : earlier.all()) on.follow(each);
    const std::byte zero{};
    fill_memory(elements, {&zero, 1}, on);
    const bool needs_no_event = request.is_for_writer && &on == request.on;
    done = needs_no_event ? fence{on.timeline(), on.tick()} : on.marked_fence();
  }
  if (done.timeline) target.uses.add(bounds, use_kind::writes, done.timeline, done.tick);
}

void mover::copy_boxes(lock& held, const planned_move& move, replica_memory& source,
                       replica_memory& target, const transfer_request& request) const {
  const box bounds = move.bounds();
  const strided_copy copy =
      copy_of(move, context_.shape(), context_.element_size(), source, target);
  fence_set earlier;
  source.before_read();
  target.before_write(bounds, request.on);
  source.conflicts(bounds, use_kind::reads, nullptr, earlier);
  target.conflicts(bounds, use_kind::writes, nullptr, earlier);
  device_state* const carrier = target.device() != nullptr ? target.device() : source.device();
  const index page_bytes = source.pages() != nullptr ? source.pages()->block->page_bytes() : 0;

  fence done;
  const auto record_uses = [&] {
    if (!done.timeline) return;
    source.uses.add(bounds, use_kind::reads, done.timeline, done.tick);
    target.uses.add(bounds, use_kind::writes, done.timeline, done.tick);
  };
  try {
    const access_gate::unlocked meanwhile(held);
    std::shared_ptr<queue> chosen;
    transfer what{.copy = copy,
                  .from = {memory_kind::pageable},
                  .to = {memory_kind::pageable},
                  .may_overlap = false,
                  .host_waits = request.host_waits};
    if (carrier != nullptr) {
      carrier->driver().require_usable();
      // A download into pageable memory blocks, so one that nobody waits for must pin first.
      what.from = source.space_for(*carrier, copy, side::from, false);
      what.to = target.space_for(*carrier, copy, side::to, !request.host_waits);
      if (request.on == nullptr) chosen = queue_to_read(*carrier, earlier, request.host_waits);
    }
    const queue_lease lease(carrier, chosen ? chosen.get() : request.on);
    const queue& on = *lease;
    for (const fence& each : earlier.all()) on.follow(each);

    meter timed(context_.charge(request.location), on, source.device(), target.device(),
                copy.bytes());
    progress reached = progress::enqueued;
    try {
      reached = carry_out_around_holes(what, page_bytes, on);
    } catch (...) {
      if (on.timeline() && !on.timeline()->device().is_lost()) done = on.marked_fence();
      throw;
    }
    timed.issued(reached == progress::complete);
    if (reached != progress::complete) done = on.marked_fence();
    if (reached != progress::enqueued) timed.count_wait();
    if (source.device() != target.device()) {
      record_transfer(context_.charge(request.location),
                      direction_between(source.device(), target.device()), copy.bytes());
    }
  } catch (...) {
    record_uses();  // Part of the copy may be under way.
    throw;
  }
  record_uses();
}

void mover::run_moves(lock& held, const region_map& validity, const box& region,
                      const replica& target, const transfer_request& request, wanted which) const {
  const std::vector<planned_move> moves =
      plan_moves(validity, region, target.bit, sources_for(held, target), which);

  // Many copies from one device share a stream of the library's, rather than take one each.
  std::shared_ptr<queue> shared;
  for (const planned_move& move : moves) {
    const replica* const source =
        move.source == zero_replica ? nullptr : &replicas_.with_bit(move.source);
    transfer_request step = request;
    device_state* const carrier = target.device || !source ? target.device : source->device;
    if (request.on == nullptr && carrier != nullptr && moves.size() > 1) {
      const access_gate::unlocked meanwhile(held);
      if (!shared || &shared->device() != carrier) shared = carrier->service_queue();
      step.on = shared.get();
    }
    if (source == nullptr) {
      zero_boxes(held, move, *target.memory, step);
    } else {
      copy_boxes(held, move, *source->memory, *target.memory, step);
    }
    for (index i = 0; i < move.count; ++i) {
      context_.state.copied(move.nth(i), move.source, target.bit);
    }
    if (source != nullptr) {
      context_.watch.moved(move, target.bit, move.volume() * context_.element_size(),
                           target.memory->is_foreign() ? motive::need : request.why,
                           request.location);
      context_.report_waste(held);
      bound_uses(held, *source->memory);
    }
  }
}

void mover::download_in_parts(lock& held, const box& region,
                              const transfer_request& request) const {
  // A part must be worth a call of its own, and have rows that cross the link at full speed.
  constexpr index least_part = 4 * MiB;
  constexpr index least_row = 4 * KiB;
  const index size = context_.element_size();
  if (region.volume() * size < 2 * least_part) return;
  const replica_mask holders = context_.state.validity().summarize(region).everywhere;
  const auto source = std::ranges::find_if(replicas_.all(), [&](const replica& each) {
    return each.device != nullptr && (holders & each.bit) != 0 && !each.is_lost();
  });
  if (source == replicas_.all().end()) return;

  std::vector<box> parts = source->memory->uses.last_writes();
  std::erase_if(parts, [&](const box& part) {
    return !region.contains(part) || part.volume() * size < least_part ||
           (part.extent(part.rank - 1) * size < least_row && !context_.shape().is_dense(part));
  });
  if (parts.size() < 2) return;
  fence_set writers;
  source->memory->conflicts(region, use_kind::reads, nullptr, writers);
  std::shared_ptr<queue> on;
  {
    const access_gate::unlocked meanwhile(held);
    if (std::ranges::all_of(writers.all(), &fence::poll)) return;
    on = source->device->service_queue();
  }
  transfer_request step = request;
  step.on = on.get();
  for (const box& part : parts)
    run_moves(held, context_.state.validity(), part, replicas_.host(), step);
}

void mover::make_current(lock& held, const box& region, const replica& target,
                         const transfer_request& request) const {
  context_.gate.await_claims(held, region);
  const bool stale = !context_.state.is_current(region, target.bit);
  const bool owed = target.device != nullptr && context_.state.log().may_owe(target.bit);
  if (!stale && !owed) return;
  const access_gate::claim mine(context_.gate, region);
  if (stale && target.device == nullptr) download_in_parts(held, region, request);
  if (stale) run_moves(held, context_.state.validity(), region, target, request);
  if (target.device != nullptr) deliver_to_device(held, region, target, request);
  bound_uses(held, *target.memory);
}

void mover::spill(lock& held, const replica& from, const replica& spill_target,
                  source_line location, motive why) const {
  const region_map unique = replicas_.held_only_by(from);
  const region_map::summary all = unique.summarize(context_.everything());
  if (all.somewhere == 0) return;
  replicas_.allocate(held, spill_target, nullptr,
                     all.everywhere != 0 ? first_use::dense : first_use::sparse);
  run_moves(held, unique, context_.everything(), spill_target, {.location = location, .why = why});
}

void mover::spill_parts(lock& held, const replica& from, std::span<const box> parts) const {
  const replica_mask others = replicas_.usable_besides(from);
  const auto if_unique = [&](replica_mask holders) {
    return (holders & others) != 0 ? 0 : holders & from.bit;
  };
  region_map unique(context_.everything(), 0);
  for (const box& part : parts) {
    for (const auto& [region, holder] : context_.state.validity().pieces(part, if_unique)) {
      unique.assign(region, holder);
    }
  }
  if (unique.summarize(context_.everything()).somewhere == 0) return;
  replicas_.allocate(held, replicas_.host(), nullptr, first_use::dense);
  run_moves(held, unique, context_.everything(), replicas_.host(),
            {.location = context_.made_at, .host_waits = true, .why = motive::making_room});
}

const replica* mover::gathering_place() const {
  const replica* const fullest = replicas_.fullest(context_.everything(), nullptr);
  return fullest != nullptr && fullest->is_partial() ? &replicas_.host() : fullest;
}

void mover::relocate(lock& held, const replica& which, const region_map& kept,
                     replica_memory& fresh, source_line location) const {
  // Any bit that the map lacks will do as the target, as the move changes no validity.
  const box& all = context_.everything();
  region_map its_own = kept;
  its_own.update(all, [&](replica_mask holders) { return holders & which.bit; });
  for (const planned_move& move : plan_moves(its_own, all, zero_replica, {&which.bit, 1})) {
    fresh.holds_initial_zeros = false;
    copy_boxes(held, move, *which.memory, fresh, {location});
  }
}

bool mover::defragment(lock& held, index most_pieces, source_line location) const {
  const box& all = context_.everything();
  const region_map& validity = context_.state.validity();
  const open_scopes& scopes = context_.gate.scopes();
  context_.gate.await_claims(held, all);
  const replica* const home = gathering_place();
  if (validity.size() <= most_pieces || home == nullptr) return false;
  const access_gate::claim mine = context_.claim_all();
  const index moved_before = context_.watch.bytes_moved();
  if (!home->memory) replicas_.allocate(held, *home, nullptr, first_use::dense);

  // Bring everything to the replica that holds most, but for what is being written or is lost...
  replica_mask usable = zero_replica;
  for (const replica& each : replicas_.all()) usable |= each.is_lost() ? 0 : each.bit;
  region_map wanted = validity;
  wanted.update(all, [&](replica_mask holders) {
    return (holders & usable) != 0 ? holders & usable : home->bit;
  });
  scopes.for_each([&](const scope_entry& open) {
    if (open.writes()) wanted.assign(open.region, home->bit);
  });
  for (const replica& each : replicas_.all()) {
    if (!each.memory) continue;
    for (const box& lost : each.memory->uses.lost_writes()) wanted.assign(lost, home->bit);
  }
  if (!home->memory->is_read_only()) {
    run_moves(held, wanted, all, *home, {.location = location, .why = motive::making_room});
  }

  // ...and then forget the partial replicas, but for what open scopes are using.
  const replica_mask partial = ~(home->bit | validity.summarize(all).everywhere);
  region_map in_use(all, 0);
  scopes.for_each([&](const scope_entry& open) { in_use.assign(open.region, 1); });
  for (const auto& [part, is_used] : in_use.pieces(all)) {
    if (is_used == 0) context_.state.dropped_duplicates(part, partial, home->bit);
  }
  context_.watch.defragmented(moved_before, location);
  context_.report_waste(held);
  return true;
}

[[gnu::noinline]] void mover::bound_uses(lock& held, replica_memory& memory) const noexcept {
  try {
    const fence_set oldest = memory.uses.excess();
    if (oldest.empty()) return;
    // Every stream in the list is of a replica's device.
    const backend* const driver = &oldest.all().front().timeline->device();
    const auto user = std::ranges::find_if(replicas_.all(), [&](const replica& each) {
      return each.device != nullptr && &each.device->driver() == driver;
    });
    fence successor;
    {
      const access_gate::unlocked meanwhile(held);
      const std::shared_ptr<queue> follower = user->device->service_queue();
      for (const fence& each : oldest.all()) follower->follow(each);
      successor = follower->marked_fence();
    }
    memory.uses.hand_over(oldest, successor);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next use tries again
  }
}

}  // namespace twin::detail
