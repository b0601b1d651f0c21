#pragma once

#include <algorithm>
#include <twin/attributes.hpp>

#include "ops/engine/iteration_plan.hpp"

namespace twin::detail::cuda {

/// The loops of an `iteration_plan` for up to three operands, as a precompiled kernel takes them.
struct walk {
  static constexpr int most_views = 3;

  /// A view that is given no operand stays on one element.
  explicit walk(const iteration_plan& plan) noexcept : rank(plan.rank) {
    std::copy_n(plan.extents.begin(), rank, extents);
  }

  void follow(int view, const iteration_plan& plan, int operand) noexcept {
    std::copy_n(plan.strides[operand].begin(), rank, strides[view]);
  }

  [[nodiscard]] TWIN_KERNEL index row_length() const noexcept { return extents[rank - 1]; }
  [[nodiscard]] TWIN_KERNEL index step(int view) const noexcept { return strides[view][rank - 1]; }

  /// The offset in `view` of the element that is visited `i`th.
  [[nodiscard]] TWIN_KERNEL index offset(int view, index i) const noexcept {
    index total = 0;
    for (int d = rank - 1; d > 0; --d) {
      const index outer = i / extents[d];
      total += (i - outer * extents[d]) * strides[view][d];
      i = outer;
    }
    return total + i * strides[view][0];
  }

  int rank;
  index extents[max_rank] = {};
  index strides[most_views][max_rank] = {};  ///< In elements.
};

}  // namespace twin::detail::cuda
