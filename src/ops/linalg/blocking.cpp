#include "ops/linalg/blocking.hpp"

#include <algorithm>
#include <limits>

#include "base/sizes.hpp"

namespace twin::detail::linalg {

namespace {

/// About how many times as fast as the link a device's own memory is.
constexpr double memory_speed = 50;

/// The time that it takes to start a block, in bytes over the link.
constexpr index block_overhead = 2 * MiB;

/// The lengths that cut an extent in about 1, 2, 3, 4, 6, 8, 12... parts. Long ones are multiples
/// of the tiles of BLAS's own kernels.
std::vector<index> block_lengths(index extent) {
  constexpr index multiple = 128;
  std::vector<index> lengths{extent};
  for (index parts = 2; lengths.back() > 1; parts += parts % 3 == 0 ? parts / 3 : parts / 2) {
    const index even = divide_up(extent, parts);
    const index length = even > 4 * multiple ? round_up(even, multiple) : even;
    if (length < lengths.back()) lengths.push_back(length);
  }
  return lengths;
}

struct blocking {
  std::array<index, 3> lengths{1, 1, 1};
  bool rows_outermost = true;
  double time = std::numeric_limits<double>::infinity();
};

blocking estimated(const box& points, const std::array<index, 3>& lengths,
                   const std::array<block_cost, 3>& costs, index most_bytes) {
  std::array<double, 3> counts{};
  std::array<double, 3> shares{};  // The last block may be short.
  for (std::size_t d = 0; d < 3; ++d) {
    counts[d] = static_cast<double>(divide_up(points.hi[d], lengths[d]));
    shares[d] = static_cast<double>(points.hi[d]) / static_cast<double>(lengths[d]);
  }
  const auto [down, deep, across] = counts;
  const double a = costs[0].transfer * shares[row_axis] * shares[inner_axis];
  const double b = costs[1].transfer * shares[inner_axis] * shares[column_axis];
  const double c = costs[2].transfer * shares[row_axis] * shares[column_axis];

  // An input's block stays where it is if the next tile uses it too. Its successor then has only
  // one tile's work to hide behind, so it counts twice.
  const double by_rows = deep > 1 ? a * across + b * down : across > 1 ? 2 * a + b * down : a + b;
  const double by_columns = deep > 1 ? by_rows : down > 1 ? 2 * b + a * across : a + b;
  const double accumulating = 2 * c * (deep - 1) / memory_speed;
  // Nothing overlaps the first upload and the last download.
  const double ends = costs[0].transfer + costs[1].transfer + costs[2].transfer;
  const double starting =
      down * deep * across * static_cast<double>(std::min(block_overhead, most_bytes / 16));
  return {lengths, by_rows <= by_columns,
          std::min(by_rows, by_columns) + c + accumulating + ends + starting};
}

blocking best_blocking(const box& points, index most_bytes, const block_measure& cost_of) {
  const std::array choices{block_lengths(points.hi[0]), block_lengths(points.hi[1]),
                           block_lengths(points.hi[2])};
  std::array<std::vector<block_cost>, 3> tables;
  for (std::size_t operand = 0; operand < 3; ++operand) {
    for (const index rows : choices[unsigned_size(axes_of_operand[operand][0])]) {
      for (const index columns : choices[unsigned_size(axes_of_operand[operand][1])]) {
        tables[operand].push_back(cost_of(static_cast<int>(operand), rows, columns));
      }
    }
  }

  blocking best;
  const auto& [heights, depths, widths] = choices;
  for (std::size_t i = 0; i < heights.size(); ++i) {
    for (std::size_t k = 0; k < depths.size(); ++k) {
      for (std::size_t j = 0; j < widths.size(); ++j) {
        const std::array costs{tables[0][i * depths.size() + k], tables[1][k * widths.size() + j],
                               tables[2][i * widths.size() + j]};
        if (costs[0].memory + costs[1].memory + costs[2].memory > most_bytes) continue;
        const blocking next =
            estimated(points, {heights[i], depths[k], widths[j]}, costs, most_bytes);
        if (next.time < best.time) best = next;
      }
    }
  }
  return best;
}

}  // namespace

std::vector<box> product_blocks(const box& points, index most_bytes, const block_measure& cost_of) {
  const blocking plan = best_blocking(points, most_bytes, cost_of);
  std::vector<box> blocks;
  box next = points;
  const auto along = [&](int axis, const auto& body) {
    for (next.lo[axis] = 0; next.lo[axis] < points.hi[axis]; next.lo[axis] = next.hi[axis]) {
      next.hi[axis] = std::min(next.lo[axis] + plan.lengths[unsigned_size(axis)], points.hi[axis]);
      body();
    }
  };
  along(plan.rows_outermost ? row_axis : column_axis, [&] {
    along(plan.rows_outermost ? column_axis : row_axis,
          [&] { along(inner_axis, [&] { blocks.push_back(next); }); });
  });
  return blocks;
}

}  // namespace twin::detail::linalg
