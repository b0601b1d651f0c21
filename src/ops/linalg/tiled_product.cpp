#include "ops/linalg/tiled_product.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/sizes.hpp"
#include "coherence/storage.hpp"
#include "memory/budget.hpp"
#include "ops/linalg/blocking.hpp"
#include "ops/linalg/numbers.hpp"

namespace twin::detail::linalg {

namespace {

/// Whether a product takes the operand and its blocks as they are, with no copy in scratch memory.
bool is_used_in_place(const array_ref& array) {
  const geometry& shape = array->elements;
  if (is_integer(array->type) || detail::view_of(*array).owner->has_strided_memory()) return false;
  const auto [least, most] = std::minmax(shape.strides[0], shape.strides[1]);
  return shape.rank == 0 || (shape.rank == 1 ? shape.strides[0] > 0 : least == 1 && most > 0);
}

/// How much of a device the blocks may take.
struct block_room {
  block_room(std::span<const operand, 3> operands, const device_state& device) {
    std::array<index, 3> kept{};
    for (std::size_t i = 0; i < 3; ++i) {
      const storage_view& view = detail::view_of(*operands[i].array);
      const residency_cost cost =
          view.owner->cost_on(device, point_box(view.cover.rank, view.cover.lo));
      is_whole[i] = !cost.is_part;
      kept[i] = cost.is_part ? 0 : cost.bytes;
    }
    // The largest give way if they would leave too little.
    const index capacity = capacity_of(device);
    while (kept[0] + kept[1] + kept[2] > capacity / 4 * 3) {
      *std::ranges::max_element(kept) = 0;
      is_whole = {};
    }
    // Three tiles are in flight. They are larger than other operations', as the traffic falls with
    // their width; at the limit here it is well hidden.
    bytes = std::min((capacity - kept[0] - kept[1] - kept[2]) / 3, 4096 * MiB);
  }

  std::array<bool, 3> is_whole{};  ///< Which operands stay on the device, beside the blocks.
  index bytes;
};

/// The operands of a product, by the points that use them.
class product_parts {
 public:
  explicit product_parts(std::span<const operand, 3> whole) : whole_(whole) {
    const geometry& a = whole[0].array->elements;
    const geometry& b = whole[1].array->elements;
    has_axis_ = {a.rank == 2, true, b.rank == 2};
    points_ = {
        3, {}, {a.rank == 2 ? a.extents[0] : 1, b.extents[0], b.rank == 2 ? b.extents[1] : 1}};
    for (std::size_t i = 0; i < 3; ++i) in_place_[i] = is_used_in_place(whole[i].array);
  }

  [[nodiscard]] const box& points() const noexcept { return points_; }

  [[nodiscard]] tile_slices tile_of(const box& block) const {
    const bool adds = block.lo[inner_axis] > 0;
    return {{{part(0, block)},
             {part(1, block)},
             {part(2, block), adds ? access_mode::read_write : whole_[2].mode}},
            block.hi[inner_axis] == points_.hi[inner_axis]};
  }

  /// The bands for operands that fit, or none. They take no scratch memory, which could run out
  /// after the first was written.
  [[nodiscard]] std::vector<box> bands(const place& at) const {
    const auto owner = [&](std::size_t i) { return detail::view_of(*whole_[i].array).owner; };
    if (whole_[2].array->elements.rank != 2 || owner(0) == owner(1) ||
        std::ranges::count(in_place_, false) > 0) {
      return {};
    }
    // Rows of `a` give rows of the result, and columns of `b` give columns.
    std::vector<box> found = bands_along(row_axis, at);
    if (found.empty()) found = bands_along(column_axis, at);

    // A band of a reshaped array may not be a box of its storage, and would move more than itself.
    for (const box& band : found) {
      for (std::size_t i = 0; i < 3; ++i) {
        if (!detail::view_of(*part(i, band)).fills_cover) return {};
      }
    }
    return found;
  }

  /// The blocks for operands that do not fit.
  [[nodiscard]] std::vector<box> blocks(const block_room& room) const {
    const auto first_block = [&](int i, index rows, index columns) {
      box block = points_;
      block.hi[axes_of_operand[unsigned_size(i)][0]] = rows;
      block.hi[axes_of_operand[unsigned_size(i)][1]] = columns;
      return cost_of(unsigned_size(i), block, room.is_whole[unsigned_size(i)]);
    };
    const auto memory = [&](const box& block) {
      std::vector<operand> slices;
      index scratch = 0;
      for (std::size_t i = 0; i < 3; ++i) {
        const array_ref slice = part(i, block);
        scratch += scratch_for(i, slice);
        if (!room.is_whole[i]) slices.push_back({slice});
      }
      return memory_for(slices) + scratch;
    };
    // A later block of a reshaped array may cover more of its storage than the first did.
    constexpr std::array<int, 3> axes{row_axis, column_axis, inner_axis};
    std::vector<box> found;
    for (const box& block : product_blocks(points_, room.bytes, first_block)) {
      cut_to_fit(block, axes, room.bytes, memory, found);
    }
    return found;
  }

