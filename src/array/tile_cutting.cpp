#include "array/tile_cutting.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>

#include "base/sizes.hpp"
#include "coherence/storage.hpp"

namespace twin::detail {

namespace {

struct box_halves {
  box lower;
  box upper;
  index bytes = 0;  ///< Of the two together.
};

std::optional<box_halves> best_halves(const box& points, std::span<const int> axes, index bytes,
                                      const tile_measure& bytes_of) {
  const index little = bytes / 8;
  std::optional<box_halves> best;
  for (const int axis : axes) {
    if (points.extent(axis) < 2) continue;
    box_halves cut{points, points};
    cut.lower.hi[axis] = cut.upper.lo[axis] = points.lo[axis] + points.extent(axis) / 2;
    const index lower = bytes_of(cut.lower);
    const index upper = bytes_of(cut.upper);
    if (std::min(lower, upper) > bytes - little / 2) continue;
    cut.bytes = lower + upper;
    if (cut.bytes <= bytes + little) return cut;
    if (!best || cut.bytes < best->bytes) best = cut;
  }
  return best;
}

}  // namespace

index memory_for(std::span<const operand> slices) {
  index bytes = footprint(slices);
  for (const operand& each : slices) {
    const storage_view& view = view_of(*each.array);
    if (view.elements.size() == 0 || view.owner->may_pack(view)) continue;
    const storage_view& all = view.owner->whole();
    const grid shape(all.elements.dimensions(), all.layout);
    const index spanned = shape.offset_of(view.cover.last()) - shape.offset_of(view.cover.lo) + 1;
    bytes += (spanned - view.cover.volume()) * view.type.size;
  }
  return bytes;
}

index memory_for(const array_ref& slice) { return memory_for(std::array{operand{slice}}); }

box box_of(std::span<const index> extents) noexcept {
  box all{static_cast<int>(extents.size())};
  std::ranges::copy(extents, all.hi.begin());
  return all;
}

std::vector<int> slowest_first(const geometry& view) {
  std::vector<int> axes(unsigned_size(view.rank));
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, {}, [&](int d) { return -std::abs(view.strides[d]); });
  return axes;
}

void cut_to_fit(const box& points, std::span<const int> axes, index most_bytes,
                const tile_measure& bytes_of, std::vector<box>& tiles) {
  const index bytes = bytes_of(points);
  const auto cut = bytes > most_bytes ? best_halves(points, axes, bytes, bytes_of) : std::nullopt;
  if (!cut) {
    tiles.push_back(points);
    return;
  }
  cut_to_fit(cut->lower, axes, most_bytes, bytes_of, tiles);
  cut_to_fit(cut->upper, axes, most_bytes, bytes_of, tiles);
}

}  // namespace twin::detail
