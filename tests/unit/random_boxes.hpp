#pragma once

#include <vector>

#include "region/grid.hpp"
#include "support/dice.hpp"

namespace twin::detail {

/// Seeded shapes and boxes.
class box_dice {
 public:
  explicit box_dice(unsigned seed) : dice_(seed) {}

  index below(index end) { return dice_.between(0, end - 1); }

  /// Of rank 1 to 3, with at most `most` elements.
  grid shape(index most) {
    std::vector<index> extents(static_cast<std::size_t>(1 + below(3)));
    for (std::size_t d = 1; d < extents.size(); ++d) {
      extents[d] = 1 + below(std::min<index>(most, 12));
      most /= extents[d];
    }
    extents[0] = most;
    return {extents, layout::row_major};
  }

  /// Never empty, and sometimes the whole.
  box box_in(const grid& shape) {
    box result = shape.whole();
    if (below(8) == 0) return result;
    for (int d = 0; d < result.rank; ++d) {
      const index extent = result.hi[d];
      result.lo[d] = below(extent);
      result.hi[d] = result.lo[d] + 1 + below(extent - result.lo[d]);
    }
    return result;
  }

 private:
  twin_test::dice dice_;
};

}  // namespace twin::detail
