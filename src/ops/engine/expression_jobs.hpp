#pragma once

// Turns an expression and the scopes of its arrays into a job for a platform.

#include "ops/engine/expression.hpp"
#include "ops/engine/jobs.hpp"
#include "region/box.hpp"

namespace twin::detail {

using operand_list = fixed_list<operand, most_operands>;

inline const engine_kernel_set& engine_for(const op_call& call) {
  static constexpr engine_kernel_set on_cpu;
  return engine_kernels::find(call, on_cpu);
}

/// One for each of the expression's uses. Their handles count nothing, so it must outlive them.
operand_list operands_of(const expression& work);

/// The job over loops of these extents, which start at the first element of each scope. The last
/// use may have no scope, if the job will not touch it.
map_job job_of(const expression& work, std::span<const index> extents,
               std::span<const access> scopes, const axis_order& order, const axis_set* reduced);

/// The job for one box of the shape, whose scopes are on the slices that the box uses. Positions
/// are those of the whole shape. The loops of the `uncut` axes are those of the whole shape too,
/// and only their points within the box may be visited.
map_job job_of_part(const expression& work, const box& part, std::span<const access> scopes,
                    const axis_order& order, const axis_set* reduced, const axis_set& uncut = {});

/// Whether the program leaves room for what `job_of_part` and a `reduction_part` add to it.
bool has_room_for_parts(const expression& work) noexcept;

}  // namespace twin::detail
