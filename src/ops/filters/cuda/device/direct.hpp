#pragma once

#include "ops/filters/cuda/device/arguments.hpp"

namespace twin::detail::filters::cuda {

/// A window of any size, with a thread for each result. The caches supply the reuse.
template <class Types, combination How>
struct direct {
  using types = Types;
  using real = typename Types::real;

  static constexpr int shared_reals = 0;
  static constexpr int shared_offsets = 0;
  static constexpr int resident_blocks = 4;

  template <class Block>
  static TWIN_INLINED void run(const filter_arguments<real>& job, i64 number, const Block& block) {
    block.phase([&](int thread) {
      const i64 point = number * block_threads + thread;
      if (point >= job.points) return;
      const filter_shape& shape = job.shape;
      const tile_position at = job.tiles.position(shape, point);
      block.output(at.image.to + at.z * shape.z.to_stride + at.y * shape.y.to_stride +
                       at.x * shape.x.to_stride,
                   stored<typename Types::to>(result(job, at, block), job.truncates));
    });
  }

 private:
  template <class Block>
  static TWIN_INLINED real result(const filter_arguments<real>& job, const tile_position& at,
                                  const Block& block) {
    const filter_axis& z = job.shape.z;
    const filter_axis& y = job.shape.y;
    const filter_axis& x = job.shape.x;
    const auto weight = [&](i64 i) { return maths::converted<real>(block.weight(i)); };
    if constexpr (is_line(How)) {
      const bool is_row = x.size > 1;
      const filter_axis along = is_row ? x : y;
      const i64 first = (is_row ? at.x : at.y) - along.before;
      const i64 across = is_row ? at.y * y.from_stride : at.x * x.from_stride;
      return line_sum<How, real>(
          along.size,
          [&](int k) {
            return element_at(block, at.image.from, across, offset_of(along, first + k),
                              job.first.value);
          },
          [&](int k) { return weight(k * along.weight_stride); });
    } else {
      real total = identity<How, real>();
      real set_aside = 0;
      for (int i = 0; i < z.size; ++i) {
        const i64 plane = offset_of(z, at.z + i - z.before);
        for (int j = 0; j < y.size; ++j) {
          const i64 line = offset_of(y, at.y + j - y.before);
          const i64 row = plane == outside || line == outside ? outside : plane + line;
          for (int k = 0; k < x.size; ++k) {
            if (has_subtotals<real>(How) && starts_subtotal(k)) {
              set_aside += total;
              total = 0;
            }
            const real w = weight(i * z.weight_stride + j * y.weight_stride + k * x.weight_stride);
            if (!belongs<How>(w)) continue;
            const i64 column = offset_of(x, at.x + k - x.before);
            total = combined<How>(
                total, element_at(block, at.image.from, row, column, job.first.value), w);
          }
        }
      }
      return has_subtotals<real>(How) ? set_aside + total : total;
    }
  }
};

}  // namespace twin::detail::filters::cuda
