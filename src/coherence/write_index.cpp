#include "coherence/write_index.hpp"

#include <new>
#include <utility>

namespace twin::detail {

bool write_index::catch_up(const grid& shape, std::span<const logged_write> entries) noexcept {
  try {
    if (nodes_.empty()) nodes_.emplace_back();
    while (leaf_of_.size() < entries.size()) {
      leaf_of_.push_back(none);
      insert(shape, entries, static_cast<id>(leaf_of_.size() - 1), 0, shape.whole());
    }
    return true;
  } catch (const std::bad_alloc&) {
    clear();
    return false;
  }
}

void write_index::insert(const grid& shape, std::span<const logged_write> entries, id position,
                         id at, box cell) {
  const box element = shape.box_at(entries[position].offset);
  for (;;) {
    node& here = nodes_[at];
    if (!std::exchange(here.has_bounds, true)) here.bounds = element;
    here.bounds.cover(element);
    here.owed |= entries[position].owed;
    if (here.first_child == none && here.count < here.items.size()) {
      here.items[here.count++] = position;
      leaf_of_[position] = at;
      return;
    }
    if (here.first_child == none) {
      const auto items = here.items;
      here.count = 0;
      here.first_child = static_cast<id>(nodes_.size());
      nodes_.resize(nodes_.size() + 2, node{.parent = at});
      for (const id item : items) insert(shape, entries, item, at, cell);
    }

    int longest = 0;
    for (int d = 1; d < cell.rank; ++d) {
      if (cell.extent(d) > cell.extent(longest)) longest = d;
    }
    const index middle = cell.lo[longest] + cell.extent(longest) / 2;
    const bool upper = element.lo[longest] >= middle;
    (upper ? cell.lo : cell.hi)[longest] = middle;
    at = nodes_[at].first_child + (upper ? 1 : 0);
  }
}

}  // namespace twin::detail
