#pragma once

// Arithmetic on single numbers. Only operations that IEEE 754 rounds exactly are used, so every
// device gives the same bits.

#include "ops/maths/numbers.hpp"

namespace twin::detail::maths {

// NOLINTBEGIN(modernize-use-std-numbers): NVRTC has no standard headers
inline constexpr double pi = 3.14159265358979323846;
inline constexpr double ln2 = 0.69314718055994530942;
inline constexpr double ln10 = 2.30258509299404568402;
// NOLINTEND(modernize-use-std-numbers)

/// An integer as an unsigned one, whose arithmetic wraps around; any other number as it is.
template <class T>
TWIN_MATHS auto wrapping(T x) {
  if constexpr (integer<T>) {
    return static_cast<word_of<T>>(x);
  } else {
    return x;
  }
}

template <class T>
TWIN_MATHS bool is_negative(T x) {
  if constexpr (signed_integer<T> || floating<T>) {
    return x < 0;
  } else {
    return false;
  }
}

template <class T>
TWIN_MATHS bool is_nan(T x) {
  if constexpr (complex_number<T>) {
    return is_nan(x.re) || is_nan(x.im);
  } else if constexpr (floating<T>) {
    return x != x;  // NOLINT(misc-redundant-expression)
  } else {
    return false;
  }
}

template <class T>
TWIN_MATHS bool is_infinite(T x) {
  if constexpr (complex_number<T>) {
    return is_infinite(x.re) || is_infinite(x.im);
  } else if constexpr (floating<T>) {
    return libm::fabs(x) == highest<T>();
  } else {
    return false;
  }
}

template <class T>
TWIN_MATHS bool is_finite(T x) {
  if constexpr (complex_number<T>) {
    return is_finite(x.re) && is_finite(x.im);
  } else if constexpr (floating<T>) {
    return libm::fabs(x) < highest<T>();
  } else {
    return true;
  }
}

/// Whether `a` sorts before `b`, with NaN last.
template <class T>
TWIN_MATHS bool sorts_before(T a, T b) {
  return a < b || (is_nan(b) && !is_nan(a));
}

/// How many of `length` sorted elements come before `value`, or are equal to it too.
template <class T>
TWIN_MATHS i64 count_before(const T* sorted, i64 length, i64 stride, T value, bool or_equal) {
  i64 first = 0;
  while (length > 0) {
    const i64 half = length / 2;
    const T middle = sorted[(first + half) * stride];
    const bool before = or_equal ? !sorts_before(value, middle) : sorts_before(middle, value);
    first += before ? length - half : 0;
    length = half;
  }
  return first;
}

/// The squares of doubles between `tiny` and `huge` can be summed without overflow or underflow,
/// and so can those of the others once they are multiplied by `enlarge` or `shrink`.
inline constexpr double tiny = 0x1p-450;
inline constexpr double huge = 0x1p450;
inline constexpr double enlarge = 0x1p600;
inline constexpr double shrink = 0x1p-600;

template <class T>
using magnitude_of = either<floating<T>, T, either<complex_number<T>, f64, word_of<T>>>;

/// |x|. Of a complex number it is NaN if either part is.
template <class T>
TWIN_MATHS magnitude_of<T> magnitude(T x) {
  if constexpr (floating<T>) {
    return libm::fabs(x);
  } else if constexpr (complex_number<T>) {
    double re = libm::fabs(x.re);
    double im = libm::fabs(x.im);
    double undo = 1;
    if constexpr (is_same<T, c128>) {
      const double larger = re > im ? re : im;
      const double scale = larger > huge ? shrink : larger < tiny ? enlarge : 1;
      undo = larger > huge ? enlarge : larger < tiny ? shrink : 1;
      re *= scale;
      im *= scale;
    }
    return libm::sqrt(re * re + im * im) * undo;
  } else {
    const auto bits = static_cast<word_of<T>>(x);  // NOLINT(bugprone-signed-char-misuse): a number
    return is_negative(x) ? 0 - bits : bits;
  }
}

template <class T>
TWIN_MATHS T sum(T a, T b) {
  if constexpr (complex_number<T>) {
    return {a.re + b.re, a.im + b.im};
  } else {
    return static_cast<T>(wrapping(a) + wrapping(b));
  }
}

template <class T>
TWIN_MATHS T negative(T a) {
  if constexpr (complex_number<T>) {
    return {-a.re, -a.im};
  } else {
    return static_cast<T>(-wrapping(a));
  }
}

template <class T>
TWIN_MATHS T product(T a, T b) {
  if constexpr (complex_number<T>) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  } else if constexpr (is_same<T, bool>) {
    return a && b;
  } else {
    return static_cast<T>(wrapping(a) * wrapping(b));
  }
}

template <class T>
TWIN_MATHS T quotient(T a, T b) {
  if constexpr (complex_number<T>) {
    // Smith's method, which never forms |b|^2 and so does not overflow with it.
    if (libm::fabs(b.re) < libm::fabs(b.im)) {
      a = {a.im, -a.re};
      b = {b.im, -b.re};
    }
    if (b.im == 0) return {a.re / b.re, a.im / b.re};
    const auto ratio = b.im / b.re;
    const auto scale = b.re + b.im * ratio;
    return {(a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale};
  } else if constexpr (integer<T>) {
    if (b == 0) return 0;
    return is_negative(b) && magnitude(b) == 1 ? negative(a) : static_cast<T>(a / b);
  } else {
    return a / b;
  }
}

template <class T>
TWIN_MATHS T one() {
  if constexpr (complex_number<T>) {
    return {1, 0};
  } else {
    return 1;
  }
}

/// By repeated squaring.
template <class T, integer I>
TWIN_MATHS T whole_power(T base, I exponent) {
  if (is_negative(exponent)) base = quotient(one<T>(), base);
  T result = one<T>();
  for (auto bits = magnitude(exponent); bits != 0; bits /= 2) {
    if (bits % 2 == 1) result = product(result, base);
    base = product(base, base);
  }
  return result;
}

TWIN_MATHS int bits_set(u64 x) {
#ifdef __CUDACC__
  return __popcll(x);
#else
  // Where the target may lack the instruction, the builtin is a call, and its loop is not
  // vectorised.
  x -= x >> 1U & 0x5555555555555555;
  x = (x & 0x3333333333333333) + (x >> 2U & 0x3333333333333333);
  x = (x + (x >> 4U)) & 0x0F0F0F0F0F0F0F0F;
  return static_cast<int>(x * 0x0101010101010101 >> 56U);
#endif
}

/// The upper half of a product.
TWIN_MATHS u64 high_product(u64 a, u64 b) {
#ifdef __CUDACC__
  return __umul64hi(a, b);
#else
  return static_cast<u64>(static_cast<__uint128_t>(a) * b >> 64U);
#endif
}

}  // namespace twin::detail::maths
