#include "coherence/use_list.hpp"

#include <algorithm>

#include "base/heap_reserve.hpp"

namespace twin::detail {

void fence_set::add(const fence& more) {
  if (more.known_done()) return;
  const auto same = std::ranges::find(fences_, more.timeline, &fence::timeline);
  if (same == fences_.end()) {
    fences_.push_back(more);
  } else {
    same->tick = std::max(same->tick, more.tick);
  }
}

void use_list::add(const box& region, use_kind kind, const std::shared_ptr<timeline>& stream,
                   std::uint64_t tick) noexcept {
  // A repeated scope finds its last use, and only moves it forward.
  for (auto it = uses_.rbegin(); it != uses_.rend(); ++it) {
    if (it->done.timeline == stream && it->kind == kind && region.contains(it->region)) {
      it->region = region;
      it->done.tick = std::max(it->done.tick, tick);
      return;
    }
  }
  append({{stream, tick}, kind, region});
}

[[gnu::noinline]] void use_list::append(const use& more) noexcept {
  if (uses_.size() >= shrink_at_) shrink();
  finish_despite_bad_alloc([&] { uses_.push_back(more); });
}

void use_list::shrink() noexcept {
  forget_finished();
  if (uses_.size() > slack / 2) {
    // The uploads of an operation's tiles stay apart, so that no kernel waits for a later one's.
    const bool merges_writes = std::ranges::count(uses_, use_kind::writes, &use::kind) > most_tiles;
    auto end = uses_.begin();
    for (use& each : uses_) {
      const auto same = std::find_if(uses_.begin(), end, [&](const use& other) {
        return other.done.timeline == each.done.timeline && other.kind == each.kind &&
               (merges_writes || each.kind == use_kind::reads);
      });
      if (same == end) {
        std::swap(*end++, each);
      } else {
        same->region.cover(each.region);
        same->done.tick = std::max(same->done.tick, each.done.tick);
      }
    }
    uses_.erase(end, uses_.end());
  }
  shrink_at_ = uses_.size() + slack;
}

void use_list::conflicts(const box& region, use_kind kind, const timeline* own,
                         fence_set& out) const {
  for (const use& each : uses_) {
    if (each.done.timeline.get() == own) continue;
    // A lost device reads nothing any more. What it was to write never came, so that use stays, and
    // makes every reader throw.
    if (each.kind == use_kind::reads && (kind == use_kind::reads || each.done.is_lost())) continue;
    if (each.region.overlaps(region)) out.add(each.done);
  }
}

void use_list::supersede(const box& region, const timeline* writer, std::uint64_t tick) noexcept {
  std::erase_if(uses_, [&](const use& each) {
    const bool kept =
        each.done.timeline.get() == writer &&
        (each.done.tick > tick || (each.kind == use_kind::writes && each.region == region));
    return !kept && region.contains(each.region);
  });
}

void use_list::require_written(const box& region) const {
  for (const use& each : uses_) {
    if (each.kind == use_kind::writes && !each.done.known_done() && each.region.overlaps(region)) {
      each.done.timeline->device().require_usable();
    }
  }
}

std::vector<box> use_list::lost_writes() const {
  std::vector<box> result;
  for (const use& each : uses_) {
    if (each.kind == use_kind::writes && each.done.is_lost() && !each.done.known_done()) {
      result.push_back(each.region);
    }
  }
  return result;
}

std::vector<box> use_list::unfinished_writes(const timeline* own) const {
  std::vector<box> result;
  for (const use& each : uses_) {
    if (each.kind == use_kind::writes && each.done.timeline.get() != own &&
        !each.done.known_done()) {
      result.push_back(each.region);
    }
  }
  return result;
}

std::vector<box> use_list::last_writes() const {
  std::vector<const use*> last;
  for (const use& each : uses_) {
    const auto follows = [&](const use& other) {
      return other.kind == use_kind::writes && other.done.timeline == each.done.timeline &&
             other.done.tick > each.done.tick && other.region.overlaps(each.region);
    };
    if (each.kind == use_kind::writes && !each.done.known_done() &&
        std::ranges::none_of(uses_, follows)) {
      last.push_back(&each);
    }
  }
  std::ranges::sort(last, {}, [](const use* each) { return each->done.tick; });
  std::vector<box> boxes(last.size());
  std::ranges::transform(last, boxes.begin(), &use::region);
  return boxes;
}

fence_set use_list::all() const {
  fence_set result;
  for (const use& each : uses_) result.add(each.done);
  return result;
}

fence_set use_list::excess() const {
  fence_set oldest;
  if (!has_excess()) return oldest;
  for (const use& each : uses_) {
    if (each.done.is_lost()) continue;
    if (oldest.empty() ||
        &each.done.timeline->device() == &oldest.all().front().timeline->device()) {
      oldest.add(each.done);
    }
    if (oldest.all().size() == most_after_merging / 2) break;
  }
  return oldest;
}

void use_list::hand_over(const fence_set& followed, const fence& successor) noexcept {
  for (use& each : uses_) {
    if (!each.done.known_done() && followed.covers(each.done)) each.done = successor;
  }
  shrink();
}

}  // namespace twin::detail
