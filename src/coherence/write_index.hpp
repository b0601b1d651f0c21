#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "coherence/planner.hpp"
#include "region/grid.hpp"

namespace twin::detail {

/// An element write, and the replicas that have yet to receive it.
struct logged_write {
  index offset;
  replica_mask owed;
};

/// A k-d tree over a write log's entries, so that a search of a region costs what it finds, not
/// what the log holds. A cell always splits at its middle, so the depth does not depend on the
/// order of the writes. It is only a cache: it can be cleared at any time.
class write_index {
 public:
  void clear() noexcept {
    nodes_.clear();
    leaf_of_.clear();
  }

  /// Adds the entries that it lacks. If the heap is full, it clears itself and returns false.
  bool catch_up(const grid& shape, std::span<const logged_write> entries) noexcept;

  /// The entry at `position` may now be owed to `replicas` too.
  void widen(std::size_t position, replica_mask replicas) noexcept {
    if (position >= leaf_of_.size()) return;
    for (id at = leaf_of_[position]; at != none; at = nodes_[at].parent) {
      nodes_[at].owed |= replicas;
    }
  }

  /// Calls `visit(position)` for each entry in `region` that is owed to any of `replicas`. It may
  /// change what that entry is owed to. The index must have caught up with some entries.
  template <class Visit>
  void search(const grid& shape, std::span<const logged_write> entries, const box& region,
              replica_mask replicas, const Visit& visit, std::uint32_t from = 0) noexcept {
    node& at = nodes_[from];
    if ((at.owed & replicas) == 0 || !at.bounds.overlaps(region)) return;
    replica_mask owed = 0;
    if (at.first_child != none) {
      for (const id child : {at.first_child, at.first_child + 1}) {
        search(shape, entries, region, replicas, visit, child);
        owed |= nodes_[child].owed;
      }
    }
    for (const id position : std::span(at.items).first(at.count)) {
      const logged_write& each = entries[position];
      if ((each.owed & replicas) != 0 && region.contains(shape.point_at(each.offset))) {
        visit(position);
      }
      owed |= each.owed;
    }
    at.owed = owed;
  }

 private:
  using id = std::uint32_t;
  static constexpr id none = ~id{0};

  struct node {
    id parent = none;
    id first_child = none;  ///< The second follows it. A leaf has none.
    id count = 0;
    bool has_bounds = false;
    replica_mask owed = 0;  ///< At least what its entries are owed to; a search makes it exact.
    box bounds;             ///< The smallest box around its entries.
    std::array<id, 16> items{};
  };

  /// Puts an entry below the node `at`, whose share of the storage is `cell`.
  void insert(const grid& shape, std::span<const logged_write> entries, id position, id at,
              box cell);

  std::vector<node> nodes_;  ///< The root first.
  std::vector<id> leaf_of_;  ///< By position in the log.
};

}  // namespace twin::detail
