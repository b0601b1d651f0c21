#pragma once

#include <bitset>
#include <span>
#include <twin/detail/geometry.hpp>

#include "ops/engine/program.hpp"

namespace twin::detail {

/// Some dimensions of an operation's shape.
using axis_set = std::bitset<max_rank>;

/// The dimensions of an operation's shape in the order that they are visited, outermost first.
/// Those of extent 1 may be left out.
using axis_order = fixed_list<int, max_rank>;

/// Nested loops, outermost first, that visit any number of operands in step. An operand that is
/// broadcast has stride 0. Neighbouring dimensions are one loop wherever every operand allows it.
struct iteration_plan {
  /// A loop of extent 1 stands in if there are none, or no reduced ones.
  static constexpr int most_loops = max_rank + 1;
  using loop_values = std::array<index, most_loops>;

  /// `strides` has an entry for each operand, by the dimensions of `shape`. The `reduced` ones must
  /// be neighbours in `order`.
  iteration_plan(std::span<const index> shape, const axis_order& order, const axis_set* reduced,
                 std::span<const indices> operand_strides);

  /// The number of points of the loops from `first` up to `end`.
  [[nodiscard]] index size(int first, int end) const noexcept {
    index product = 1;
    for (int d = first; d < end; ++d) product *= extents[d];
    return product;
  }
  [[nodiscard]] index size() const noexcept { return size(0, rank); }

  [[nodiscard]] index row_length() const noexcept { return extents[rank - 1]; }
  [[nodiscard]] index step(int operand) const noexcept { return strides[operand][rank - 1]; }

  int rank = 0;

  /// The reduced loops. If there is no reduction, there are none.
  int first_reduced = 0;
  int end_reduced = 0;

  loop_values extents{};
  fixed_list<loop_values, most_operands> strides;  ///< In elements.
};

/// The dimensions of a view that are longer than 1, by falling stride. Broadcast ones come first.
axis_order memory_order(const geometry& view);

/// All the dimensions of a shape of this rank, in logical row-major or column-major order.
axis_order logical_order(int rank, layout order);

}  // namespace twin::detail
