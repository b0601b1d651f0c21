#include "coherence/page_table.hpp"

#include <algorithm>

#include "base/sizes.hpp"

namespace twin::detail {

namespace {

/// A tile is uploaded, queued, computed and downloaded while its successors take those steps.
constexpr index uses_in_flight = 4;

/// The flat offsets of the elements that have a byte in a page.
std::pair<index, index> elements_of(const page_layout& layout, index page) noexcept {
  const index end = divide_up((page + 1) * layout.page_bytes, layout.element_size);
  return {page * layout.page_bytes / layout.element_size, std::min(end, layout.shape.size())};
}

}  // namespace

page_span page_layout::span_of(const box& region) const noexcept {
  return {shape.offset_of(region.lo) * element_size / page_bytes,
          divide_up((shape.offset_of(region.last()) + 1) * element_size, page_bytes)};
}

index page_layout::bytes_for(const box& region) const noexcept {
  const page_span pages = span_of(region);
  return std::min(pages.end * page_bytes, shape.size() * element_size) - pages.first * page_bytes;
}

std::vector<box> page_layout::boxes_of(index page) const {
  std::vector<box> boxes;
  for (auto [next, end] = elements_of(*this, page); next < end; next += boxes.back().volume()) {
    // The slowest dimension along which whole steps can be taken from here.
    int d = 0;
    while (next % shape.strides()[d] != 0 || next + shape.strides()[d] > end) ++d;
    box part = shape.box_at(next);
    part.hi[d] = std::min(part.lo[d] + (end - next) / shape.strides()[d], shape.whole().hi[d]);
    for (int inner = d + 1; inner < part.rank; ++inner) part.hi[inner] = shape.whole().hi[inner];
    boxes.push_back(part);
  }
  return boxes;
}

box page_layout::bounds_of(index page) const noexcept {
  const auto [first, end] = elements_of(*this, page);
  box bounds = shape.box_at(first);
  bounds.cover(shape.box_at(end - 1));
  for (int d = 1; d < bounds.rank; ++d) {
    if (first / shape.strides()[d - 1] == (end - 1) / shape.strides()[d - 1]) continue;
    bounds.lo[d] = 0;
    bounds.hi[d] = shape.whole().hi[d];
  }
  return bounds;
}

bool page_layout::is_thin(const box& region) const noexcept {
  const index spanned = shape.offset_of(region.last()) - shape.offset_of(region.lo) + 1;
  return (spanned - region.volume()) * element_size >
         region.volume() * element_size / 4 + page_bytes;
}

bool is_lattice(const grid& shape, const geometry& view) noexcept {
  const indices first = shape.point_at(view.offset);
  box reached = point_box(shape.rank(), first);
  for (int v = 0; v < view.rank; ++v) {
    if (view.extents[v] < 2) continue;
    const indices second = shape.point_at(view.offset + view.strides[v]);
    for (int d = 0; d < shape.rank(); ++d) {
      const index travel = (second[d] - first[d]) * (view.extents[v] - 1);
      (travel < 0 ? reached.lo[d] : reached.hi[d]) += travel;
    }
  }
  return shape.whole().contains(reached);
}

page_table::page_table(index pages, stamp now) : entries_(unsigned_size(pages + 1)), made_at_(now) {
  at(ends()) = {0, ends(), ends()};
}

bool page_table::has_all(page_span pages) const noexcept {
  if (leaving_ && pages.contains(*leaving_)) return false;
  for (index page = pages.first; page < pages.end; ++page) {
    if (!is_mapped(page)) return false;
  }
  return true;
}

void page_table::mapped(index page, stamp now) noexcept {
  at(page) = {now, at(ends()).older, ends()};
  at(at(page).older).newer = page;
  at(ends()).older = page;
  ++mapped_count_;
}

void page_table::unmapped(index page) noexcept {
  entry& gone = at(page);
  at(gone.older).newer = gone.newer;
  at(gone.newer).older = gone.older;
  gone.older = gone.newer = absent;
  --mapped_count_;
}

void page_table::used(page_span pages, stamp now) noexcept {
  pages_of_last_use_ = pages.size();
  for (index page = pages.first; page < pages.end; ++page) {
    if (!is_mapped(page)) continue;
    unmapped(page);
    mapped(page, now);
  }
}

std::optional<index> page_table::oldest(const filter& can_go) const {
  for (index page = at(ends()).newer; page != ends(); page = at(page).newer) {
    if (can_go(page)) return page;
  }
  return std::nullopt;
}

std::optional<index> page_table::newest_at_rest(index most_skipped, const filter& can_go) const {
  index to_skip = std::min(uses_in_flight * pages_of_last_use_, most_skipped);
  for (index page = at(ends()).older; page != ends(); page = at(page).older) {
    if (to_skip-- <= 0 && can_go(page)) return page;
  }
  return std::nullopt;
}

}  // namespace twin::detail
