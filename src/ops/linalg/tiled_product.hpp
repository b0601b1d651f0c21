#pragma once

// Multiplying in tiles: operands that the device cannot hold, or that are still on their way to it.

#include <twin/detail/linalg_core.hpp>

#include "array/tiling.hpp"

namespace twin::detail::linalg {

/// Enqueues the product of the slices of `a` and `b` into that of `c`. With `adds`, that holds the
/// sum of the earlier terms already.
using tile_product = std::function<void(std::span<const operand> slices, bool adds)>;

/// Runs `c = a b` by calls to `multiply`. The operands are `a`, `b` and `c`, of rank 2 at most.
/// Their shapes must agree and not be empty, and `c` must share no element with the others. Returns
/// false, having done nothing, if they fit and tiles would gain nothing.
bool multiply_in_tiles(const tile_terms& terms, std::span<const operand, 3> operands,
                       const op_call& how, const tile_product& multiply);

}  // namespace twin::detail::linalg
