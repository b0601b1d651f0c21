// Element reads that must go to a device.

#include <algorithm>
#include <bit>

#include "base/finally.hpp"
#include "base/sizes.hpp"
#include "coherence/storage.hpp"
#include "transfer/engine.hpp"

namespace twin::detail {

void storage::exchange_on_device(lock_type& lock, index offset, const void* value, void* old,
                                 source_line where) {
  const index size = whole_.type.size;
  const box element = shape_.box_at(offset);
  memory_set owed = holders_of(offset);
  const replica* source = nullptr;
  for (const replica& copy : replicas_) {
    if ((owed & copy.bit) != 0 && (!source || source->device->driver().is_lost())) source = &copy;
  }
  backing& memory = *source->memory;
  std::byte* const word = memory.data() + memory.offset_of(shape_, offset) * size;
  fence_set writers;
  fence_set users;
  memory.conflicts(element, use_kind::reads, nullptr, writers);
  memory.conflicts(element, use_kind::writes, nullptr, users);
  const bool swaps = (size == 4 || size == 8) && !checked_ && source->holds == 0 &&
                     reinterpret_cast<std::uintptr_t>(word) % unsigned_size(size) == 0 &&
                     writers.covers(users);
  const auto* const given = static_cast<const std::byte*>(value);
  std::vector<std::byte> bytes(given, given + size);
  {
    const claim mine(*this, element);
    const unlocked meanwhile(lock);
    if (size <= backend::most_fetch_bytes) {
      read_after(writers, *source->device, size, where, [&](const queue& on) {
        if (swaps) {
          on.device().driver().exchange(on.handle(), word, bytes);
        } else {
          on.device().driver().fetch(on.handle(), word, bytes);
        }
      });
    } else {
      std::optional<claim> none;
      bytes = fetch_by_copies({{{offset}}, element, 1}, memory, writers, none, where);
    }
  }
  pending_.put(offset, value, swaps ? owed & ~source->bit : owed);
  cache_.update(offset, value);
  cache_.store({offset}, element, {given, given + size});
  copy_element(old, bytes.data(), size);
  record_transfer(charge(where), direction::to_host, size);
  if (swaps) record_transfer(charge(where), direction::to_device, size);
  watch_.fetched(source->bit, 1, size, shape_.size() * size, where);
}

template <class Read>
void storage::read_after(const fence_set& earlier, device_state& device, index bytes,
                         source_line where, const Read& read) {
  const std::shared_ptr<queue> on = queue_to_read(device, earlier, true);
  for (const fence& each : earlier.all()) on->follow(each);
  const std::uint64_t tick = on->line()->tick();
  meter timed(charge(where), *on, &device, nullptr, bytes);
  read(*on);
  timed.issued(true);
  timed.count_wait();
  on->line()->note_reached(tick);
  for (const fence& each : earlier.all()) each.line->note_reached(each.tick);
}

bool storage::may_read_ahead(const box& bounds, index needed, const replica& source) const {
  const auto overlaps = [&](const box& other) { return other.overlaps(bounds); };
  const region_map::summary holders = validity_.summarize(bounds);
  fence_set its_writers;
  fence_set all_writers;
  source.memory->conflicts(shape_.box_at(needed), use_kind::reads, nullptr, its_writers);
  source.memory->conflicts(bounds, use_kind::reads, nullptr, all_writers);
  return (holders.everywhere & source.bit) != 0 && (holders.somewhere & host_memory) == 0 &&
         all_writers.all().size() == its_writers.all().size() &&
         std::ranges::none_of(claims_, [&](const box* each) { return overlaps(*each); }) &&
         scopes_.find([&](const scope_entry& open) {
           return open.writes() && overlaps(open.where);
         }) == nullptr;
}

progression storage::widest_safe(progression wish, const storage_view& view,
                                 const replica& source) const {
  if (wish.count == 1) return wish;
  const index room = wish.stride > 0 ? shape_.size() - 1 - wish.first : wish.first;
  wish.count = std::min(wish.count, room / std::abs(wish.stride) + 1);

  const auto is_safe = [&](index count) {
    const box bounds = shape_.cover(progression{wish.first, wish.stride, count}.as_view());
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

storage::fetch_plan storage::plan_fetch(const storage_view& view, index offset,
                                        const replica& source) {
  const progression run = widest_safe(cache_.predict(offset), view, source);
  fetch_plan alone{{run}, shape_.cover(run.as_view()), run.count};
  const std::span<const index> probes = probes_.missed(offset, source.last_used);
  if (run.count > 1 || probes.empty()) return alone;

  fetch_plan together = alone;
  for (const index probe : probes) {
    if (probe >= shape_.size()) return alone;  // The array has shrunk.
    together.runs.push_back({probe});
    together.bounds.cover(shape_.box_at(probe));
    ++together.count;
  }
  return may_read_ahead(together.bounds, offset, source) ? together : alone;
}

std::vector<std::byte> storage::fetch_by_copies(const fetch_plan& plan, backing& memory,
                                                const fence_set& writers,
                                                std::optional<claim>& mine, source_line where) {
  const index size = whole_.type.size;
  device_state& device = *memory.device();
  const std::shared_ptr<queue> on = queue_to_read(device, writers, true);
  for (const fence& each : writers.all()) on->follow(each);
  host_block landing(plan.count * size);
  const bool pinned = landing.pin(device, pin_limit::ignored);
  meter timed(charge(where), *on, &device, nullptr, plan.count * size);
  const auto record_use = [&] {
    fence done = on->marked_fence();
    landing.keep_until(done);
    const std::scoped_lock again(mutex_);
    memory.uses.add(plan.bounds, use_kind::reads, done.line, done.tick);
    mine.reset();
    return done;
  };

  std::byte* to = landing.data();
  try {
    for (const progression& run : plan.runs) {
      const index first = memory.offset_of(shape_, run.first);
      const index step =
          run.count > 1 ? memory.offset_of(shape_, run.first + run.stride) - first : 0;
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
  return {landing.data(), to};
}

void storage::fetch(lock_type& lock, const storage_view& view, index offset, void* value,
                    source_line where) {
  const index size = whole_.type.size;
  const memory_set holders = holders_of(offset);
  replica* source = nullptr;
  for (replica& copy : replicas_) {
    if ((holders & copy.bit) != 0 && (!source || source->device->driver().is_lost()))
      source = &copy;
  }
  backing& memory = *source->memory;
  const fetch_plan plan = plan_fetch(view, offset, *source);
  const pending_writes::batch owed = pending_.select(shape_, plan.bounds, source->bit);
  const std::uint64_t began = stamp_;
  fence_set writers;
  memory.conflicts(plan.bounds, use_kind::reads, nullptr, writers);

  // The element itself is kept from writers by a scope. Its neighbours must not be, so a later
  // writer just follows the copy, and what was read ahead is thrown away.
  const visit visiting(*this);
  const int ticket = scopes_.add(
      {shape_.box_at(offset), access_mode::read, place_key::of(twin::host), where, "get", 0});
  std::vector<std::byte> values;
  {
    const finally done([&] { scopes_.remove(ticket); });
    std::optional<claim> mine;
    if (plan.count > 1) mine.emplace(*this, plan.bounds);
    const unlocked meanwhile(lock);
    if (plan.count == 1 && size <= backend::most_fetch_bytes) {
      values.resize(unsigned_size(size));
      const std::byte* const from = memory.data() + memory.offset_of(shape_, offset) * size;
      read_after(writers, *source->device, size, where,
                 [&](const queue& on) { on.device().driver().fetch(on.handle(), from, values); });
    } else {
      values = fetch_by_copies(plan, memory, writers, mine, where);
    }
  }
  record_transfer(charge(where), direction::to_host, plan.count * size);
  watch_.fetched(source->bit, plan.count, size, view.cover.volume() * size, where);

  copy_element(value, values.data(), size);
  if (stamp_ != began) return;
  if (plan.runs.size() == 1) {
    cache_.store(plan.runs.front(), plan.bounds, std::move(values));
  } else {
    const std::byte* next = values.data();
    for (const progression& probe : plan.runs) {
      cache_.store(probe, shape_.box_at(probe.first), {next, next + size});
      next += size;
    }
  }
  for (std::size_t i = 0; i < owed.entries.size(); ++i) {
    cache_.update(owed.entries[i].offset, &owed.values[i * unsigned_size(size)]);
  }
}

}  // namespace twin::detail
