#pragma once

#include "ops/engine/iteration_plan.hpp"

namespace twin::detail {

/// The order of a reduction. It depends on the shape and layout of the input alone, and every
/// device follows it, so that sums have the same bits everywhere. Its numbers suit a GPU, where
/// each lane of each chunk of each result is a thread.
///
/// The elements of one result are cut into chunks. Element i of a chunk is added to lane
/// `i % lanes`; then the upper half of the lanes is merged into the lower until one is left. The
/// states of the chunks, if there are several, are merged likewise in `merge_lanes`.
struct reduction_plan {
  /// The threads of a block, which bounds `lanes * group`.
  static constexpr index most_lanes = 256;

  /// For the `reduced` dimensions of a view. With `in_logical_order`, their elements are counted in
  /// row-major order, as positions are; otherwise as they lie in memory.
  reduction_plan(const geometry& input, const axis_set& reduced, bool in_logical_order);

  /// For a box of the shape. If it has all the reduced elements, they are added in the same order.
  [[nodiscard]] reduction_plan for_extents(const indices& extents) const noexcept;

  /// The loops: the kept dimensions that lie outside all reduced ones, the reduced ones, and the
  /// kept ones that lie inside.
  axis_order order;
  axis_set axes;

  index results = 1;
  index count = 1;  ///< The elements of each result.
  index inner = 1;  ///< The results of the inner loops.

  // Powers of two. `group` neighbouring results have their threads side by side, lane by lane.
  index group = 1;
  index lanes = 1;
  index merge_lanes = 1;

  index chunk_length = 1;  ///< A multiple of `lanes`.
  index chunks = 1;

 private:
  void plan_one_result();
  void plan_many_results(index run);
};

}  // namespace twin::detail
