#pragma once

#include <twin/detail/reduction_core.hpp>

#include "ops/engine/expression.hpp"

namespace twin::detail {

/// The `sum`, `min`, `max` or `argmax` of an expression's int64 or boolean `value` over its whole
/// shape. The caller must have an `operand_reservation`. Waits for the result.
index reduced_to_host(const op_call& call, reduction which, term value);

}  // namespace twin::detail
