#pragma once

// Scaling by powers of two, which keeps a solve away from overflow and underflow and rounds
// nothing. The CPU's kernels and CUDA's share this arithmetic. Exponents are those of `ilogb`.

#include <algorithm>
#include <climits>
#include <cmath>

#include "ops/linalg/matrix_view.hpp"
#include "ops/linalg/numbers.hpp"

namespace twin::detail::linalg {

/// What was done to one row or column: it was multiplied by 2 to the power `exponent`.
struct scale_factor {
  int exponent = 0;
  int is_finite = 1;  ///< 0 if it holds an infinity or a NaN.
};

/// From `lowest` to `highest`, both included.
struct exponent_range {
  int lowest = INT_MAX;
  int highest = INT_MIN;

  TWIN_KERNEL void include(int exponent) noexcept {
    lowest = std::min(lowest, exponent);
    highest = std::max(highest, exponent);
  }
};

/// The magnitude of a real number, or of the larger part of a complex one. NaN if a part is.
TWIN_KERNEL inline double larger_part(double x) noexcept { return fabs(x); }
template <class Real>
TWIN_KERNEL double larger_part(complex_of<Real> x) noexcept {
  const double re = larger_part(x.re);
  const double im = larger_part(x.im);
  return re > im || std::isnan(re) ? re : im;
}

TWIN_KERNEL inline float times_power_of_two(float x, int n) noexcept { return ldexpf(x, n); }
TWIN_KERNEL inline double times_power_of_two(double x, int n) noexcept { return ldexp(x, n); }
template <class Real>
TWIN_KERNEL complex_of<Real> times_power_of_two(complex_of<Real> x, int n) noexcept {
  return {times_power_of_two(x.re, n), times_power_of_two(x.im, n)};
}

template <class T>
TWIN_KERNEL bool has_exponent_in(exponent_range range, T x) noexcept {
  const double size = larger_part(x);
  if (size == 0 || !std::isfinite(size)) return false;
  const int exponent = ilogb(size);
  return exponent >= range.lowest && exponent <= range.highest;
}

/// A floating matrix to scale in place, with a factor for each column and perhaps for each row.
struct scaling {
  element_type type;
  matrix_view x;
  const scale_factor* rows;  ///< Null if the rows are not scaled.
  scale_factor* columns;

  [[nodiscard]] TWIN_KERNEL int row_exponent(index i) const noexcept {
    return rows == nullptr ? 0 : rows[i].exponent;
  }

  /// Adds the exponents that some rows of column `j` have once the rows are scaled to `found`.
  /// Returns whether those elements are all finite.
  template <class T>
  TWIN_KERNEL bool measure(index j, index first, index step, exponent_range& found) const noexcept {
    bool all_finite = true;
    for (index i = first; i < x.rows; i += step) {
      const double size = larger_part(x.at<T>(i, j));
      if (!std::isfinite(size)) {
        all_finite = false;
      } else if (size != 0) {
        found.include(ilogb(size) + row_exponent(i));
      }
    }
    return all_finite;
  }

  /// Multiplies some rows of column `j` by their own factors, and by 2 to the power `exponent`.
  template <class T>
  TWIN_KERNEL void multiply(index j, index first, index step, int exponent) const noexcept {
    if (rows == nullptr && exponent == 0) return;
    for (index i = first; i < x.rows; i += step) {
      x.at<T>(i, j) = times_power_of_two(x.at<T>(i, j), row_exponent(i) + exponent);
    }
  }
};

/// How to choose a column's factor: the one nearest to 1 that puts its largest element in
/// `largest`, except that no element is scaled down to an exponent below `floor`.
struct scaling_goal {
  exponent_range largest;
  int floor;

  [[nodiscard]] TWIN_KERNEL int exponent_for(exponent_range found) const noexcept {
    if (found.lowest > found.highest) return 0;
    if (found.highest < largest.lowest) return largest.lowest - found.highest;
    if (found.highest <= largest.highest || found.lowest <= floor) return 0;
    const int wanted = largest.highest - found.highest;
    const int allowed = floor - found.lowest;
    return wanted > allowed ? wanted : allowed;
  }
};

}  // namespace twin::detail::linalg
