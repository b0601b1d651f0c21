#pragma once

#include "ops/filters/cuda/device/arguments.hpp"

namespace twin::detail::filters::cuda {

/// The sizes of a `tiled` kernel. Each warp computes `rows` rows, and each thread four columns.
struct tiled_sizes {
  static constexpr int warps = block_threads / 32;
  static constexpr int width = 128;

  int window_height;
  int window_width;
  int rows;

  [[nodiscard]] TWIN_INLINED constexpr int height() const { return warps * rows; }
  [[nodiscard]] TWIN_INLINED constexpr int input_rows() const {
    return height() + window_height - 1;
  }

  /// The inputs that a thread needs of each row, in whole fours.
  [[nodiscard]] TWIN_INLINED constexpr int span() const { return (window_width + 6) / 4 * 4; }
  [[nodiscard]] TWIN_INLINED constexpr int pitch() const { return width - 4 + span(); }
  [[nodiscard]] TWIN_INLINED constexpr int shared_reals() const {
    return input_rows() * pitch() + window_height * window_width;
  }
};

/// A window of `Height` x `Width` elements, and any depth if it `IsDeep`. For each of its planes
/// the block brings a tile into shared memory. A thread then slides down its columns, and keeps
/// `Rows` rows of inputs in registers, so that each weight that it fetches serves 4 x `Rows`
/// results.
template <class Types, combination How, int Height, int Width, int Rows, bool IsDeep>
struct tiled {
  using types = Types;
  using real = typename Types::real;

  static_assert(Width <= weights_in_a_subtotal);

  static constexpr int input_rows = tiled_sizes{Height, Width, Rows}.input_rows();
  static constexpr int span = tiled_sizes{Height, Width, Rows}.span();
  static constexpr int pitch = tiled_sizes{Height, Width, Rows}.pitch();
  static constexpr int shared_reals = tiled_sizes{Height, Width, Rows}.shared_reals();
  static constexpr int shared_offsets = 0;
  static constexpr int resident_blocks = Rows * (span + 4) * sizeof(real) <= 256 ? 3 : 2;

  template <class Block>
  static TWIN_INLINED void run(const filter_arguments<real>& job, i64 number, const Block& block) {
    const tile_position tile = job.tiles.position(job.shape, number);
    typename Block::template per_thread<results> totals;
    const int depth = IsDeep ? job.shape.z.size : 1;
    for (int i = 0; i < depth; ++i) {
      block.phase([&](int thread) { load(job, tile, i, thread, block); });
      block.phase([&](int thread) {
        if (i == 0) start(totals[thread]);
        accumulate(totals[thread], thread, block);
        if (i == depth - 1) store(job, tile, totals[thread], thread, block);
      });
    }
  }

 private:
  static constexpr int warps = tiled_sizes::warps;
  static constexpr int first_weight = input_rows * pitch;

  struct results {
    real values[Rows][4];
  };

  /// A thread's share of a tile's inputs: every eighth row, and every 32nd column.
  struct share {
    static constexpr int down = (input_rows + warps - 1) / warps;
    static constexpr int across = (pitch + 31) / 32;

    TWIN_INLINED explicit share(int thread) : warp(thread / 32), lane(thread % 32) {}

    /// Calls `visit(r, c)` for each of them that lies in the tile's first `columns`.
    template <class Visit>
    TWIN_INLINED void for_each(int columns, const Visit& visit) const {
      TWIN_UNROLLED
      for (int k = 0; k < down * across; ++k) {
        const int r = k / across;
        const int c = k % across;
        const bool has_row = warps * (r + 1) <= input_rows || warps * r + warp < input_rows;
        if (has_row && (32 * (c + 1) <= columns || 32 * c + lane < columns)) visit(r, c);
      }
    }

    int warp;
    int lane;
    real values[down][across] = {};
  };

  /// A thread starts all its loads before it stores any, as it takes many in flight to fill the
  /// memory's bandwidth.
  template <class Block>
  static TWIN_INLINED void load(const filter_arguments<real>& job, const tile_position& tile, int i,
                                int thread, const Block& block) {
    const filter_shape& shape = job.shape;
    share own(thread);
    read(job, tile, offset_of(shape.z, tile.z + i - shape.z.before), own, block);
    for (int first = 0; first < Height * Width; first += block_threads) {
      const int k = first + thread;
      if (k >= Height * Width) break;
      const i64 at = i * shape.z.weight_stride + k / Width * shape.y.weight_stride +
                     k % Width * shape.x.weight_stride;
      block.put(first_weight + k, maths::converted<real>(block.weight(at)));
    }
    own.for_each(pitch, [&](int r, int c) {
      block.put((warps * r + own.warp) * pitch + 32 * c + own.lane, own.values[r][c]);
    });
  }

