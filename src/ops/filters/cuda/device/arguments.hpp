#pragma once

// What the filters' kernels have in common. Each is a template on a `Block`, which gives it its
// threads and all its memory: block.cuh on a GPU, and one that checks every access in the tests.
//
//   phase(step)                     calls `step(thread)` for each thread, and then is a barrier
//   per_thread<T>                   a `T` for each thread, which lasts from phase to phase
//   input(i), weight(i)             an element of the input, or of the window
//   output(i, x), output(i, four)   stores an element, or four that are aligned as one
//   get(i), get_four(i), put(i, x)  shared memory, of the kernel's `shared_reals`
//   offset(i), put_offset(i, x)     shared memory, of its `shared_offsets`

#include "ops/filters/window_maths.hpp"

namespace twin::detail::filters::cuda {

inline constexpr int block_threads = 256;

// A thread holds the inputs of a stage in its registers.
inline constexpr int most_floats = 129;
inline constexpr int most_doubles = 65;

template <class T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) four {
  T values[4];
};

/// The types of one kernel. `Between` is what the first of two stages hands to the second.
template <class RealType, class From, class To, class Weight, class Between>
struct kernel_types {
  using real = RealType;
  using from = From;
  using to = To;
  using weight = Weight;
  using between = Between;
};

/// A `filter_stage` in the kernel's type. As an argument, it is in constant memory.
template <class Real>
struct stage_numbers {
  Real value;
  Real divisor;
  Real weights[sizeof(Real) == 4 ? most_floats : most_doubles];
};

template <class Real>
struct filter_arguments {
  filter_shape shape;
  tiling tiles;
  i64 first_block;  ///< If a job needs more than one launch.
  i64 points;       ///< Of the output.
  const void* from;
  const void* weights;
  void* to;
  bool truncates;
  bool stores_fours;          ///< Whether each row of the output is dense, and aligned as a `four`.
  stage_numbers<Real> first;  ///< The window, or the stage along `y`.
  stage_numbers<Real> second;
};

/// Whether `count` elements from `first` are all within the array. Most tiles are, and then their
/// loads need no test and little arithmetic.
TWIN_INLINED bool is_within(const filter_axis& axis, i64 first, int count) {
  return first >= 0 && first + count <= axis.extent;
}

/// The input's element at the sum of the offsets, or `beyond` if one of them is `outside`.
template <class Real, class Block>
TWIN_INLINED Real element_at(const Block& block, i64 start, i64 row, i64 column, Real beyond) {
  if (row == outside || column == outside) return beyond;
  return maths::converted<Real>(block.input(start + column + row));
}

/// Stores those of four results that are within the output, from column `x` of row `y`.
template <class Types, class Real, class Block>
TWIN_INLINED void store_four(const filter_arguments<Real>& job, const tile_position& tile, i64 y,
                             i64 x, const Real (&results)[4], const Block& block) {
  const filter_shape& shape = job.shape;
  four<typename Types::to> elements;
  TWIN_UNROLLED
  for (int c = 0; c < 4; ++c) {
    elements.values[c] = stored<typename Types::to>(results[c], job.truncates);
  }
  const i64 at =
      tile.image.to + tile.z * shape.z.to_stride + y * shape.y.to_stride + x * shape.x.to_stride;
  if (job.stores_fours && x + 4 <= shape.x.extent) {
    block.output(at, elements);
    return;
  }
  TWIN_UNROLLED
  for (int c = 0; c < 4; ++c) {
    if (x + c < shape.x.extent) block.output(at + c * shape.x.to_stride, elements.values[c]);
  }
}

}  // namespace twin::detail::filters::cuda
