#pragma once

// What a filter computes, and in which order. The kernels of every device are written with this,
// which is why they give the same bits. NVRTC compiles it too, so it includes no library.

#include "ops/maths/conversions.hpp"

#ifdef __CUDACC__
#define TWIN_UNROLLED _Pragma("unroll")
#define TWIN_NOT_UNROLLED _Pragma("unroll 1")
#define TWIN_INLINED __device__ __forceinline__
#define TWIN_RARELY_CALLED __device__ __noinline__
#else
#define TWIN_UNROLLED
#define TWIN_NOT_UNROLLED
#define TWIN_INLINED inline
#define TWIN_RARELY_CALLED inline
#endif

namespace twin::detail::filters {

using maths::f32;
using maths::f64;
using maths::i64;
using maths::u64;

/// `edge_mode`, with the same numbers.
enum class edge_rule : maths::u8 { reflect, constant, nearest, mirror, wrap };

/// How the elements of a window combine. The three kinds of line are weighted sums along one axis,
/// in SciPy's order, on which a truncated result depends.
enum class combination : maths::u8 {
  none,
  sum,
  least,
  greatest,
  lowered,
  raised,
  weighted,
  line,
  even_line,  ///< The weights are symmetric about the centre.
  odd_line,   ///< They are antisymmetric.
};

TWIN_INLINED constexpr bool is_line(combination how) {
  return how == combination::line || how == combination::even_line || how == combination::odd_line;
}

/// One loop over the input and the output. Strides count elements.
struct filter_axis {
  i64 extent = 1;
  i64 from_stride = 0;
  i64 to_stride = 0;
  i64 weight_stride = 0;
  int size = 1;    ///< The window's.
  int before = 0;  ///< How many of its elements precede the one that is computed.
  edge_rule edge = edge_rule::nearest;
};

/// The loops of one pass. The window lies along `z`, `y` and `x`, of which `x` is the densest.
/// `channel` is a short loop that is denser still, and the `others` are images of a batch.
struct filter_shape {
  static constexpr int most_others = 8;

  filter_axis z;
  filter_axis y;
  filter_axis x;
  filter_axis channel;
  filter_axis others[most_others];
  int other_count = 0;
};

/// Where an element lies in the input and in the output.
struct offset_pair {
  i64 from = 0;
  i64 to = 0;

  /// Takes the index along `axis` off a number whose least significant digit it is.
  TWIN_INLINED void advance(const filter_axis& axis, i64& number) {
    if (axis.extent == 1) return;
    const i64 i = number % axis.extent;
    number /= axis.extent;
    from += i * axis.from_stride;
    to += i * axis.to_stride;
  }
};

/// The part of the output that one block or task computes.
struct tile_position {
  offset_pair image;
  i64 z = 0;
  i64 y = 0;
  i64 x = 0;
};

/// Tiles of `height` rows and `width` columns. Those that read the same memory are neighbours.
struct tiling {
  i64 height = 1;
  i64 width = 1;
  i64 down = 1;
  i64 across = 1;

