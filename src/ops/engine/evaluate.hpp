#pragma once

// Runs expressions. Each call opens the arrays at its place and enqueues one job there, or one for
// each tile if `tiling_for` says so. An input that a job could overwrite before it is read is
// copied first. The caller must have an `operand_reservation`. They throw as `run_operation` and
// `run_tiles` do.

#include "ops/engine/expression.hpp"
#include "ops/engine/reducer_kind.hpp"
#include "ops/engine/reduction_plan.hpp"

namespace twin::detail {

/// False if the place has only the kernels that were built with the library.
bool can_run_any_program(const op_call& call);

/// Has the effects of the expression at every point of its shape.
void evaluate(const op_call& call, expression& work);

struct reduction_step {
  reducer_kind reducer;
  const reduction_plan& plan;  ///< For the expression's shape.
  double correction = 0;
};

/// Stores the reduction of `value` in `out`, which has the kept dimensions, and perhaps the reduced
/// ones with extent 1. The reducer must take the value's type.
void evaluate_reduction(const op_call& call, term value, const reduction_step& step,
                        const array_ref& out);

/// Stores the reduction so far along the plan's one axis in `out`, which has the expression's
/// shape.
void evaluate_scan(const op_call& call, term value, const reduction_step& step,
                   const array_ref& out);

}  // namespace twin::detail
