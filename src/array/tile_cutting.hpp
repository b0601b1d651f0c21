#pragma once

// Choosing whether to tile, and tiles whose cost is not in proportion to their points: those with
// halos, with operands that all share, or of views whose parts are not boxes of their storage.

#include <functional>
#include <span>
#include <twin/error.hpp>
#include <vector>

#include "array/tiling.hpp"
#include "region/box.hpp"

namespace twin::detail {

/// Runs an operation by `in_tiles(terms)` if it should be tiled, and by `at_once()` if not, or if
/// that returns false. If `at_once` runs out of memory it must have changed nothing, as the
/// operation may then be streamed after all.
template <class InTiles, class AtOnce>
void run_tiled_or_not(std::span<const operand> operands, const place& at, overlap hidden,
                      const InTiles& in_tiles, const AtOnce& at_once) {
  tile_terms terms = tiling_for(operands, at, hidden);
  if (terms && in_tiles(terms)) return;
  try {
    at_once();
  } catch (const out_of_memory&) {
    terms = tiling_after_shortage(operands, at);
    if (!terms || !in_tiles(terms)) throw;
  }
}

/// The device memory that the tile of these points takes.
using tile_measure = std::function<index(const box& points)>;

/// The device memory that scopes on these slices take. It is their `footprint`, and the gaps of any
/// that cannot be packed in a window.
index memory_for(std::span<const operand> slices);
index memory_for(const array_ref& slice);

/// Every point of a shape, which must have a dimension.
box box_of(std::span<const index> extents) noexcept;

/// The view's axes by falling stride. A cut along the first keeps its runs longest.
std::vector<int> slowest_first(const geometry& view);

/// Halves `points` until each part takes at most `most_bytes`, and appends the parts to `tiles`,
/// lower halves first. It cuts the first of `axes` that wastes little, or else the one that wastes
/// least. A part that halving would hardly shrink stays too large.
void cut_to_fit(const box& points, std::span<const int> axes, index most_bytes,
                const tile_measure& bytes_of, std::vector<box>& tiles);

}  // namespace twin::detail