  template <class Block>
  static TWIN_INLINED void read(const filter_arguments<real>& job, const tile_position& tile,
                                i64 plane, share& own, const Block& block) {
    constexpr int input_columns = tiled_sizes::width + Width - 1;
    const filter_axis& y = job.shape.y;
    const filter_axis& x = job.shape.x;
    const i64 top = tile.y - y.before;
    const i64 left = tile.x - x.before;
    if (plane != outside && x.from_stride == 1 && is_within(y, top, input_rows) &&
        is_within(x, left, input_columns)) {
      const i64 first =
          tile.image.from + plane + (top + own.warp) * y.from_stride + left + own.lane;
      own.for_each(input_columns, [&](int r, int c) {
        own.values[r][c] =
            maths::converted<real>(block.input(first + y.from_stride * (warps * r) + 32 * c));
      });
      return;
    }
    i64 rows[share::down];
    TWIN_UNROLLED
    for (int r = 0; r < share::down; ++r) {
      const i64 line = offset_of(y, top + warps * r + own.warp);
      rows[r] = plane == outside || line == outside ? outside : plane + line;
    }
    i64 columns[share::across];
    TWIN_UNROLLED
    for (int c = 0; c < share::across; ++c) columns[c] = offset_of(x, left + 32 * c + own.lane);
    own.for_each(input_columns, [&](int r, int c) {
      own.values[r][c] = element_at(block, tile.image.from, rows[r], columns[c], job.first.value);
    });
  }

  static TWIN_INLINED void start(results& totals) {
    TWIN_UNROLLED
    for (int k = 0; k < 4 * Rows; ++k) totals.values[k / 4][k % 4] = identity<How, real>();
  }

  template <class Block>
  static TWIN_INLINED void accumulate(results& totals, int thread, const Block& block) {
    const int corner = thread / 32 * Rows * pitch + thread % 32 * 4;
    real inputs[Rows][span] = {};
    const auto slide = [&](int row) {
      TWIN_UNROLLED
      for (int k = 0; k < (Rows - 1) * span; ++k) {
        inputs[k / span][k % span] = inputs[k / span + 1][k % span];
      }
      TWIN_UNROLLED
      for (int k = 0; k < span; k += 4) {
        const four<real> next = block.get_four(corner + row * pitch + k);
        TWIN_UNROLLED
        for (int c = 0; c < 4; ++c) inputs[Rows - 1][k + c] = next.values[c];
      }
    };
    const auto add_row = [&](int j) {
      slide(j + Rows - 1);
      TWIN_UNROLLED
      for (int k = 0; k < Width; ++k) {
        const real weight = block.get(first_weight + j * Width + k);
        if (!belongs<How>(weight)) continue;
        TWIN_UNROLLED
        for (int n = 0; n < 4 * Rows; ++n) {
          real& total = totals.values[n / 4][n % 4];
          total = combined<How>(total, inputs[n / 4][n % 4 + k], weight);
        }
      }
    };

    TWIN_UNROLLED
    for (int row = 0; row < Rows - 1; ++row) slide(row);
    // Unrolled, sliding moves nothing; but a large window would overflow the instruction cache.
    constexpr int rows_at_once = Height * Width <= 81 ? Height : 1;
    static_assert(Height % rows_at_once == 0);
    TWIN_NOT_UNROLLED
    for (int first = 0; first < Height; first += rows_at_once) {
      TWIN_UNROLLED
      for (int j = 0; j < rows_at_once; ++j) add_row(first + j);
    }
  }

  template <class Block>
  static TWIN_INLINED void store(const filter_arguments<real>& job, const tile_position& tile,
                                 const results& totals, int thread, const Block& block) {
    const i64 x = tile.x + thread % 32 * 4;
    const i64 y = tile.y + thread / 32 * Rows;
    TWIN_UNROLLED
    for (int r = 0; r < Rows; ++r) {
      if (y + r < job.shape.y.extent)
        store_four<Types>(job, tile, y + r, x, totals.values[r], block);
    }
  }
};

}  // namespace twin::detail::filters::cuda
