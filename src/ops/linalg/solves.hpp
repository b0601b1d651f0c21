#pragma once

#include <twin/detail/linalg_core.hpp>

#include "ops/linalg/kernels.hpp"

namespace twin::detail::linalg {

/// Solves `A out = b`, or the same with the conjugate transpose of A, for shapes that have been
/// checked. A null `b` is the identity. Does not wait for the device.
void substitute(const array_ref& out, const factorisation& lu, const array_ref& b, system_form form,
                const op_call& how);

}  // namespace twin::detail::linalg
