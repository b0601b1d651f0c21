#include "memory/pinned_parts.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <twin/settings.hpp>

#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "memory/host_pages.hpp"

namespace twin::detail {

namespace {

/// Up to this size a block is pinned whole if the limit has room, so that each copy is one call.
constexpr index most_pinned_whole = 4096 * MiB;

/// Smaller blocks are kept pinned for reuse, so they are pinned whole or not at all.
constexpr index most_never_in_parts = 64 * MiB;

/// Each setback makes a chunk wait for four times as many staged bytes, up to this many times.
/// Pinning and unpinning cost as much as staging twice, so no pattern of scopes makes them
/// dominate.
constexpr int most_counted_setbacks = 8;

struct blocks_in_parts {
  fork_safe_mutex mutex;
  std::map<const std::byte*, pinned_parts*> by_address;
  std::atomic<bool> any{false};
};

index chunk_size_for(index bytes) noexcept {
  return std::clamp(static_cast<index>(std::bit_ceil(unsigned_size(bytes / 128))), 2 * MiB,
                    256 * MiB);
}

index room_to_pin() { return pinned_memory_limit() - pinned_memory_in_use(); }

/// Cuts a copy that walks forward through its `end`, so that no piece passes the address that
/// `limit_after` gives for its first byte. Pieces keep as many whole rows together as they can.
template <class Limit, class Visit>
// NOLINTNEXTLINE(misc-no-recursion): once for each loop
void cut(strided_copy rest, side end, const Limit& limit_after, const Visit& visit) {
  while (true) {
    const address_span span = span_of(rest, end);
    const index room = limit_after(span.begin) - span.begin;
    if (span.bytes <= room) break;
    if (rest.rank == 0) {
      visit(strided_copy{rest.from, rest.to, room});
      rest = {rest.from + room, rest.to + room, rest.run - room};
      continue;
    }
    const strided_copy::loop outer = rest.loops[0];
    const index stride = end == side::from ? outer.from_stride : outer.to_stride;
    const index one_step = span.bytes - (outer.count - 1) * stride;
    const index steps = one_step > room ? 1 : (room - one_step) / stride + 1;
    strided_copy front = rest;
    front.loops[0].count = steps;
    cut(collapsed(front, end), end, limit_after, visit);
    rest.from += steps * outer.from_stride;
    rest.to += steps * outer.to_stride;
    rest.loops[0].count -= steps;
    rest = collapsed(rest, end);
  }
  visit(rest);
}

}  // namespace

bool pinned_parts::suits(index bytes) {
  return bytes > most_never_in_parts &&
         bytes > std::min(most_pinned_whole, pinned_memory_limit() / 16);
}

pinned_parts* pinned_parts::holding(const std::byte* address) {
  auto& all = immortal<blocks_in_parts>();
  if (!all.any) return nullptr;
  const std::scoped_lock lock(all.mutex);
  const auto after = all.by_address.upper_bound(address);
  if (after == all.by_address.begin()) return nullptr;
  pinned_parts* const found = std::prev(after)->second;
  return std::less<>()(address, found->data_ + found->bytes_) ? found : nullptr;
}

pinned_parts::pinned_parts(std::byte* data, index bytes)
    : data_(data),
      bytes_(bytes),
      chunk_bytes_(chunk_size_for(bytes)),
      chunks_(unsigned_size(divide_up(bytes, chunk_bytes_))) {
  auto& all = immortal<blocks_in_parts>();
  const std::scoped_lock lock(all.mutex);
  all.by_address.emplace(data_, this);
  all.any = true;
}

pinned_parts::~pinned_parts() {
  try {
    for (const fence& use : uses_) use.outlast();
  } catch (const std::exception& cause) {
    warn("host memory was unpinned while a device may still use it", cause.what());
  }
  auto& all = immortal<blocks_in_parts>();
  const std::scoped_lock lock(all.mutex);
  all.by_address.erase(data_);
  all.any = !all.by_address.empty();
}

std::span<pinned_parts::chunk> pinned_parts::chunks_of(run part) noexcept {
  return {chunks_.begin() + part.first, chunks_.begin() + part.last};
}

index pinned_parts::bytes_of(run part) const noexcept {
  return std::min(part.last * chunk_bytes_, bytes_) - part.first * chunk_bytes_;
}

pinned_parts::run pinned_parts::run_under(address_span range) const noexcept {
  const index offset = range.begin - data_;
  return {offset / chunk_bytes_, divide_up(offset + range.bytes, chunk_bytes_)};
}

pinned_parts::run pinned_parts::group_of(index number) const {
  const auto joins_previous = [&](index i) {
    return chunks_[i].joins_previous || std::ranges::any_of(loans_, [&](const auto& each) {
             const std::shared_ptr<run> loan = each.lock();
             return loan && loan->first < i && i < loan->last;
           });
  };
  run group{number, number + 1};
  while (joins_previous(group.first)) --group.first;
  while (group.last < std::ssize(chunks_) && joins_previous(group.last)) ++group.last;
  return group;
}

pinned_parts::run pinned_parts::widened(run part) const noexcept {
  const auto shares_with_previous = [&](index i) {
    return i > 0 && i < std::ssize(chunks_) && chunks_[i].pins &&
           chunks_[i].pins == chunks_[i - 1].pins;
  };
  while (shares_with_previous(part.first)) --part.first;
  while (shares_with_previous(part.last)) ++part.last;
  return part;
}

bool pinned_parts::is_worth_pinning(run group, bool pin_now) {
  index touched = 0;
  index staged = 0;
  int setbacks = 0;
  for (const chunk& each : chunks_of(group)) {
    touched += each.touched_bytes;
    staged += each.staged_bytes;
    setbacks = std::max(setbacks, each.setbacks);
  }
  const index enough = bytes_of(group) / pin_fraction;
  if (setbacks == 0) return pin_now || touched >= enough;
  return touched >= enough && staged >= enough << (2 * std::min(setbacks, most_counted_setbacks));
}

bool pinned_parts::pin(device_state& device, run part) {
  if (part.first == part.last || bytes_of(part) > room_to_pin()) return false;
  std::byte* const begin = data_ + part.first * chunk_bytes_;
  expect_dense_use(begin, bytes_of(part));
  const auto pins = std::make_shared<pinning>(begin, bytes_of(part));
  const bool pinned = pins->ensure(device, pin_limit::obeyed);
  for (chunk& each : chunks_of(part)) {
    each.staged_bytes = 0;
    if (pinned) {
      each.pins = pins;
    } else {
      ++each.setbacks;
    }
  }
  if (pinned) pinner_ = &device;
  return pinned;
}

void pinned_parts::unpin(run part) {
  for (const fence& use : uses_) use.outlast();
  uses_.clear();
  for (chunk& each : chunks_of(part)) {
    if (each.pins) ++each.setbacks;
    each.pins.reset();
  }
}

void pinned_parts::join(run part) {
  if (bytes_of(part) > pinned_memory_limit()) return;
  // A chain of overlapping loans must not grow into a group that the limit could never hold.
  const run chain{group_of(part.first).first, group_of(part.last - 1).last};
  if (bytes_of(chain) > pinned_memory_limit()) {
    for (chunk& each : chunks_of(chain)) each.joins_previous = false;
  }
  for (chunk& each : chunks_of({part.first + 1, part.last})) each.joins_previous = true;
}

void pinned_parts::pin_worthwhile(device_state& device, std::span<const index> touched,
                                  bool pin_now) {
  const run all{0, std::ssize(chunks_)};
  if (pinner_ == nullptr && bytes_ <= std::min(most_pinned_whole, room_to_pin())) {
    if (is_worth_pinning(all, pin_now)) pin(device, all);
    return;
  }
  // Neighbours that one copy makes worth pinning become one registration.
  run wanted;
  index seen = 0;
  for (const index number : touched) {
    if (number < seen) continue;
    const run group = group_of(number);
    seen = group.last;
    if (!is_worth_pinning(group, pin_now)) continue;
    if (group.first != wanted.last) {
      pin(device, wanted);
      wanted = {group.first, group.first};
    }
    if (bytes_of({wanted.first, group.last}) <= room_to_pin()) wanted.last = group.last;
  }
  pin(device, wanted);
}

bool pinned_parts::prepare(device_state& device, const strided_copy& copy, side end, bool pin_now) {
  const run under = run_under(span_of(copy, end));
  const auto number_of = [&](const std::byte* at) { return (at - data_) / chunk_bytes_; };
  const auto end_of_chunk = [&](const std::byte* at) {
    return data_ + bytes_of({0, number_of(at) + 1});
  };
  std::vector<index> touched;
  const std::scoped_lock lock(mutex_);
  cut(collapsed(copy, end), end, end_of_chunk, [&](const strided_copy& piece) {
    const index number = number_of(span_of(piece, end).begin);
    chunk& part = chunks_[number];
    if (part.pins) {
      part.pins->ensure(device, pin_limit::obeyed);  // Another platform may have pinned it.
      return;
    }
    part.touched_bytes =
        part.touched.add(data_ + number * chunk_bytes_, chunk_bytes_, piece, end, chunk_bytes_);
    part.staged_bytes += piece.bytes();
    touched.push_back(number);
  });
  std::ranges::sort(touched);
  if (!touched.empty()) pin_worthwhile(device, touched, pin_now);
  return std::ranges::any_of(chunks_of(under), [&](const chunk& each) {
    return each.pins && each.pins->holds_for(device);
  });
}

bool pinned_parts::pin_all(device_state& device) {
  const run all{0, std::ssize(chunks_)};
  const std::scoped_lock lock(mutex_);
  if (chunks_.front().pins && chunks_.front().pins == chunks_.back().pins) {
    return chunks_.front().pins->ensure(device, pin_limit::obeyed);
  }
  index missing = 0;
  for (index i = 0; i < all.last; ++i) missing += chunks_[i].pins ? 0 : bytes_of({i, i + 1});
  if (missing > room_to_pin()) return false;
  unpin(all);
  return pin(device, all);
}

void pinned_parts::note_use(const queue& on) noexcept {
  std::erase_if(uses_, [&](const fence& use) { return use.precedes(on.timeline().get()); });
  const fence last = on.marked_fence();
  finish_despite_bad_alloc([&] { uses_.push_back(last); });
}

std::vector<strided_copy> pinned_parts::enqueue_pinned(
    const strided_copy& copy, side end, const queue& on,
    const std::function<void(const strided_copy&)>& enqueue) {
  const run under = run_under(span_of(copy, end));
  const auto pins_of = [&](index number) -> const pinning* {
    const pinning* const pins = chunks_[number].pins.get();
    return pins != nullptr && pins->holds_for(on.device()) ? pins : nullptr;
  };
  const auto end_of_likes = [&](const std::byte* at) {
    const index first = (at - data_) / chunk_bytes_;
    index last = first + 1;
    while (last < under.last && pins_of(last) == pins_of(first)) ++last;
    return data_ + bytes_of({0, last});
  };
  std::vector<strided_copy> pageable;
  const std::scoped_lock lock(mutex_);
  try {
    cut(collapsed(copy, end), end, end_of_likes, [&](const strided_copy& piece) {
      if (pins_of(run_under(span_of(piece, end)).first) != nullptr) {
        enqueue(piece);
      } else {
        pageable.push_back(piece);
      }
    });
  } catch (...) {
    note_use(on);
    throw;
  }
  note_use(on);
  return pageable;
}

std::shared_ptr<void> pinned_parts::lend(address_span range) {
  const run lent = run_under(range);
  if (lent.last - lent.first < 2) return nullptr;
  auto loan = std::make_shared<run>(lent);
  const std::scoped_lock lock(mutex_);
  std::erase_if(loans_, [](const auto& each) { return each.expired(); });
  loans_.emplace_back(loan);
  const auto is_like_first = [&](const chunk& each) {
    return each.pins == chunks_[lent.first].pins;
  };
  if (std::ranges::all_of(chunks_of(lent), is_like_first)) return loan;

  const run undone = widened(lent);
  const bool merges = std::ranges::all_of(
      chunks_of(undone), [](const chunk& each) { return each.pins && each.setbacks == 0; });
  unpin(undone);
  join(lent);  // The program is likely to ask for the range again.
  if (merges && !pinner_->driver().is_lost()) pin(*pinner_, undone);
  return loan;
}

}  // namespace twin::detail
