#include "coherence/waste_watch.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"

namespace twin::detail {

namespace {

constexpr std::size_t most_remembered = 8;

/// A miss takes about as long as downloading this much. A few probes of a large array are the
/// cheaper way to read it, and a handful of misses are never worth a change.
constexpr index bytes_worth_a_miss = 256 * KiB;
constexpr index least_random_misses = 32;

/// A sweep starts with up to this many lone misses before it is recognised.
constexpr index misses_before_a_sweep = 4;

/// A second pass over more data than fits must bring it back. More than that is thrash.
constexpr index least_reloads = 3;

template <class T>
void remember(std::vector<T>& recent, const T& next) noexcept {
  if (recent.size() == most_remembered) recent.erase(recent.begin());
  finish_despite_bad_alloc([&] { recent.push_back(next); });
}

}  // namespace

struct waste_watch::history {
  struct trip {
    box sample;  ///< Elements that all moved, though others may have too.
    replica_mask from;
    replica_mask to;
    index element_size;
    source_line location;
  };

  /// Moved on request, and not used yet.
  struct request {
    box bounds;
    replica_mask replica;
    index bytes;
    source_line location;
    std::uint64_t epoch;  ///< A reset of the report forgets the transfers that await a verdict too.
  };

  /// Cases are held back until there are enough to mean something, and are then told all together.
  struct backlog {
    index count = 0;
    index bytes = 0;
    bool is_told = false;
  };

  std::vector<trip> trips;
  std::vector<request> requests;
  backlog misses;  ///< Lone ones, since a device last wrote.
  backlog reloads;
  replica_mask evicted_from = 0;
};

waste_watch::waste_watch(account& stats) noexcept : stats_(&stats) {}

waste_watch::~waste_watch() {
  settle([](const history::request&) { return std::optional(true); });
  report(findings_);
}

waste_watch::history& waste_watch::past() noexcept {
  if (!past_) finish_despite_bad_alloc([&] { past_ = std::make_unique<history>(); });
  return *past_;
}

void waste_watch::tell(waste what, source_line location, index count, index bytes,
                       std::optional<source_line> partner) noexcept {
  try {
    findings_.push_back({what, location, count, bytes, partner});
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): advice is not worth a failure
  }
}

void waste_watch::report(std::span<const finding> found) const noexcept {
  try {
    for (const auto& [what, location, count, bytes, partner] : found) {
      record_waste({location, stats_}, what, count, bytes, partner ? &*partner : nullptr);
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): advice is not worth a failure
  }
}

void waste_watch::defragmented(index before, source_line location) noexcept {
  tell(waste::piece_cap, location, 1, bytes_moved_ - before);
}

template <class Outcome>
void waste_watch::settle(Outcome outcome) noexcept {
  if (!past_) return;
  std::erase_if(past_->requests, [&](const history::request& each) {
    const std::optional<bool> in_vain = outcome(each);
    if (in_vain.value_or(false) && each.epoch == ledger_epoch()) {
      tell(each.replica == host_replica ? waste::unread_download : waste::unused_prefetch,
           each.location, 1, each.bytes);
    }
    return in_vain.has_value();
  });
  is_alert_ = !past_->requests.empty() || past_->misses.count > 0 || past_->misses.is_told ||
              past_->evicted_from != 0;
  awaits_host_read_ =
      std::ranges::count(past_->requests, host_replica, &history::request::replica) > 0;
}

void waste_watch::moved(const planned_move& move, replica_mask target, index bytes, motive why,
                        source_line location) noexcept {
  history& known = past();
  bytes_moved_ += bytes;
  const box bounds = move.bounds();
  if (why == motive::request)
    remember(known.requests, {bounds, target, bytes, location, ledger_epoch()});

  const bool is_reload = (known.evicted_from & target) != 0;
  known.evicted_from &= ~target;
  if (is_reload) {
    history::backlog& reloads = known.reloads;
    reloads.bytes += bytes;
    if (++reloads.count >= least_reloads || reloads.is_told) {
      tell(waste::eviction_thrash, location, reloads.count, reloads.bytes);
      reloads = {.is_told = true};
    }
  }
  if (why != motive::making_room && !is_reload) look_for_bounce(move, target, bytes, location);

  // Being the source of a copy is a use.
  settle([&](const history::request& each) {
    const bool used = each.replica == move.source && each.bounds.overlaps(bounds);
    return used ? std::optional(false) : std::nullopt;
  });
}

void waste_watch::look_for_bounce(const planned_move& move, replica_mask target, index bytes,
                                  source_line location) {
  // A round trip is counted once, on its leg away from the host or the earlier device.
  std::vector<history::trip>& trips = past_->trips;
  if (target < move.source) {
    remember(trips, {move.first, move.source, target, bytes / move.volume(), location});
    return;
  }
  const auto out = std::find_if(trips.rbegin(), trips.rend(), [&](const history::trip& each) {
    return each.from == target && each.to == move.source && each.sample.overlaps(move.first);
  });
  if (out == trips.rend()) return;
  index both_ways = 2 * out->element_size;
  for (int d = 0; d < move.first.rank; ++d) {
    both_ways *= std::min(out->sample.hi[d], move.first.hi[d]) -
                 std::max(out->sample.lo[d], move.first.lo[d]);
  }
  tell(waste::bouncing, location, 1, both_ways, out->location);
  trips.erase(std::next(out).base());
}

[[gnu::noinline]] void waste_watch::judge(const scope_entry& scope) noexcept {
  if (scope.writes() && scope.replica != host_replica) past_->misses = {};
  if (scope.mode == access_mode::overwrite) past_->evicted_from &= ~scope.replica;
  settle([&](const history::request& each) -> std::optional<bool> {
    if (!each.bounds.overlaps(scope.region)) return std::nullopt;
    if (each.replica == scope.replica && scope.mode != access_mode::overwrite) return false;
    if (scope.writes() && scope.region.contains(each.bounds)) return true;
    return std::nullopt;
  });
}

[[gnu::noinline]] void waste_watch::judge_read(const grid& shape, index offset) noexcept {
  settle([&](const history::request& each) {
    const bool used = each.replica == host_replica && each.bounds.contains(shape.point_at(offset));
    return used ? std::optional(false) : std::nullopt;
  });
}

void waste_watch::fetched(replica_mask source, index count, index element_size, index view_bytes,
                          source_line location) noexcept {
  history::backlog& misses = past().misses;
  std::erase_if(past_->requests,
                [&](const history::request& each) { return each.replica == source; });
  if (count > 1) {
    misses.count = std::max<index>(0, misses.count - misses_before_a_sweep);
    return;
  }
  is_alert_ = true;
  if (++misses.count >= std::max(least_random_misses, view_bytes / bytes_worth_a_miss) ||
      misses.is_told) {
    tell(waste::random_reads, location, misses.count, misses.count * element_size);
    misses = {.is_told = true};
  }
}

void waste_watch::dropped(replica_mask replica) noexcept {
  settle([&](const history::request& each) {
    return each.replica == replica ? std::optional(true) : std::nullopt;
  });
}

void waste_watch::evicted(replica_mask replica) noexcept {
  past().evicted_from |= replica;
  is_alert_ = true;
}

[[gnu::noinline]] void waste_watch::widened(index before, index needed,
                                            source_line location) noexcept {
  const index extra = bytes_moved_ - before - needed;
  if (extra > 0) tell(waste::widened_view, location, 1, extra);
}

}  // namespace twin::detail
