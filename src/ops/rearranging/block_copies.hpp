#pragma once

// roll and pad as copies of blocks. Copies stream, where one pass that gathers needs all of its
// input on the device. On the CPU they are also quicker than a pass that computes each offset.

#include <twin/detail/shape_core.hpp>

#include "ops/common/op_call.hpp"

namespace twin::detail {

/// Whether `a` is too large to stay on the call's device while `out` is gathered from it, or the
/// call is on the CPU and its blocks are few and large.
bool suits_block_copies(const op_call& call, const array_ref& out, const array_ref& a);

/// Each shift is less than its extent, and not negative.
void roll_by_copies(const op_call& call, const array_ref& out, const array_ref& a,
                    const indices& shifts);

void pad_by_copies(const op_call& call, const array_ref& out, const array_ref& a,
                   std::span<const index> before, pad_mode mode, const argument& value);

}  // namespace twin::detail
