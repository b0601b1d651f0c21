#include "ops/engine/iteration_plan.hpp"

#include <algorithm>
#include <cstdlib>

namespace twin::detail {

iteration_plan::iteration_plan(std::span<const index> shape, const axis_order& order,
                               const axis_set* reduced, std::span<const indices> operand_strides) {
  const auto operands = static_cast<int>(operand_strides.size());
  for (int i = 0; i < operands; ++i) strides.push_back({});

  bool last_is_reduced = false;
  for (const int d : order) {
    const index extent = shape[d];
    if (extent == 1) continue;
    const bool is_reduced = reduced != nullptr && reduced->test(d);
    bool continues_last = rank > 0 && is_reduced == last_is_reduced;
    for (int i = 0; i < operands && continues_last; ++i) {
      continues_last = step(i) == operand_strides[i][d] * extent;
    }
    if (is_reduced && !last_is_reduced) first_reduced = rank;
    if (!continues_last) extents[rank++] = 1;
    if (is_reduced) end_reduced = rank;
    extents[rank - 1] *= extent;
    for (int i = 0; i < operands; ++i) strides[i][rank - 1] = operand_strides[i][d];
    last_is_reduced = is_reduced;
  }

  if (reduced != nullptr && end_reduced == 0) {
    first_reduced = rank;
    end_reduced = rank + 1;
  }
  if (rank == 0 || rank < end_reduced) extents[rank++] = 1;
}

axis_order memory_order(const geometry& view) {
  const auto reach = [&](int d) {
    return static_cast<std::uint64_t>(std::abs(view.strides[d])) - 1;
  };
  axis_order order;
  for (int d = 0; d < view.rank; ++d) {
    if (view.extents[d] == 1) continue;
    int at = order.push_back(d);
    for (; at > 0 && reach(order[at - 1]) < reach(d); --at) std::swap(order[at - 1], order[at]);
  }
  return order;
}

axis_order logical_order(int rank, layout order) {
  axis_order result;
  for (int d = 0; d < rank; ++d) result.push_back(order == layout::row_major ? d : rank - 1 - d);
  return result;
}

}  // namespace twin::detail
