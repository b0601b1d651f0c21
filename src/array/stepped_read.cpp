#include "array/stepped_read.hpp"

#include <array>
#include <cstdlib>
#include <deque>

#include "base/sizes.hpp"
#include "coherence/storage.hpp"

namespace twin::detail {

namespace {

/// A part costs a transfer's latency, which is worth about this many bytes. The first few cuts are
/// made whatever they save, so that simple cases are exact.
constexpr index bytes_worth_a_cut = 256 * KiB;
constexpr int free_cuts = 64;

/// The dimension that spans most of the storage, or -1 for a single element.
int widest_dimension(const geometry& elements) noexcept {
  int widest = -1;
  index most = 0;
  for (int d = 0; d < elements.rank; ++d) {
    const index span = std::abs(elements.strides[d]) * (elements.extents[d] - 1);
    if (span > most) {
      widest = d;
      most = span;
    }
  }
  return widest;
}

array_ref part_of(const array_ref& view, int d, range some) {
  std::vector<selector> selectors(unsigned_size(view->elements.rank), twin::all);
  selectors[unsigned_size(d)] = some;
  return slice(view, selectors);
}

}  // namespace

bool read_in_place(const array_ref& view, device_state* target, const part_reader& read) {
  storage& owner = *view_of(*view).owner;
  if (view_of(*view).fills_cover || owner.is_being_written(view_of(*view))) return false;

  std::deque<std::pair<array_ref, indices>> parts{{view, indices{}}};
  for (int cuts = 0; !parts.empty(); parts.pop_front()) {
    auto& [part, first] = parts.front();
    const storage::read_plan plan = owner.cheapest_read(view_of(*part), target);
    const int d = widest_dimension(part->elements);
    if (d < 0 || plan.extra_bytes <= (cuts < free_cuts ? 0 : bytes_worth_a_cut)) {
      read(part, first, plan.source);
      continue;
    }
    ++cuts;
    const index extent = part->elements.extents[d];
    parts.emplace_back(part_of(part, d, {0, extent / 2}), first);
    first[d] += extent / 2;
    parts.emplace_back(part_of(part, d, {extent / 2, extent}), first);
  }
  return true;
}

}  // namespace twin::detail
