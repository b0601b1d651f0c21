#pragma once

// Products of arrays of any rank, in every numeric type, which promote. None conjugates. Integers
// wrap around, and booleans give the `or` of `and`s. Half and bfloat16 are added as floats, on the
// tensor cores of a GPU. linalg.hpp has BLAS's own forms for vectors and matrices.
//
// Everything here is enqueued at its place and does not wait for the device. It throws shape_error
// if extents do not match, device_error if a library that it needs is absent, and what opening a
// scope throws; then no array has changed. But operands that the device cannot hold go in tiles,
// and then a call waits, and may fail after some are written.

#include <algorithm>
#include <twin/array.hpp>
#include <twin/axis.hpp>
#include <twin/detail/linalg_core.hpp>

namespace twin {

namespace detail {

template <class A, class B>
using product_of = number_for<promoted(number_type_of<A>, number_type_of<B>), A, B>;

template <int RankA, int RankB>
inline constexpr int matmul_rank =
    std::max({RankA, RankB, 2}) - (RankA == 1 ? 1 : 0) - (RankB == 1 ? 1 : 0);

}  // namespace detail

/// NumPy's `a @ b`: the products of the matrices in the last two axes, while the other axes
/// broadcast. A vector is a row on the left, and a column on the right.
template <detail::numeric A, int RankA, detail::numeric B, int RankB>
  requires(RankA > 0 && RankB > 0)
[[nodiscard]] auto matmul(const array<A, RankA>& a, const array<B, RankB>& b,
                          const place& at = current_place(), source_line where = source_line()) {
  return array<detail::product_of<A, B>, detail::matmul_rank<RankA, RankB>>(detail::linalg::matmul(
      detail::numbers_of(a), detail::numbers_of(b), {"twin::matmul", at, where}));
}

/// `matmul`, written to `out`, which may be or overlap an operand.
template <detail::numeric A, int RankA, detail::numeric B, int RankB>
  requires(RankA > 0 && RankB > 0)
void matmul_into(const array<detail::product_of<A, B>, detail::matmul_rank<RankA, RankB>>& out,
                 const array<A, RankA>& a, const array<B, RankB>& b,
                 const place& at = current_place(), source_line where = source_line()) {
  detail::linalg::matmul_into(detail::numbers_of(out), detail::numbers_of(a), detail::numbers_of(b),
                              {"twin::matmul", at, where});
}

/// The matrix of `x[i] * y[j]`.
template <detail::numeric X, detail::numeric Y>
[[nodiscard]] auto outer(const vector<X>& x, const vector<Y>& y, const place& at = current_place(),
                         source_line where = source_line()) {
  return matrix<detail::product_of<X, Y>>(detail::linalg::outer(
      detail::numbers_of(x), detail::numbers_of(y), {"twin::outer", at, where}));
}

/// Sums the products over pairs of axes. The result has the other axes of `a`, then those of `b`.
template <detail::numeric A, int RankA, detail::numeric B, int RankB, int Count>
  requires(Count <= RankA && Count <= RankB)
[[nodiscard]] auto tensordot(const array<A, RankA>& a, const array<B, RankB>& b,
                             const axis<Count>& axes_of_a, const axis<Count>& axes_of_b,
                             const place& at = current_place(), source_line where = source_line()) {
  return array<detail::product_of<A, B>, RankA + RankB - 2 * Count>(
      detail::linalg::tensordot(detail::numbers_of(a), detail::numbers_of(b), axes_of_a.numbers(),
                                axes_of_b.numbers(), {"twin::tensordot", at, where}));
}

}  // namespace twin
