#include "coherence/element_fetcher.hpp"

#include <algorithm>

#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"
#include "device/result_ring.hpp"
#include "transfer/engine.hpp"

namespace twin::detail {

template <class Read>
void element_fetcher::read_after(const fence_set& earlier, device_state& device,
                                 source_line location, const Read& read) {
  const std::shared_ptr<queue> on = queue_to_read(device, earlier, true);
  for (const fence& each : earlier.all()) on->follow(each);
  const std::uint64_t tick = on->timeline()->tick();
  meter timed(context_.charge(location), *on, &device, nullptr, context_.element_size());
  read(device.driver(), on->handle());
  timed.issued(true);
  timed.count_wait();
  on->timeline()->note_reached(tick);
  for (const fence& each : earlier.all()) each.timeline->note_reached(each.tick);
}

std::vector<std::byte> element_fetcher::receive(std::uint64_t ticket, device_state& device,
                                                const fence_set& writers, source_line location) {
  const result_ring& ring = *device.driver().results();
  std::vector<std::byte> value(unsigned_size(context_.element_size()));
  meter timed(context_.charge(location));
  if (!ring.receive(ticket, value)) {
    for (const fence& each : writers.all()) each.wait();
    if (!ring.receive(ticket, value)) return {};
  }
  timed.count_wait();
  return value;
}

bool element_fetcher::may_read_ahead(const box& bounds, index needed, const replica& source) const {
  // A strided copy must not pass over pages that are not mapped.
  if (source.is_paged() && !context_.shape().is_dense(bounds)) return false;
  const region_map::summary holders = context_.state.validity().summarize(bounds);
  fence_set its_writers;
  fence_set all_writers;
  source.memory->conflicts(context_.shape().box_at(needed), use_kind::reads, nullptr, its_writers);
  source.memory->conflicts(bounds, use_kind::reads, nullptr, all_writers);
  return (holders.everywhere & source.bit) != 0 && (holders.somewhere & host_replica) == 0 &&
         all_writers.all().size() == its_writers.all().size() &&
         !context_.gate.is_claimed(bounds) &&
         context_.gate.scopes().find([&](const scope_entry& open) {
           return open.writes() && open.region.overlaps(bounds);
         }) == nullptr;
}

progression element_fetcher::widest_safe(progression wish, const storage_view& view,
                                         const replica& source) const {
  if (wish.count == 1) return wish;
  const grid& shape = context_.shape();
  const index room = wish.stride > 0 ? shape.size() - 1 - wish.first : wish.first;
  wish.count = std::min(wish.count, room / std::abs(wish.stride) + 1);

  const auto is_safe = [&](index count) {
    const box bounds = shape.cover(progression{wish.first, wish.stride, count}.as_view());
    return view.cover.contains(bounds) &&
           (source.memory->is_dense() || bounds.volume() == bounds.extent(bounds.rank - 1)) &&
           may_read_ahead(bounds, wish.first, source);
  };
  if (is_safe(wish.count)) return wish;
  index safe = 1;
  while (safe + 1 < wish.count) {
    const index middle = (safe + wish.count) / 2;
    (is_safe(middle) ? safe : wish.count) = middle;
  }
  return {wish.first, wish.stride, safe};
}

element_fetcher::fetch_plan element_fetcher::plan_fetch(const storage_view& view, index offset,
                                                        const replica& source) {
  const grid& shape = context_.shape();
  const progression wish = strides_.missed(offset, context_.state.cache(), view.type.size);
  const progression run = widest_safe(wish, view, source);
  fetch_plan alone{{run}, shape.cover(run.as_view()), run.count};
  const std::span<const index> probes = probes_.missed(offset, source.last_used);
  if (run.count > 1 || probes.empty()) return alone;

  fetch_plan together = alone;
  for (const index probe : probes) {
    if (probe >= shape.size()) return alone;  // The array has shrunk.
    together.runs.push_back({probe});
    together.bounds.cover(shape.box_at(probe));
    ++together.count;
  }
  return may_read_ahead(together.bounds, offset, source) ? together : alone;
}

void element_fetcher::download(std::vector<std::byte>& values, const fetch_plan& plan,
                               replica_memory& memory, const fence_set& writers,
                               std::optional<access_gate::claim>& mine, source_line location) {
  const grid& shape = context_.shape();
  const index size = context_.element_size();
  device_state& device = *memory.device();
  if (plan.count == 1 && size <= backend::most_fetch_bytes) {
    values.resize(unsigned_size(size));
    const std::byte* const from =
        memory.data() + memory.offset_of(shape, plan.runs[0].first) * size;
    read_after(writers, device, location,
               [&](backend& driver, stream_handle on) { driver.fetch(on, from, values); });
    return;
  }

  const std::shared_ptr<queue> on = queue_to_read(device, writers, true);
  for (const fence& each : writers.all()) on->follow(each);
  host_block landing(plan.count * size);
  const bool pinned = landing.pin(device, pin_limit::ignored);
  meter timed(context_.charge(location), *on, &device, nullptr, plan.count * size);
  const auto record_use = [&] {
    fence done = on->marked_fence();
    landing.keep_until(done);
    const lock again = context_.gate.enter();
    memory.uses.add(plan.bounds, use_kind::reads, done.timeline, done.tick);
    mine.reset();
    return done;
  };

  std::byte* to = landing.data();
  try {
    for (const progression& run : plan.runs) {
      const index first = memory.offset_of(shape, run.first);
      const index step =
          run.count > 1 ? memory.offset_of(shape, run.first + run.stride) - first : 0;
      strided_copy copy{memory.data() + first * size, to, size};
      copy.add_loop(run.count, step * size, size);
      carry_out({copy,
                 {memory_kind::device, &device},
                 {pinned ? memory_kind::pinned : memory_kind::pageable, &device},
                 false},
                *on);
      to += run.count * size;
    }
  } catch (...) {
    if (to != landing.data()) record_use();  // The earlier copies are under way.
    throw;
  }
  timed.issued(false);
  record_use().wait();
  timed.count_wait();
  values.assign(landing.data(), to);
}

void element_fetcher::cache(const fetch_plan& plan, std::vector<std::byte> values,
                            const write_log::batch& owed, std::uint64_t stamp) noexcept {
  if (plan.runs.size() == 1) {
    context_.state.fetched({plan.runs.front(), std::move(values), plan.bounds}, owed, stamp);
    return;
  }
  const index size = context_.element_size();
  const std::byte* next = values.data();
  try {
    for (const progression& probe : plan.runs) {
      context_.state.fetched({probe, {next, next + size}, context_.shape().box_at(probe.first)},
                             owed, stamp);
      next += size;
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): they will be fetched again
  }
}

void element_fetcher::fetch(lock& held, const storage_view& view, index offset, void* value,
                            source_line location) {
  const index size = context_.element_size();
  const replica& source = replicas_.best_of(context_.state.holders_of(offset));
  replica_memory& memory = *source.memory;
  const std::uint64_t ticket = context_.state.ticket_for(offset, source.bit);
  const fetch_plan plan = ticket != 0 ? fetch_plan{{{offset}}, context_.shape().box_at(offset), 1}
                                      : plan_fetch(view, offset, source);
  const write_log::batch owed = context_.state.owed_writes(plan.bounds, source.bit);
  const std::uint64_t began = context_.state.stamp();
  fence_set writers;
  memory.conflicts(plan.bounds, use_kind::reads, nullptr, writers);

  // The element itself is kept from writers by a scope. Its neighbours must not be, so a later
  // writer just follows the copy, and what was read ahead is thrown away.
  const access_gate::transit moving(context_.gate);
  std::vector<std::byte> values = context_.state.room_to_fetch(plan.count * size);
  {
    const access_gate::scope reading(context_.gate,
                                     {context_.shape().box_at(offset), access_mode::read,
                                      place_key::of(twin::host), location, "get", 0, source.bit});
    std::optional<access_gate::claim> mine;
    if (plan.count > 1) mine.emplace(context_.gate, plan.bounds);
    const access_gate::unlocked meanwhile(held);
    if (ticket != 0) values = receive(ticket, *source.device, writers, location);
    if (values.empty()) download(values, plan, memory, writers, mine, location);
    record_transfer(context_.charge(location), direction::to_host, plan.count * size);
  }
  copy_element(value, values.data(), size);
  cache(plan, std::move(values), owed, began);
  context_.watch.fetched(source.bit, plan.count, size, view.cover.volume() * size, location);
  context_.report_waste(held);
}

void element_fetcher::exchange(lock& held, index offset, const void* value, void* old,
                               source_line location) {
  coherence_state& state = context_.state;
  const index size = context_.element_size();
  const box element = state.shape().box_at(offset);
  const replica& source = replicas_.best_of(state.holders_of(offset));
  replica_memory& memory = *source.memory;
  std::byte* const word = memory.data() + memory.offset_of(state.shape(), offset) * size;
  fence_set writers;
  fence_set users;
  memory.conflicts(element, use_kind::reads, nullptr, writers);
  memory.conflicts(element, use_kind::writes, nullptr, users);

  // The device stores the value only if that waits for no more than the read does. Otherwise it is
  // logged, as a `set` is. So it is too at a kept address, which a graph may be using unseen.
  const bool swaps = (size == 4 || size == 8) && !context_.checked && source.holds == 0 &&
                     reinterpret_cast<std::uintptr_t>(word) % unsigned_size(size) == 0 &&
                     writers.covers(users);
  const fetch_plan plan{{{offset}}, element, 1};
  const auto* const given = static_cast<const std::byte*>(value);
  std::vector<std::byte> after(given, given + size);
  const std::span before(static_cast<std::byte*>(old), unsigned_size(size));

  const access_gate::claim mine(context_.gate, element);
  {
    const access_gate::unlocked meanwhile(held);
    if (swaps) {
      copy_element(old, value, size);
      read_after(writers, *source.device, location,
                 [&](backend& driver, stream_handle on) { driver.exchange(on, word, before); });
      record_swap(context_.charge(location), size);
    } else {
      std::optional<access_gate::claim> none;
      std::vector<std::byte> found;
      download(found, plan, memory, writers, none, location);
      std::ranges::copy(found, before.begin());
      record_transfer(context_.charge(location), direction::to_host, size);
    }
  }
  const replica_mask owed = state.holders_of(offset) & ~(swaps ? source.bit : 0);
  finish_despite_bad_alloc([&] { state.wrote_element(offset, value, owed); });
  cache(plan, std::move(after), {}, state.stamp());
  context_.watch.fetched(source.bit, 1, size, context_.bytes(), location);
  context_.report_waste(held);
}

}  // namespace twin::detail
