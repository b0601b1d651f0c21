#pragma once

// roll and pad as copies of blocks. Copies stream, where one pass that gathers needs all of its
// input on the device.

#include <twin/detail/shape_core.hpp>

#include "ops/common/op_call.hpp"

namespace twin::detail {

/// Whether `a` is too large to stay on the call's device while `out` is gathered from it.
bool needs_block_copies(const op_call& call, const array_ref& out, const array_ref& a);

/// Each shift is less than its extent, and not negative.
void roll_by_copies(const op_call& call, const array_ref& out, const array_ref& a,
                    const indices& shifts);

void pad_by_copies(const op_call& call, const array_ref& out, const array_ref& a,
                   std::span<const index> before, pad_mode mode, const argument& value);

}  // namespace twin::detail
