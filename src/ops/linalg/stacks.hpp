#pragma once

#include <twin/detail/linalg_core.hpp>

namespace twin::detail::linalg {

/// Sets each matrix of `c` to the product of those of `a` and `b`, however large they are. The
/// three have one type and the same batch, of one dimension or more, and are not empty. `c` shares
/// no element with the others, and is a reshaped `is_blas_stack`. It may be left partly written.
void multiply_stacks(const op_call& how, const array_ref& c, const array_ref& a,
                     const array_ref& b);

}  // namespace twin::detail::linalg
