#pragma once

// Conversions between all the number types.

#ifndef __CUDACC__
#include <twin/half.hpp>
#endif

#include "ops/maths/arithmetic.hpp"

namespace twin::detail::maths {

TWIN_MATHS f32 widened(bf16 x) { return bits_as<f32>(static_cast<u32>(x.bits) << 16U); }

TWIN_MATHS bf16 as_bf16(f32 x) {
  const auto bits = bits_as<u32>(x);
  const u32 rounded = is_nan(x) ? bits | 0x400000U : bits + 0x7FFFU + (bits >> 16U & 1U);
  return {static_cast<u16>(rounded >> 16U)};
}

#ifdef __CUDACC__
TWIN_MATHS f32 widened(f16 x) {
  f32 result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x.bits));
  return result;
}

TWIN_MATHS f16 as_f16(f32 x) {
  f16 result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(x));
  return result;
}
#else
inline f32 widened(f16 x) { return bits_as<half>(x); }
inline f16 as_f16(f32 x) { return bits_as<f16>(half(x)); }
#endif

/// The nearest float whose last bit is set, unless one is exact. Rounding that to fewer bits gives
/// what rounding `x` would.
TWIN_MATHS f32 rounded_to_odd(f64 x) {
  const auto nearest = static_cast<f32>(x);
  const u32 toward_zero = bits_as<u32>(nearest) - (libm::fabs(nearest) > libm::fabs(x) ? 1 : 0);
  return bits_as<f32>(toward_zero | (nearest != x ? 1U : 0U));
}

/// A number that is not NaN, rounded toward zero, or the nearest limit.
template <integer To, floating From>
TWIN_MATHS To saturated(From a) {
#ifdef __CUDACC__
  // A GPU's own conversions saturate, and need no branch.
  constexpr bool is_float = is_same<From, f32>;
  if constexpr (is_same<To, i64>) {
    return is_float ? __float2ll_rz(a) : __double2ll_rz(a);
  } else if constexpr (is_same<To, u64>) {
    return is_float ? __float2ull_rz(a) : __double2ull_rz(a);
  } else if constexpr (is_same<To, u32>) {
    return is_float ? __float2uint_rz(a) : __double2uint_rz(a);
  } else {
    const int whole = is_float ? __float2int_rz(a) : __double2int_rz(a);
    return static_cast<To>(::min(::max(whole, int{lowest<To>()}), int{highest<To>()}));
  }
#else
  if (a <= static_cast<From>(lowest<To>())) return lowest<To>();
  return a >= static_cast<From>(highest<To>()) ? highest<To>() : static_cast<To>(a);
#endif
}

/// Whether `saturated` takes NaN after all.
#ifdef __CUDACC__
template <class To, class From>
inline constexpr bool gives_zero_for_nan = is_same<From, f32> && one_of<To, i32, u32>;
#else
template <class To, class From>
inline constexpr bool gives_zero_for_nan = false;
#endif

template <class To, class From>
TWIN_MATHS To converted(From a) {
  if constexpr (is_same<To, From>) {
    return a;
  } else if constexpr (short_floating<From>) {
    return converted<To>(widened(a));
  } else if constexpr (complex_number<From> && is_same<To, bool>) {
    return a.re != 0 || a.im != 0;
  } else if constexpr (complex_number<From> && complex_number<To>) {
    return {static_cast<part_of<To>>(a.re), static_cast<part_of<To>>(a.im)};
  } else if constexpr (complex_number<From>) {
    return converted<To>(a.re);
  } else if constexpr (complex_number<To>) {
    return {static_cast<part_of<To>>(a), 0};
  } else if constexpr (short_floating<To>) {
    constexpr bool fits_a_float = sizeof(From) < 4 || is_same<From, f32>;
    const f32 x = fits_a_float ? static_cast<f32>(a) : rounded_to_odd(static_cast<f64>(a));
    if constexpr (is_same<To, f16>) {
      return as_f16(x);
    } else {
      return as_bf16(x);
    }
  } else if constexpr (is_same<To, bool>) {
    return a != 0;
  } else if constexpr (integer<To> && floating<From>) {
    return !gives_zero_for_nan<To, From> && is_nan(a) ? To{0} : saturated<To>(a);
  } else {
    return static_cast<To>(a);  // NOLINT(bugprone-signed-char-misuse): it is a number
  }
}

/// Makes each byte of a word 1 unless it is 0. As in NumPy, a stored boolean is true if it is any
/// other byte, and Pillow's masks hold 255.
template <class Word>
TWIN_MATHS Word truths(Word bytes) {
  constexpr auto ones = static_cast<Word>(0x0101010101010101);
  constexpr Word low_bits = ones * 0x7F;
  return (((bytes & low_bits) + low_bits) | bytes) >> 7U & ones;
}

/// `sum`, for 16-bit floats too.
template <class T>
TWIN_MATHS T stored_sum(T a, T b) {
  if constexpr (short_floating<T>) {
    return converted<T>(widened(a) + widened(b));
  } else {
    return sum(a, b);
  }
}

/// The greater or the lesser of two real numbers, 16-bit floats too. NaN wins.
template <class T>
TWIN_MATHS T stored_extreme(T a, T b, bool greater) {
  using wide = either<short_floating<T>, f32, T>;
  const auto x = converted<wide>(a);
  const auto y = converted<wide>(b);
  return (greater ? y > x : y < x) || is_nan(y) ? b : a;
}

}  // namespace twin::detail::maths
