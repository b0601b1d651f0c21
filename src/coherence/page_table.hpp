#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "region/grid.hpp"

namespace twin::detail {

/// The pages from `first` up to `end`.
struct page_span {
  index first = 0;
  index end = 0;

  [[nodiscard]] index size() const noexcept { return end - first; }
  [[nodiscard]] bool contains(index page) const noexcept { return first <= page && page < end; }
};

/// Which elements of a dense storage lie in which pages.
struct page_layout {
  const grid& shape;
  index element_size;
  index page_bytes;

  /// From the page of a box's first element to that of its last. The box must not be empty.
  [[nodiscard]] page_span span_of(const box& region) const noexcept;

  /// The bytes of the storage in those pages.
  [[nodiscard]] index bytes_for(const box& region) const noexcept;

  /// The elements that have a byte in the page, as disjoint boxes in order; and one box around
  /// them.
  [[nodiscard]] std::vector<box> boxes_of(index page) const;
  [[nodiscard]] box bounds_of(index page) const noexcept;

  /// Whether the box would leave so much of its pages unused that it is better packed.
  [[nodiscard]] bool is_thin(const box& region) const noexcept;
};

/// Whether each step of a view is one fixed step among the storage's own dimensions. Only then does
/// it have strides in a packed copy of its box.
bool is_lattice(const grid& shape, const geometry& view) noexcept;

/// Which pages of a replica have memory, in the order of their last use. It is pure.
class page_table {
 public:
  using stamp = std::uint64_t;
  using filter = std::function<bool(index page)>;

  page_table(index pages, stamp now);

  [[nodiscard]] stamp made_at() const noexcept { return made_at_; }
  [[nodiscard]] index mapped_count() const noexcept { return mapped_count_; }
  [[nodiscard]] bool is_mapped(index page) const noexcept { return at(page).newer != absent; }
  [[nodiscard]] bool is_leaving(index page) const noexcept { return page == leaving_; }

  /// Whether all of them are mapped, and will stay so.
  [[nodiscard]] bool has_all(page_span pages) const noexcept;

  /// It outlasts the page's memory, and is 0 for a page that was never used.
  [[nodiscard]] stamp last_used(index page) const noexcept { return at(page).last_used; }

  void mapped(index page, stamp now) noexcept;
  void unmapped(index page) noexcept;

  /// One page at a time is being evicted.
  void set_leaving(std::optional<index> page) noexcept { leaving_ = page; }

  /// Makes those that are mapped the newest.
  void used(page_span pages, stamp now) noexcept;

  /// The least recently used page that passes `can_go`.
  [[nodiscard]] std::optional<index> oldest(const filter& can_go) const;

  /// The most recently used one, but for those that the last few uses may still be working on,
  /// which count as `most_skipped` at most.
  [[nodiscard]] std::optional<index> newest_at_rest(index most_skipped, const filter& can_go) const;

 private:
  static constexpr index absent = -1;

  /// The mapped pages are a ring, through one more entry that stands for both ends.
  struct entry {
    stamp last_used = 0;
    index older = absent;
    index newer = absent;
  };

  [[nodiscard]] index ends() const noexcept { return std::ssize(entries_) - 1; }
  [[nodiscard]] const entry& at(index page) const noexcept { return entries_.begin()[page]; }
  entry& at(index page) noexcept { return entries_.begin()[page]; }

  std::vector<entry> entries_;
  stamp made_at_;
  index mapped_count_ = 0;
  index pages_of_last_use_ = 0;
  std::optional<index> leaving_;
};

}  // namespace twin::detail
