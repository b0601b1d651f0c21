#pragma once

#include "ops/factorisations/jobs.hpp"

namespace twin::detail::linalg::gpu {

void run_small(workspace& space, const small_job& job, index count, index width);

/// Copies the lower triangle of a square matrix, and sets the rest of `to` to zero. The two may be
/// the same memory, in the same layout or in opposite ones.
void copy_lower_triangle(workspace& space, const matrix_view& from, const matrix_view& to);

}  // namespace twin::detail::linalg::gpu
