#pragma once

#include "ops/filters/cuda/device/arguments.hpp"

namespace twin::detail::filters::cuda {

/// The results of a `strip` kernel's block. Each thread has two runs of four.
inline constexpr int strip_width = 8 * block_threads;

/// A window of any size over a strip of one row. The block brings each piece of each of the
/// window's rows into shared memory, with the inputs under it. A thread then slides along those,
/// and each weight that it fetches serves eight results.
template <class Types, combination How>
struct strip {
  using types = Types;
  using real = typename Types::real;

  static constexpr int longest_piece = 2 * block_threads;
  static constexpr int first_weight = strip_width + longest_piece;
  static constexpr int shared_reals = first_weight + longest_piece;
  static constexpr int shared_offsets = 0;
  static constexpr int resident_blocks = 3;

  template <class Block>
  static TWIN_INLINED void run(const filter_arguments<real>& job, i64 number, const Block& block) {
    const auto& [z, y, x, channel, others, other_count] = job.shape;
    const tile_position tile = job.tiles.position(job.shape, number);
    typename Block::template per_thread<results> totals;
    block.phase([&](int thread) {
      TWIN_UNROLLED
      for (int n = 0; n < 8; ++n) {
        totals[thread].runs[n / 4][n % 4] = identity<How, real>();
        totals[thread].set_aside[n] = 0;
      }
    });
    for (int i = 0; i < z.size; ++i) {
      const i64 plane = offset_of(z, tile.z + i - z.before);
      for (int j = 0; j < y.size; ++j) {
        const i64 line = offset_of(y, tile.y + j - y.before);
        const i64 row = plane == outside || line == outside ? outside : plane + line;
        for (int k = 0; k < x.size; k += longest_piece) {
          const piece part{row, tile.x + k - x.before,
                           i * z.weight_stride + j * y.weight_stride + k * x.weight_stride,
                           x.size - k < longest_piece ? x.size - k : longest_piece};
          block.phase([&](int thread) {
            load_inputs(job, tile, part, thread, block);
            load_weights(x, part, thread, block);
          });
          block.phase([&](int thread) {
            for (int first = 0; first < part.length; first += weights_in_a_subtotal) {
              if (has_subtotals<real>(How) && starts_subtotal(k + first))
                totals[thread].start_subtotal();
              const int end = first + weights_in_a_subtotal;
              accumulate(totals[thread], first, end < part.length ? end : part.length, thread,
                         block);
            }
          });
        }
      }
    }
    block.phase([&](int thread) {
      if constexpr (has_subtotals<real>(How)) totals[thread].add_subtotals();
      TWIN_UNROLLED
      for (int r = 0; r < 2; ++r) {
        store_four<Types>(job, tile, tile.y, tile.x + start_of(thread, r), totals[thread].runs[r],
                          block);
      }
    });
  }

 private:
  struct results {
    real runs[2][4];
    real set_aside[8];

    TWIN_INLINED void start_subtotal() {
      TWIN_UNROLLED
      for (int n = 0; n < 8; ++n) {
        set_aside[n] += runs[n / 4][n % 4];
        runs[n / 4][n % 4] = 0;
      }
    }

    TWIN_INLINED void add_subtotals() {
      TWIN_UNROLLED
      for (int n = 0; n < 8; ++n) runs[n / 4][n % 4] += set_aside[n];
    }
  };

  struct piece {
    i64 row;      ///< The offset of the inputs' row, or `outside`.
    i64 left;     ///< The index of the first input.
    i64 weights;  ///< The offset of the first weight.
    int length;

    [[nodiscard]] TWIN_INLINED int padded_length() const { return (length + 3) / 4 * 4; }
  };

  /// A warp's runs are neighbours, so that its reads of shared memory do not conflict.
  static TWIN_INLINED int start_of(int thread, int run) {
    return 4 * (run * block_threads + thread);
  }

  template <class Block>
  static TWIN_INLINED void load_inputs(const filter_arguments<real>& job, const tile_position& tile,
                                       const piece& part, int thread, const Block& block) {
    const filter_axis& x = job.shape.x;
    const int count = strip_width + part.padded_length();
    if (part.row == outside || !is_within(x, part.left, count)) {
      for (int i = thread; i < count; i += block_threads) {
        const bool is_used = tile.x + i < x.extent + part.length - 1;
        const i64 column = is_used ? offset_of(x, part.left + i) : outside;
        block.put(i, element_at(block, tile.image.from, part.row, column, job.first.value));
      }
      return;
    }
    // A thread starts all its loads before it stores any.
    constexpr int share = first_weight / block_threads;
    const i64 first = tile.image.from + part.row + part.left * x.from_stride;
    real values[share];
    TWIN_UNROLLED
    for (int n = 0; n < share; ++n) {
      const int i = n * block_threads + thread;
      values[n] = i < count ? maths::converted<real>(block.input(first + i * x.from_stride)) : 0;
    }
    TWIN_UNROLLED
    for (int n = 0; n < share; ++n) block.put(n * block_threads + thread, values[n]);
  }

  template <class Block>
  static TWIN_INLINED void load_weights(const filter_axis& x, const piece& part, int thread,
                                        const Block& block) {
    for (int k = thread; k < part.padded_length(); k += block_threads) {
      block.put(first_weight + k,
                k < part.length
                    ? maths::converted<real>(block.weight(part.weights + k * x.weight_stride))
                    : absent<How, real>());
    }
  }

  template <class Block>
  static TWIN_INLINED void accumulate(results& totals, int begin, int end, int thread,
                                      const Block& block) {
    four<real> under[2] = {block.get_four(start_of(thread, 0) + begin),
                           block.get_four(start_of(thread, 1) + begin)};
    for (int first = begin; first < end; first += 4) {
      const four<real> weights = block.get_four(first_weight + first);
      TWIN_UNROLLED
      for (int r = 0; r < 2; ++r) {
        const four<real> ahead = block.get_four(start_of(thread, r) + first + 4);
        TWIN_UNROLLED
        for (int k = 0; k < 4; ++k) {
          if (!belongs<How>(weights.values[k])) continue;
          TWIN_UNROLLED
          for (int c = 0; c < 4; ++c) {
            const real input = (c + k < 4 ? under[r] : ahead).values[(c + k) % 4];
            totals.runs[r][c] = combined<How>(totals.runs[r][c], input, weights.values[k]);
          }
        }
        under[r] = ahead;
      }
    }
  }
};

}  // namespace twin::detail::filters::cuda
