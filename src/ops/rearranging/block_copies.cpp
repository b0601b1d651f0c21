#include "ops/rearranging/block_copies.hpp"

#include <algorithm>
#include <twin/detail/elementwise_core.hpp>

#include "array/tile_cutting.hpp"
#include "array/tile_terms.hpp"
#include "base/sizes.hpp"
#include "memory/budget.hpp"

namespace twin::detail {

namespace {

void roll_from(int d, const op_call& call, const array_ref& out, const array_ref& a,
               const indices& shifts) {
  while (d < a->elements.rank && shifts[d] == 0) ++d;
  if (d == a->elements.rank) {
    copy(call, a, out);
    return;
  }
  const index extent = a->elements.extents[d];
  const index rest = extent - shifts[d];
  roll_from(d + 1, call, slice_along(out, d, range(shifts[d], extent)),
            slice_along(a, d, range(0, rest)), shifts);
  roll_from(d + 1, call, slice_along(out, d, range(0, shifts[d])),
            slice_along(a, d, range(rest, extent)), shifts);
}

/// Fills what follows the first `extent` indices of one dimension.
void extend(const op_call& call, const array_ref& line, int d, index extent, pad_mode mode,
            const argument& value) {
  const index total = line->elements.extents[d];
  if (total == extent) return;
  if (mode == pad_mode::constant || mode == pad_mode::edge || extent == 1) {
    const array_ref edge = slice_along(line, d, range(extent - 1, extent));
    assign(slice_along(line, d, range(extent, total)),
           mode == pad_mode::constant ? value : argument::of_array(edge), call);
    return;
  }
  const index skipped = mode == pad_mode::reflect ? 1 : 0;
  for (index end = extent; end < total; end += extent - skipped) {
    const index count = std::min(extent - skipped, total - end);
    const index mirrored = end - 1 - skipped;
    const range source =
        mode == pad_mode::wrap ? range(0, count) : range(mirrored, mirrored - count, -1);
    copy(call, slice_along(line, d, source), slice_along(line, d, range(end, end + count)));
  }
}

}  // namespace

bool suits_block_copies(const op_call& call, const array_ref& out, const array_ref& a) {
  if (memory_owner(call.at) == nullptr) {
    constexpr index fewest_for_a_block = 2048;
    const index size = a->elements.size();
    return size >= fewest_for_a_block << a->elements.rank && out->elements.size() <= 2 * size;
  }
  const std::array<operand, 2> operands{{{a}, {out, access_mode::overwrite}}};
  return tiling_for(operands, call.at, overlap::pointless) &&
         footprint(std::span(operands).first(1)) > capacity_of(*memory_owner(call.at)) / 4;
}

void roll_by_copies(const op_call& call, const array_ref& out, const array_ref& a,
                    const indices& shifts) {
  roll_from(0, call, out, a, shifts);
}

void pad_by_copies(const op_call& call, const array_ref& out, const array_ref& a,
                   std::span<const index> before, pad_mode mode, const argument& value) {
  const geometry& inner = a->elements;
  indices lo{};
  indices hi{};
  for (int d = 0; d < inner.rank; ++d) {
    lo[d] = before[unsigned_size(d)];
    hi[d] = lo[d] + inner.extents[d];
  }
  copy(call, a, part_of(out, lo, hi));
  for (int d = 0; d < inner.rank; ++d) {
    const index first = std::exchange(lo[d], 0);
    const index end = std::exchange(hi[d], out->elements.extents[d]);
    const array_ref band = part_of(out, lo, hi);
    extend(call, slice_along(band, d, range(first, hi[d])), d, inner.extents[d], mode, value);
    extend(call, slice_along(band, d, range(end - 1, -1, -1)), d, inner.extents[d], mode, value);
  }
}

}  // namespace twin::detail