  [[nodiscard]] TWIN_INLINED tile_position position(const filter_shape& shape, i64 number) const {
    tile_position tile;
    tile.image.advance(shape.channel, number);
    tile.x = number % across * width;
    number /= across;
    tile.y = number % down * height;
    number /= down;
    if (number == 0) return tile;
    tile.z = number % shape.z.extent;
    number /= shape.z.extent;
    for (int d = 0; d < shape.other_count; ++d) tile.image.advance(shape.others[d], number);
    return tile;
  }
};

/// Stands for the offset of an element that is the edge's constant.
inline constexpr i64 outside = -0x7FFFFFFFFFFFFFFF - 1;

/// The index that stands for `i`, which is beyond an end.
TWIN_RARELY_CALLED i64 index_within(i64 i, i64 extent, edge_rule edge) {
  if (edge == edge_rule::nearest || extent == 1) return i < 0 ? 0 : extent - 1;
  const i64 period = edge == edge_rule::wrap      ? extent
                     : edge == edge_rule::reflect ? 2 * extent
                                                  : 2 * extent - 2;
  const i64 rest = i > -period && i < 2 * period ? i : i % period;
  const i64 phase = rest < 0 ? rest + period : rest < period ? rest : rest - period;
  return phase < extent ? phase : period - phase - (edge == edge_rule::reflect ? 1 : 0);
}

/// The offset in the input of any index along an axis, or `outside`.
TWIN_INLINED i64 offset_of(const filter_axis& axis, i64 i) {
  if (static_cast<u64>(i) < static_cast<u64>(axis.extent)) return i * axis.from_stride;
  if (axis.edge == edge_rule::constant) return outside;
  return index_within(i, axis.extent, axis.edge) * axis.from_stride;
}

// NaN wins.

template <maths::floating T>
TWIN_INLINED T lesser(T a, T b) {
  return b < a || maths::is_nan(b) ? b : a;
}
template <maths::floating T>
TWIN_INLINED T greater(T a, T b) {
  return b > a || maths::is_nan(b) ? b : a;
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
TWIN_INLINED f32 lesser(f32 a, f32 b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
TWIN_INLINED f32 greater(f32 a, f32 b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#endif

// Below, a `Value` is a `Real`, or on the CPU a vector of them.

/// The result for an empty window.
template <combination How, class Real>
TWIN_INLINED Real identity() {
  if constexpr (How == combination::least || How == combination::lowered) {
    return maths::highest<Real>();
  } else if constexpr (How == combination::greatest || How == combination::raised) {
    return maths::lowest<Real>();
  } else {
    return 0;
  }
}

/// The weight, height or mark of an element that does not belong to the window.
template <combination How, class Real>
TWIN_INLINED Real absent() {
  return How == combination::lowered || How == combination::raised ? maths::lowest<Real>() : 0;
}

template <combination How, class Real>
TWIN_INLINED bool belongs(Real weight) {
  return weight != absent<How, Real>();
}

template <combination How, class Value, class Real = f32>
TWIN_INLINED Value combined(const Value& total, const Value& next, Real weight = 0) {
  if constexpr (How == combination::sum) {
    return total + next;
  } else if constexpr (How == combination::least) {
    return lesser(total, next);
  } else if constexpr (How == combination::greatest) {
    return greater(total, next);
  } else if constexpr (How == combination::lowered) {
    return lesser(total, next - Value(weight));
  } else if constexpr (How == combination::raised) {
    return greater(total, next + Value(weight));
  } else {
    return total + next * Value(weight);
  }
}

/// A weighted sum of floats is set aside, and starts again from zero, at every so many weights
/// along a row of the window. Otherwise its error would grow with the row's length.
inline constexpr int weights_in_a_subtotal = 128;

template <class Real>
TWIN_INLINED constexpr bool has_subtotals(combination how) {
  return how == combination::weighted && maths::is_same<Real, f32>;
}

TWIN_INLINED constexpr bool starts_subtotal(i64 k) {
  return k > 0 && k % weights_in_a_subtotal == 0;
}

/// The sum of `value(k) * weight(k)` for each `k` below `size`.
template <combination How, class Value, class Values, class Weights>
TWIN_INLINED Value line_sum(int size, const Values& value, const Weights& weight) {
  const int first = How == combination::line ? size - 1 : size / 2;
  Value total = value(first) * Value(weight(first));
  TWIN_UNROLLED
  for (int k = 0; k < first; ++k) {
    if constexpr (How == combination::even_line) {
      total = total + (value(k) + value(size - 1 - k)) * Value(weight(k));
    } else if constexpr (How == combination::odd_line) {
      total = total + (value(k) - value(size - 1 - k)) * Value(weight(k));
    } else {
      total = total + value(k) * Value(weight(k));
    }
  }
  return total;
}

/// Combines boxes of `size` elements in about 2 log2(size) passes over a line. Unlike a running
/// sum it never subtracts, so a NaN or a huge value touches only the boxes that hold it.
///
/// The line starts as runs of one element. `widen(width)` must join each run to the one `width`
/// further on. `take(offset)` must join to each result the run `offset` past its own position; the
/// first offset is 0, and that run starts the result.
template <combination How, class Widen, class Take>
TWIN_INLINED void fold_box(int size, const Widen& widen, const Take& take) {
  constexpr int most_levels = 25;
  TWIN_UNROLLED
  for (int level = 0; level < most_levels; ++level) {
    const int width = 1 << level;
    if constexpr (How == combination::sum) {
      if ((size & width) != 0) take(size & (width - 1));
    } else if (size >> level == 1) {
      // Extremes may count an element twice.
      take(0);
      if (size > width) take(size - width);
    }
    if (size >> level > 1) widen(width);
  }
}

/// A result as an element of the output.
template <class To, class Real>
TWIN_INLINED To stored(Real x, bool truncates) {
  if constexpr (maths::is_same<To, bool>) {
    return truncates ? x >= 1 : x > Real{0.5};
  } else if constexpr (maths::integer<To>) {
    if (!truncates) return maths::converted<To>(maths::libm::rint(x));
    if (maths::is_same<To, u64> && x > 0) return maths::converted<To>(x);
    return static_cast<To>(maths::converted<maths::either<sizeof(To) < 4, int, i64>>(x));
  } else {
    return maths::converted<To>(x);
  }
}

}  // namespace twin::detail::filters
