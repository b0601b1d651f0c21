#pragma once

// The elementary functions of complex numbers, for GPUs, which have no C library for them. The
// branch cuts and special values are those of C99's annex G. The inverse functions follow Kahan's
// "Branch Cuts for Complex Elementary Functions".

#include "ops/maths/arithmetic.hpp"

namespace twin::detail::maths::portable {

/// Above this, 1 is lost beside a number's square root; and up to it, its square is finite.
template <class T>
inline constexpr T large = is_same<T, f32> ? 0x1p24F : 0x1p53F;

/// Up to this, `exp` is finite.
template <class T>
inline constexpr T largest_exponent = is_same<T, f32> ? 88 : 709;

template <class T>
TWIN_MATHS complex<T> times_i(complex<T> z) {
  return {-z.im, z.re};
}
template <class T>
TWIN_MATHS complex<T> over_i(complex<T> z) {
  return {z.im, -z.re};
}

template <class T>
TWIN_MATHS complex<T> sqrt(complex<T> z) {
  if (is_infinite(z.im)) return {highest<T>(), z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  if (is_infinite(z.re)) {
    const T other = is_nan(z.im) ? z.im : 0;
    if (z.re > 0) return {z.re, libm::copysign(other, z.im)};
    return {other, libm::copysign(z.re, z.im)};
  }
  const T size = libm::fabs(z.re) + libm::fabs(z.im);
  const T undo = size > large<T> ? 2 : (size < 1 / large<T> ? 1 / large<T> : 1);
  const T x = libm::fabs(z.re) / (undo * undo);
  const T root = libm::sqrt((x + libm::hypot(x, z.im / (undo * undo))) / 2) * undo;
  const T other = libm::fabs(z.im) / (2 * root);
  if (z.re >= 0) return {root, libm::copysign(other, z.im)};
  return {other, libm::copysign(root, z.im)};
}

/// `scale * exp(x) * (cosine, sine)`, which may be finite where `exp(x)` is not.
template <class T>
TWIN_MATHS complex<T> scaled_exp(T x, T scale, T cosine, T sine) {
  if (x <= largest_exponent<T>) {
    const T size = scale * libm::exp(x);
    return {size * cosine, size * sine};
  }
  const T root = libm::exp(x / 4);
  return {root * cosine * scale * root * root * root, root * sine * scale * root * root * root};
}

template <class T>
TWIN_MATHS complex<T> exp(complex<T> z) {
  if (z.im == 0) return {libm::exp(z.re), z.im};
  if (is_infinite(z.re) && !is_finite(z.im)) {
    return z.re < 0 ? complex<T>{0, 0} : complex<T>{z.re, z.im - z.im};
  }
  return scaled_exp(z.re, T(1), libm::cos(z.im), libm::sin(z.im));
}

/// log |z|.
template <class T>
TWIN_MATHS T log_modulus(complex<T> z) {
  const T x = libm::fabs(z.re);
  const T y = libm::fabs(z.im);
  const T modulus = libm::hypot(x, y);
  if (modulus > large<T>) return libm::log(libm::hypot(x / 2, y / 2)) + T(ln2);
  if (modulus < 1 / large<T>) {
    return libm::log(libm::hypot(x * large<T>, y * large<T>)) - libm::log(large<T>);
  }
  if (modulus < T(0.7) || modulus > T(1.7) || is_nan(modulus)) return libm::log(modulus);
  const T longer = x > y ? x : y;
  const T shorter = x > y ? y : x;
  return libm::log1p((longer - 1) * (longer + 1) + shorter * shorter) / 2;
}

template <class T>
TWIN_MATHS complex<T> log(complex<T> z) {
  return {log_modulus(z), libm::atan2(z.im, z.re)};
}

template <class T>
TWIN_MATHS complex<T> cosh(complex<T> z) {
  if (z.im == 0) return {libm::cosh(z.re), is_nan(z.re) ? z.im : libm::copysign(T(1), z.re) * z.im};
  if (!is_finite(z.im) && z.re == 0) return {z.im - z.im, 0};
  if (!is_finite(z.im) && is_infinite(z.re)) return {highest<T>(), z.im - z.im};
  if (libm::fabs(z.re) > largest_exponent<T>) {
    return scaled_exp(libm::fabs(z.re), T(0.5), libm::cos(z.im),
                      libm::copysign(T(1), z.re) * libm::sin(z.im));
  }
  return {libm::cosh(z.re) * libm::cos(z.im), libm::sinh(z.re) * libm::sin(z.im)};
}

template <class T>
TWIN_MATHS complex<T> sinh(complex<T> z) {
  if (z.im == 0) return {libm::sinh(z.re), z.im};
  if (!is_finite(z.im) && (z.re == 0 || is_infinite(z.re))) return {z.re, z.im - z.im};
  if (libm::fabs(z.re) > largest_exponent<T>) {
    return scaled_exp(libm::fabs(z.re), T(0.5), libm::copysign(T(1), z.re) * libm::cos(z.im),
                      libm::sin(z.im));
  }
  return {libm::sinh(z.re) * libm::cos(z.im), libm::cosh(z.re) * libm::sin(z.im)};
}

template <class T>
TWIN_MATHS complex<T> tanh(complex<T> z) {
  if (z.im == 0) return {libm::tanh(z.re), z.im};
  if (is_infinite(z.re) && !is_finite(z.im)) return {libm::copysign(T(1), z.re), 0};
  if (z.re == 0) return {z.re, libm::tan(z.im)};
  if (libm::fabs(z.re) > 20 && is_finite(z.im)) {
    const T decay = libm::exp(-libm::fabs(z.re));
    return {libm::copysign(T(1), z.re), 4 * libm::sin(z.im) * libm::cos(z.im) * decay * decay};
  }
  const T sine = libm::sinh(z.re);
  const T cosine = libm::cos(z.im);
  const T scale = sine * sine + cosine * cosine;
  return {sine * libm::cosh(z.re) / scale, libm::sin(z.im) * cosine / scale};
}

template <class T>
TWIN_MATHS complex<T> sin(complex<T> z) {
  return over_i(portable::sinh(times_i(z)));
}
template <class T>
TWIN_MATHS complex<T> cos(complex<T> z) {
  return portable::cosh(times_i(z));
}
template <class T>
TWIN_MATHS complex<T> tan(complex<T> z) {
  return over_i(portable::tanh(times_i(z)));
}

template <class T>
TWIN_MATHS bool is_large(complex<T> z) {
  return libm::fabs(z.re) > large<T> || libm::fabs(z.im) > large<T>;
}

/// The imaginary part of asin(z), given the roots of 1 - z and 1 + z.
template <class T>
TWIN_MATHS T arc_height(complex<T> minus, complex<T> plus) {
  return libm::asinh(minus.re * plus.im - minus.im * plus.re);
}

template <class T>
TWIN_MATHS complex<T> asin(complex<T> z) {
  if (is_large(z)) {
    return {libm::atan2(z.re, libm::fabs(z.im)), libm::copysign(log_modulus(z) + T(ln2), z.im)};
  }
  if (z.re == 0) return {z.re, libm::asinh(z.im)};
  const complex<T> minus = portable::sqrt(complex<T>{1 - z.re, -z.im});
  const complex<T> plus = portable::sqrt(complex<T>{1 + z.re, z.im});
  return {libm::atan2(z.re, minus.re * plus.re - minus.im * plus.im),
          libm::copysign(arc_height(minus, plus), z.im)};
}

template <class T>
TWIN_MATHS complex<T> acos(complex<T> z) {
  if (is_large(z)) {
    return {libm::atan2(libm::fabs(z.im), z.re), libm::copysign(log_modulus(z) + T(ln2), -z.im)};
  }
  if (z.re == 0) return {T(pi / 2), -libm::asinh(z.im)};
  const complex<T> minus = portable::sqrt(complex<T>{1 - z.re, -z.im});
  const complex<T> plus = portable::sqrt(complex<T>{1 + z.re, z.im});
  return {2 * libm::atan2(minus.re, plus.re), libm::copysign(arc_height(minus, plus), -z.im)};
}

template <class T>
TWIN_MATHS complex<T> asinh(complex<T> z) {
  return over_i(portable::asin(times_i(z)));
}

template <class T>
TWIN_MATHS complex<T> acosh(complex<T> z) {
  const complex<T> angle = portable::acos(z);
  return {libm::fabs(angle.im), libm::copysign(angle.re, z.im)};
}

template <class T>
TWIN_MATHS complex<T> atanh(complex<T> z) {
  const T x = libm::fabs(z.re);
  const T y = libm::fabs(z.im);
  complex<T> result{};
  if (is_large(z)) {
    const T modulus = libm::hypot(x / 2, y / 2);
    result = {is_infinite(z) ? 0 : x / 4 / modulus / modulus,
              is_nan(y) || (is_nan(x) && is_finite(y)) ? x + y : T(pi / 2)};
  } else if (x == 0) {
    result = {0, libm::atan(y)};
  } else {
    result = {x == 1 ? (libm::log(libm::hypot(y, T(2))) - libm::log(y)) / 2
                     : libm::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4,
              libm::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
  }
  return {libm::copysign(result.re, z.re), libm::copysign(result.im, z.im)};
}

template <class T>
TWIN_MATHS complex<T> atan(complex<T> z) {
  return over_i(portable::atanh(times_i(z)));
}

}  // namespace twin::detail::maths::portable
