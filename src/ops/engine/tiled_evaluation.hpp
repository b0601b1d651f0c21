#pragma once

// Runs an expression in tiles. Its inputs must have been separated from its outputs. Each gives
// false, having changed no value, if the expression cannot be cut so.

#include "array/tiling.hpp"
#include "ops/engine/evaluate.hpp"

namespace twin::detail {

bool map_in_tiles(const op_call& call, expression& work, const axis_order& order,
                  const tile_terms& terms);

/// It follows the plan, so the bits are those of one job.
bool reduce_in_tiles(const op_call& call, expression& work, const reduction_step& step,
                     const tile_terms& terms);

/// Sums and products of floats may round otherwise than in one job. It may use tiles although the
/// terms ask for none.
bool scan_in_tiles(const op_call& call, expression& work, const reduction_step& step,
                   tile_terms terms);

/// A dense copy in the host's memory, for an array that is too large for the device.
array_ref packed_on_host(const op_call& call, const array_ref& input, layout order);

}  // namespace twin::detail
