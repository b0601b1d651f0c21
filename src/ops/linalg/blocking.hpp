#pragma once

// The sizes of the blocks in which a product goes through a device that cannot hold it. Pure.

#include <array>
#include <functional>
#include <twin/shape.hpp>
#include <vector>

#include "region/box.hpp"

namespace twin::detail::linalg {

/// The axes of the points of `c = a b`, each of which is one multiplication.
enum product_axis : std::uint8_t { row_axis, inner_axis, column_axis };

/// Those of `a`, `b` and `c`.
inline constexpr std::array<std::array<int, 2>, 3> axes_of_operand{
    {{row_axis, inner_axis}, {inner_axis, column_axis}, {row_axis, column_axis}}};

struct block_cost {
  index memory;     ///< The bytes that it takes on the device.
  double transfer;  ///< The time to move it, in bytes at the link's full speed.
};

/// The cost of a block of operand 0, 1 or 2 that has these extents.
using block_measure = std::function<block_cost(int operand, index rows, index columns)>;

/// Cuts the points of a product into the blocks that take least time to move, of those whose three
/// operands take at most `most_bytes`. They come in order: a block of the result stays on the
/// device while the inner axis passes, so a square one of n x n does n operations for each element
/// that goes up. An operand that fits whole goes up once.
std::vector<box> product_blocks(const box& points, index most_bytes, const block_measure& cost_of);

}  // namespace twin::detail::linalg
