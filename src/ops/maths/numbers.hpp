#pragma once

// The number types of kernels, and what a compiler must supply for them.
//
// The headers of this folder say what happens to single numbers. The same text is compiled for the
// CPU, by nvcc, and by NVRTC as a program runs. NVRTC has no standard library, and heavy headers
// would cost it a second for each kernel, so nothing else may be included here.

#ifndef __CUDACC_RTC__
#include <cmath>
#include <cstring>
#endif

#ifdef __CUDACC__
#define TWIN_MATHS __device__ inline
#else
#define TWIN_MATHS inline
#endif

namespace twin::detail::maths {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
using f32 = float;
using f64 = double;

// These two are only stored. A kernel computes with them as floats.
struct f16 {
  u16 bits;
};
struct bf16 {
  u16 bits;
};

// A GPU loads a complex number in one piece, which takes more alignment than std::complex has.
#ifdef __CUDACC__
inline namespace aligned {
template <class T>
struct alignas(2 * sizeof(T)) complex {
  T re;
  T im;
};
}  // namespace aligned
#else
template <class T>
struct complex {
  T re;
  T im;
};
#endif

using c64 = complex<float>;
using c128 = complex<double>;

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T, class... Types>
concept one_of = (is_same<T, Types> || ...);

template <class T>
concept signed_integer = one_of<T, i8, i16, i32, i64>;
template <class T>
concept integer = signed_integer<T> || one_of<T, u8, u16, u32, u64>;
template <class T>
concept floating = one_of<T, f32, f64>;
template <class T>
concept short_floating = one_of<T, f16, bf16>;
template <class T>
concept complex_number = one_of<T, c64, c128>;

template <bool First, class A, class B>
struct choice {
  using type = A;
};
template <class A, class B>
struct choice<false, A, B> {
  using type = B;
};
template <bool First, class A, class B>
using either = typename choice<First, A, B>::type;

/// The type of the real part of a `T`.
template <class T>
using part_of = either<is_same<T, c64>, f32, either<is_same<T, c128>, f64, T>>;

/// An unsigned type that is no narrower than a `T`, and that arithmetic does not promote.
template <class T>
using word_of = either<sizeof(T) <= 4, u32, u64>;

template <class To, class From>
TWIN_MATHS To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// The greatest value of an integer type, or infinity.
template <class T>
TWIN_MATHS T highest() {
  if constexpr (floating<T>) {
    return bits_as<f32>(0x7F800000U);
  } else {
    return static_cast<T>(~u64{0} >> (64 - 8 * sizeof(T) + (signed_integer<T> ? 1 : 0)));
  }
}

template <class T>
TWIN_MATHS T lowest() {
  if constexpr (floating<T>) {
    return -highest<T>();
  } else {
    return static_cast<T>(~highest<T>());
  }
}

/// The C library's functions of floats and doubles.
namespace libm {
#ifdef __CUDACC_RTC__
#define TWIN_LIBM(name) using ::name;
#else
#define TWIN_LIBM(name) using std::name;
#endif
// clang-format off
TWIN_LIBM(acos) TWIN_LIBM(acosh) TWIN_LIBM(asin) TWIN_LIBM(asinh) TWIN_LIBM(atan) TWIN_LIBM(atan2)
TWIN_LIBM(atanh) TWIN_LIBM(cbrt) TWIN_LIBM(ceil) TWIN_LIBM(copysign) TWIN_LIBM(cos) TWIN_LIBM(cosh)
TWIN_LIBM(erf) TWIN_LIBM(exp) TWIN_LIBM(exp2) TWIN_LIBM(expm1) TWIN_LIBM(fabs) TWIN_LIBM(floor)
TWIN_LIBM(fmod) TWIN_LIBM(hypot) TWIN_LIBM(log) TWIN_LIBM(log10) TWIN_LIBM(log1p) TWIN_LIBM(log2)
TWIN_LIBM(nextafter) TWIN_LIBM(pow) TWIN_LIBM(rint) TWIN_LIBM(sin) TWIN_LIBM(sinh) TWIN_LIBM(sqrt)
TWIN_LIBM(tan) TWIN_LIBM(tanh) TWIN_LIBM(trunc)
// clang-format on
#undef TWIN_LIBM
}  // namespace libm

}  // namespace twin::detail::maths
