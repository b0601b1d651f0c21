#pragma once

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "coherence/read_cache.hpp"

namespace twin::detail {

/// Chooses how far a read that misses should read ahead: not at all, until the misses form a
/// progression, and then further each time that a window is used up.
class stride_predictor {
 public:
  [[nodiscard]] progression missed(index offset, const read_cache& cache,
                                   index element_size) noexcept {
    if (std::exchange(invalidations_, cache.invalidations()) != cache.invalidations()) {
      // What is read next may be overwritten as soon, as a pivot is, so prediction starts afresh.
      last_miss_.reset();
      last_gap_ = 0;
    }
    const index gap = last_miss_ ? offset - *last_miss_ : 0;
    const bool same_gap = gap != 0 && gap == std::exchange(last_gap_, gap);
    last_miss_ = offset;
    const auto run = [&](index stride, index count) {
      return progression{offset, stride,
                         std::clamp<index>(most_window_bytes / element_size, 1, count)};
    };

    for (const read_cache::window& each : std::views::reverse(cache.windows())) {
      const auto [first, stride, count] = each.offsets;
      if (count == 1 && std::abs(offset - first) == 1) return run(offset - first, first_run);
      if (count > 1 && offset == first + stride * count) return run(stride, count * growth);
    }
    return same_gap ? run(gap, first_run) : run(1, 1);
  }

 private:
  static constexpr index first_run = 16;
  static constexpr index growth = 8;

  /// Large enough that a fetch is bound by the link rather than by its latency.
  static constexpr index most_window_bytes = 1 * MiB;

  std::optional<index> last_miss_;
  index last_gap_ = 0;
  unsigned invalidations_ = 0;
};

}  // namespace twin::detail
