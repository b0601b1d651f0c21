#pragma once

#include <twin/detail/linalg_core.hpp>

#include "ops/common/op_call.hpp"

namespace twin::detail::linalg {

// Each throws shape_error. The typed API rules out wrong types as it compiles; bindings
// that call the untyped core may still bring them.

void require_number(const array_ref& array, const op_call& how);
void require_floating(const array_ref& array, const op_call& how);
void require_same_type(const array_ref& a, const array_ref& b, const op_call& how);

}  // namespace twin::detail::linalg
