#pragma once

// The CPU kernels that need no BLAS. They run at once, on the library's threads, and each does what
// the member of `kernel_set` with its name does.

#include "ops/linalg/kernels.hpp"

namespace twin::detail::linalg::cpu {

/// The order of the sum depends on the length alone, not on the number of threads.
void inner_product(const product& work, bool conjugate);

void apply(const update& work);
void column_sums(element_type type, const matrix_view& a, double* sums);
void check_pivots(const lu_view& lu, exponent_range allowed, int* status);
void scale_columns(const scaling& work, const scaling_goal& goal);
void unscale_columns(const scaling& work);

/// `matrix_product` for int32 and int64.
void integer_product(const product& work);

}  // namespace twin::detail::linalg::cpu
