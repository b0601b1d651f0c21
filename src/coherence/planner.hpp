#pragma once

// Decides which copies a request needs. It is pure: it calls no device and changes no state.

#include <span>
#include <vector>

#include "region/region_map.hpp"

namespace twin::detail {

/// A set of a storage's replicas, one bit each. The validity map holds these.
using replica_mask = std::uint64_t;

inline constexpr replica_mask host_replica = 1;

/// Elements that were never written are current in this imaginary replica, which is all zeros.
inline constexpr replica_mask zero_replica = replica_mask{1} << 63U;

/// One copy: `count` boxes from `source`, each `step` after the one before.
struct planned_move {
  replica_mask source = 0;
  box first;
  index count = 1;
  indices step{};

  [[nodiscard]] box nth(index i) const noexcept { return first.shifted(step, i); }
  [[nodiscard]] index volume() const noexcept { return first.volume() * count; }

  [[nodiscard]] box bounds() const noexcept {
    box result = first;
    result.cover(nth(count - 1));
    return result;
  }

  friend bool operator==(const planned_move&, const planned_move&) = default;
};

/// Which elements a plan brings to its target.
enum class wanted : std::uint8_t {
  stale,  ///< Those that are not current there.
  all,    ///< Also those that are, if a real memory has them too.
};

/// The copies that bring the wanted elements of `region` to `target`. Each element comes from the
/// first of `sources` that has it. Evenly spaced boxes of one size become one move.
std::vector<planned_move> plan_moves(const region_map& validity, const box& region,
                                     replica_mask target, std::span<const replica_mask> sources,
                                     wanted which = wanted::stale);

/// The number of elements of `region` that are current in any of `replicas`.
index current_volume(const region_map& validity, const box& region, replica_mask replicas);

}  // namespace twin::detail
