#pragma once

// A functor for each row of twin/detail/functions.inc, under its name. It takes every type of the
// row's domain but the 16-bit floats, which come as floats. Its result is cast to the row's type.

#include "ops/maths/conversions.hpp"

#ifdef __CUDACC__
#include "ops/maths/complex_functions.hpp"
#else
#include <complex>
#endif

namespace twin::detail::maths::functor {

// Arithmetic.

template <class T>
TWIN_MATHS T add(T a, T b) {
  return sum(a, b);
}
template <class T>
TWIN_MATHS T subtract(T a, T b) {
  if constexpr (complex_number<T>) {
    return {a.re - b.re, a.im - b.im};
  } else {
    return static_cast<T>(wrapping(a) - wrapping(b));
  }
}
template <class T>
TWIN_MATHS T multiply(T a, T b) {
  return product(a, b);
}
template <class T>
TWIN_MATHS T divide(T a, T b) {
  return quotient(a, b);
}
template <class T>
TWIN_MATHS T true_divide(T a, T b) {
  return quotient(a, b);
}
template <class T>
TWIN_MATHS T negate(T a) {
  return negative(a);
}
template <class T>
TWIN_MATHS T positive(T a) {
  return a;
}
template <class T>
TWIN_MATHS T square(T a) {
  return product(a, a);
}
template <class T>
TWIN_MATHS T reciprocal(T a) {
  return quotient(one<T>(), a);
}

template <class T>
TWIN_MATHS T fmod(T a, T b) {
  if constexpr (integer<T>) {
    return magnitude(b) <= 1 ? T{0} : static_cast<T>(a % b);
  } else {
    return libm::fmod(a, b);
  }
}

template <class T>
TWIN_MATHS T remainder(T a, T b) {
  if constexpr (integer<T>) {
    if (!is_negative(a) && a < b) return a;  // As most indices are, and division is slow.
  }
  const T rest = functor::fmod(a, b);
  if constexpr (floating<T>) {
    if (rest == 0) return libm::copysign(rest, b);
  }
  return rest != 0 && is_negative(rest) != is_negative(b) ? sum(rest, b) : rest;
}

template <class T>
TWIN_MATHS T floor_divide(T a, T b) {
  if (b == 0) return quotient(a, b);
  const T rest = functor::fmod(a, b);
  const T borrow = rest != 0 && is_negative(rest) != is_negative(b) ? 1 : 0;
  if constexpr (integer<T>) {
    return functor::subtract(quotient(a, b), borrow);
  } else {
    const T nearly_whole = (a - rest) / b - borrow;
    if (nearly_whole == 0) return libm::copysign(T{0}, a / b);
    const T below = libm::floor(nearly_whole);
    return nearly_whole - below > T(0.5) ? below + 1 : below;
  }
}

// Parts and signs.

template <class T>
TWIN_MATHS auto abs(T a) {
  return static_cast<part_of<T>>(magnitude(a));
}
template <class T>
TWIN_MATHS T conj(T a) {
  if constexpr (complex_number<T>) a.im = -a.im;
  return a;
}
template <class T>
TWIN_MATHS auto real(T a) {
  return converted<part_of<T>>(a);
}
template <class T>
TWIN_MATHS auto imag([[maybe_unused]] T a) {
  if constexpr (complex_number<T>) {
    return a.im;
  } else {
    return T{};
  }
}

template <class T>
TWIN_MATHS T sign(T a) {
  if constexpr (complex_number<T>) {
    using part = part_of<T>;
    if (is_infinite(a.re) != is_infinite(a.im)) {
      return is_infinite(a.re) ? T{functor::sign(a.re), 0} : T{0, functor::sign(a.im)};
    }
    const double size = magnitude(a);
    return size == 0 ? T{} : T{static_cast<part>(a.re / size), static_cast<part>(a.im / size)};
  } else {
    return is_nan(a) ? a : static_cast<T>((a > 0 ? 1 : 0) - (is_negative(a) ? 1 : 0));
  }
}

using libm::copysign, libm::nextafter;

template <floating T>
TWIN_MATHS bool signbit(T a) {
  return bits_as<word_of<T>>(a) >> (8 * sizeof(T) - 1) != 0;
}

template <short_floating T>
TWIN_MATHS T nextafter(T a, T b) {
  const f32 from = widened(a);
  const f32 to = widened(b);
  if (is_nan(from)) return a;
  if (is_nan(to) || from == to) return b;
  if (from == 0) return {static_cast<u16>((b.bits & 0x8000U) | 1U)};
  return {static_cast<u16>((from < to) == (from > 0) ? a.bits + 1 : a.bits - 1)};
}

// Choosing.

template <class T>
TWIN_MATHS T minimum(T a, T b) {
  return b < a || is_nan(b) ? b : a;
}
template <class T>
TWIN_MATHS T maximum(T a, T b) {
  return b > a || is_nan(b) ? b : a;
}
template <class T>
TWIN_MATHS T clip(T a, T low, T high) {
  return functor::minimum(functor::maximum(a, low), high);
}
template <class T>
TWIN_MATHS T where(bool first, T a, T b) {
  return first ? a : b;
}

// Rounding, which leaves integers as they are.

#define TWIN_ROUNDING(name, library)                     \
  template <class T>                                     \
  TWIN_MATHS T name(T a) {                               \
    if constexpr (complex_number<T>) {                   \
      return {libm::library(a.re), libm::library(a.im)}; \
    } else if constexpr (floating<T>) {                  \
      return libm::library(a);                           \
    } else {                                             \
      return a;                                          \
    }                                                    \
  }
TWIN_ROUNDING(floor, floor)
TWIN_ROUNDING(ceil, ceil)
TWIN_ROUNDING(trunc, trunc)
TWIN_ROUNDING(round, rint)
TWIN_ROUNDING(rint, rint)
#undef TWIN_ROUNDING

// Elementary functions. On the CPU, those of complex numbers are the C library's too.

#ifdef __CUDACC__
#define TWIN_ELEMENTARY(name) using libm::name, portable::name;
#else
#define TWIN_ELEMENTARY(name)                                      \
  using libm::name;                                                \
  template <floating T>                                            \
  complex<T> name(complex<T> z) {                                  \
    const std::complex<T> w = std::name(std::complex(z.re, z.im)); \
    return {w.real(), w.imag()};                                   \
  }
#endif
TWIN_ELEMENTARY(sqrt)
TWIN_ELEMENTARY(exp)
TWIN_ELEMENTARY(log)
TWIN_ELEMENTARY(sin)
TWIN_ELEMENTARY(cos)
TWIN_ELEMENTARY(tan)
TWIN_ELEMENTARY(asin)
TWIN_ELEMENTARY(acos)
TWIN_ELEMENTARY(atan)
TWIN_ELEMENTARY(sinh)
TWIN_ELEMENTARY(cosh)
TWIN_ELEMENTARY(tanh)
TWIN_ELEMENTARY(asinh)
TWIN_ELEMENTARY(acosh)
TWIN_ELEMENTARY(atanh)
#undef TWIN_ELEMENTARY

using libm::atan2, libm::cbrt, libm::erf, libm::exp2, libm::expm1, libm::log10, libm::log1p,
    libm::log2;

/// CUDA's may round up, and so overflow, where the smaller side is too small to count.
template <floating T>
TWIN_MATHS T hypot(T x, T y) {
  const T a = libm::fabs(x);
  const T b = libm::fabs(y);
  constexpr T negligible = is_same<T, f32> ? 0x1p-13 : 0x1p-27;
  if (b < a * negligible) return a;
  return a < b * negligible ? b : libm::hypot(a, b);
}

template <floating T>
TWIN_MATHS complex<T> exp2(complex<T> z) {
  return functor::exp(complex<T>{z.re * T(ln2), z.im * T(ln2)});
}

template <floating T>
TWIN_MATHS complex<T> expm1(complex<T> z) {
  const complex<T> plain = functor::exp(z);
  if (!is_finite(z) || libm::fabs(z.re) > 1) return {plain.re - 1, plain.im};
  const T half_sine = libm::sin(z.im / 2);
  return {libm::expm1(z.re) * libm::cos(z.im) - 2 * half_sine * half_sine, plain.im};
}

template <floating T>
TWIN_MATHS complex<T> log1p(complex<T> z) {
  const complex<T> plain = functor::log(complex<T>{1 + z.re, z.im});
  if (!(libm::fabs(z.re) + libm::fabs(z.im) < T(0.5))) return plain;
  return {libm::log1p(z.re * (2 + z.re) + z.im * z.im) / 2, plain.im};
}

template <floating T>
TWIN_MATHS complex<T> log2(complex<T> z) {
  const complex<T> natural = functor::log(z);
  return {natural.re / T(ln2), natural.im / T(ln2)};
}

template <floating T>
TWIN_MATHS complex<T> log10(complex<T> z) {
  const complex<T> natural = functor::log(z);
  return {natural.re / T(ln10), natural.im / T(ln10)};
}

template <floating T>
TWIN_MATHS T logaddexp(T a, T b) {
  if (a == b) return a + T(ln2);  // Equal infinities have no difference.
  return functor::maximum(a, b) + libm::log1p(libm::exp(-libm::fabs(a - b)));
}

template <class T>
TWIN_MATHS T pow(T base, T exponent) {
  if constexpr (integer<T>) {
    return whole_power(base, exponent);
  } else if constexpr (complex_number<T>) {
    if (exponent.re == 0 && exponent.im == 0) return one<T>();
    if (base.re == 0 && base.im == 0 && exponent.re > 0) return {};
    // A logarithm would make i^2 only nearly -1. Products turn an overflow into NaN, though.
    constexpr int least_by_logarithm = 100;
    const auto whole = libm::floor(exponent.re);
    if (exponent.re == whole && exponent.im == 0 && libm::fabs(whole) < least_by_logarithm) {
      const T result = whole_power(base, static_cast<int>(whole));
      if (is_finite(result)) return result;
    }
    return functor::exp(product(exponent, functor::log(base)));
  } else {
    return libm::pow(base, exponent);
  }
}

// Comparisons and tests.

template <class T>
TWIN_MATHS bool equal(T a, T b) {
  if constexpr (complex_number<T>) {
    return a.re == b.re && a.im == b.im;
  } else {
    return a == b;
  }
}
template <class T>
TWIN_MATHS bool not_equal(T a, T b) {
  return !functor::equal(a, b);
}
template <class T>
TWIN_MATHS bool less(T a, T b) {
  return a < b;
}
template <class T>
TWIN_MATHS bool less_equal(T a, T b) {
  return a <= b;
}
template <class T>
TWIN_MATHS bool greater(T a, T b) {
  return a > b;
}
template <class T>
TWIN_MATHS bool greater_equal(T a, T b) {
  return a >= b;
}
template <class T>
TWIN_MATHS bool isnan(T a) {
  return is_nan(a);
}
template <class T>
TWIN_MATHS bool isinf(T a) {
  return is_infinite(a);
}
template <class T>
TWIN_MATHS bool isfinite(T a) {
  return is_finite(a);
}

// Logic and bits.

TWIN_MATHS bool logical_and(bool a, bool b) { return a && b; }
TWIN_MATHS bool logical_or(bool a, bool b) { return a || b; }
TWIN_MATHS bool logical_xor(bool a, bool b) { return a != b; }
TWIN_MATHS bool logical_not(bool a) { return !a; }

template <class T>
TWIN_MATHS T bitwise_and(T a, T b) {
  return static_cast<T>(a & b);
}
template <class T>
TWIN_MATHS T bitwise_or(T a, T b) {
  return static_cast<T>(a | b);
}
template <class T>
TWIN_MATHS T bitwise_xor(T a, T b) {
  return static_cast<T>(a ^ b);
}
template <class T>
TWIN_MATHS T bitwise_invert(T a) {
  if constexpr (is_same<T, bool>) {
    return !a;
  } else {
    return static_cast<T>(~a);
  }
}
template <class T>
TWIN_MATHS T bitwise_left_shift(T a, T b) {
  return wrapping(b) < 8 * sizeof(T) ? static_cast<T>(wrapping(a) << wrapping(b)) : T{0};
}
template <class T>
TWIN_MATHS T bitwise_right_shift(T a, T b) {
  if (wrapping(b) < 8 * sizeof(T)) return static_cast<T>(a >> wrapping(b));
  return static_cast<T>(is_negative(a) ? -1 : 0);
}
template <class T>
TWIN_MATHS u8 bitwise_count(T a) {
  return static_cast<u8>(bits_set(magnitude(a)));
}

// For the library's own use.

/// An unsigned number that orders as `a` does. The two zeros have one key, and so have all NaNs.
template <class T>
TWIN_MATHS word_of<T> sort_key(T a) {
  using key = word_of<T>;
  constexpr key sign_bit = key{1} << (8 * sizeof(T) - 1);
  if constexpr (floating<T>) {
    const auto bits = bits_as<key>(a);
    const key flip = 0 - bits / sign_bit;  // All ones or none: a branch would be a coin toss.
    return (sign_bit + (((bits & ~sign_bit) ^ flip) - flip)) | (0 - static_cast<key>(is_nan(a)));
  } else {
    return static_cast<key>(a) + (signed_integer<T> ? sign_bit : 0);
  }
}

}  // namespace twin::detail::maths::functor