 private:
  [[nodiscard]] array_ref part(std::size_t i, const box& block) const {
    indices lo{};
    indices hi{};
    int rank = 0;
    for (const int axis : axes_of_operand[i]) {
      if (!has_axis_[unsigned_size(axis)]) continue;
      lo[rank] = block.lo[axis];
      hi[rank++] = block.hi[axis];
    }
    return rank == 0 ? whole_[i].array : part_of(whole_[i].array, lo, hi);
  }

  [[nodiscard]] index scratch_for(std::size_t i, const array_ref& slice) const noexcept {
    return in_place_[i] ? 0 : slice->elements.size() * slice->type.size;
  }

  [[nodiscard]] block_cost cost_of(std::size_t i, const box& block, bool stays) const {
    // Each run of neighbouring elements costs the link about this many bytes more.
    constexpr double run_overhead = 512;
    const array_ref slice = part(i, block);
    const storage_view& view = detail::view_of(*slice);
    const box& all = view.owner->whole().cover;
    index run = slice->type.size;
    for (int d = all.rank - 1; d >= 0; --d) {
      run *= view.cover.extent(d);
      if (view.cover.extent(d) < all.extent(d)) break;
    }
    const index bytes = stays ? 0 : view.cover.volume() * slice->type.size;
    return {(stays ? 0 : memory_for(slice)) + scratch_for(i, slice),
            static_cast<double>(bytes) * (1 + run_overhead / static_cast<double>(run))};
  }

  /// None unless each band of the operand that is cut is whole lines of memory that must go up.
  [[nodiscard]] std::vector<box> bands_along(product_axis axis, const place& at) const {
    // Narrower or smaller bands cost the product more than their overlap saves.
    constexpr index most_bands = 32;
    static_assert(most_bands < use_list::most_tiles);
    constexpr index multiple = 256;
    constexpr index least_bytes = 4 * MiB;
    const array_ref& cut = whole_[axis == row_axis ? 0 : 1].array;
    const index extent = points_.hi[axis];
    // More bands shorten the first upload and the last download, which nothing hides.
    const index bytes = cut->elements.size() * cut->type.size;
    const index bands =
        std::clamp<index>(std::min(extent / 1024, bytes / (16 * MiB)), 8, most_bands);
    const index width = round_up(divide_up(extent, bands), multiple);
    if (cut->elements.strides[axis == row_axis ? 1 : 0] != 1 || 2 * width > extent ||
        width * points_.hi[inner_axis] * cut->type.size < least_bytes) {
      return {};
    }
    const status there = status_of(cut, at);
    if ((there != status::uninitialized && there != status::unsynchronized) ||
        status_of(cut, twin::host) != status::synchronized) {
      return {};
    }
    std::vector<box> found;
    for (box band = points_; band.lo[axis] < extent; band.lo[axis] = band.hi[axis]) {
      // A lone last line joins the band before it. Alone it could be an inner product, which takes
      // scratch memory.
      band.hi[axis] = band.lo[axis] + width + 1 < extent ? band.lo[axis] + width : extent;
      found.push_back(band);
    }
    return found;
  }

  std::span<const operand, 3> whole_;
  std::array<bool, 3> has_axis_{};
  std::array<bool, 3> in_place_{};
  box points_;
};

}  // namespace

bool multiply_in_tiles(const tile_terms& terms, std::span<const operand, 3> operands,
                       const op_call& how, const tile_product& multiply) {
  const product_parts parts(operands);
  bool has_written = false;
  const auto run = [&](const std::vector<box>& tiles) {
    run_tiles(terms,
              {how.operation, operands, std::ssize(tiles),
               [&](index number) { return parts.tile_of(tiles[unsigned_size(number)]); },
               [&](index number, std::span<const operand> slices) {
                 multiply(slices, tiles[unsigned_size(number)].lo[inner_axis] > 0);
                 has_written = true;
               }},
              how.at, how.where);
  };
  if (terms.kind == tiling::overlapped) {
    const std::vector<box> bands = parts.bands(how.at);
    if (!bands.empty()) run(bands);
    return !bands.empty();
  }

  block_room room(operands, *memory_owner(how.at));
  try {
    run(parts.blocks(room));
  } catch (const out_of_memory&) {
    // Something else holds much of the device. A product that adds to `c` cannot start again.
    if (room.bytes <= terms.bytes || (has_written && operands[2].mode != access_mode::overwrite)) {
      throw;
    }
    room.bytes = terms.bytes;
    room.is_whole = {};
    run(parts.blocks(room));
  }
  return true;
}

}  // namespace twin::detail::linalg
