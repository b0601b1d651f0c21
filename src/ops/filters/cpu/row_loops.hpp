#pragma once

// The CPU's inner loops, over dense rows of floats or doubles. Those that compute work in whole
// `lanes`, so they read and write up to that many elements past the count.

#include <span>

#include "ops/filters/filter_kernels.hpp"

namespace twin::detail::filters {

/// One element of a window: how far it is from the first in a tile, and its weight.
template <class Real>
struct tap {
  index offset;
  Real weight;
  bool starts_subtotal = false;
};

template <class Real>
struct row_loops {
  /// Converts `count` elements of an array, `stride` apart from that at `offset`.
  using load = void (*)(Real* row, const std::byte* data, index offset, index stride, index count);
  using store = void (*)(const Real* row, std::byte* data, index offset, index stride, index count,
                         bool truncates);

  /// Combines the taps around each of `count` elements.
  using window = void (*)(Real* out, const Real* in, index count, std::span<const tap<Real>> taps);

  /// Combines `size` elements that are `step` apart, from each of `count`. It overwrites `in`.
  using box = void (*)(Real* out, Real* in, index count, int size, index step, Real divisor);

  static load load_of(number_type type);
  static store store_of(number_type type);
  static window window_of(combination how);

  /// A weighted sum that heeds `starts_subtotal`.
  static window sum_of_subtotals();

  static box box_of(combination how);
};

extern template struct row_loops<float>;
extern template struct row_loops<double>;

}  // namespace twin::detail::filters
