#pragma once

// Random numbers as functions of a counter and a key. The C libraries of two devices round
// differently, so the logarithm and cosine here are series in exactly rounded arithmetic.

#include "ops/maths/arithmetic.hpp"

namespace twin::detail::maths {

struct random_block {
  u64 low;
  u64 high;
};

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw, with the upper half of its counter zero.
TWIN_MATHS random_block philox(u64 counter, u64 key) {
  u32 x[4] = {static_cast<u32>(counter), static_cast<u32>(counter >> 32U), 0, 0};
  u32 keys[2] = {static_cast<u32>(key), static_cast<u32>(key >> 32U)};
  for (int round = 0; round < 10; ++round) {
    const u64 first = u64{0xD2511F53} * x[0];
    const u64 second = u64{0xCD9E8D57} * x[2];
    x[0] = static_cast<u32>(second >> 32U) ^ x[1] ^ keys[0];
    x[1] = static_cast<u32>(second);
    x[2] = static_cast<u32>(first >> 32U) ^ x[3] ^ keys[1];
    x[3] = static_cast<u32>(first);
    keys[0] += 0x9E3779B9;
    keys[1] += 0xBB67AE85;
  }
  return {x[0] | u64{x[1]} << 32U, x[2] | u64{x[3]} << 32U};
}

/// `1 / Odd + x / (Odd + 2) + x^2 / (Odd + 4) ...`, of which `s` times the first is atanh(s) at x =
/// s^2.
template <int Odd = 1>
TWIN_MATHS f64 atanh_series(f64 x) {
  if constexpr (Odd == 21) {
    return 1.0 / Odd;
  } else {
    return 1.0 / Odd + x * atanh_series<Odd + 2>(x);
  }
}

/// `1 - x / (N (N + 1)) * (1 - ...)`, of which `t` times the first is sin(t) at x = t^2.
template <int N = 2>
TWIN_MATHS f64 sine_series(f64 x) {
  if constexpr (N == 22) {
    return 1;
  } else {
    return 1 - x * (1.0 / (N * (N + 1))) * sine_series<N + 2>(x);
  }
}

/// The logarithm of a positive normal number.
TWIN_MATHS f64 exact_log(f64 x) {
  // x = fraction * 2^exponent, with the fraction between the roots of 1/2 and 2.
  const i64 exponent = (bits_as<i64>(x) - 0x3FE6A09E667F3BCD) >> 52;
  const auto fraction = bits_as<f64>(bits_as<i64>(x) - exponent * (i64{1} << 52));
  const f64 s = (fraction - 1) / (fraction + 1);
  return static_cast<f64>(exponent) * ln2 + 2 * s * atanh_series(s * s);
}

namespace functor {

TWIN_MATHS u64 random_bits(u64 counter, u64 key) { return philox(counter, key).low; }

/// From 0 to `span` less 1, or any number if `span` is 0. The bias is under 2^-64.
TWIN_MATHS u64 random_below(u64 counter, u64 key, u64 span) {
  const random_block block = philox(counter, key);
  if (span == 0) return block.high;
  const u64 middle = block.high * span;
  return high_product(block.high, span) + (middle + high_product(block.low, span) < middle ? 1 : 0);
}

/// Box and Muller's method, with an angle from -pi/2 to pi/2.
TWIN_MATHS f64 random_normal(u64 counter, u64 key) {
  const random_block block = philox(counter, key);
  const f64 height = static_cast<f64>(static_cast<i64>(block.low >> 11U) + 1) * 0x1p-53;
  const f64 angle = (static_cast<f64>(static_cast<i64>(block.high) >> 12) + 0.5) * (0x1p-52 * pi);
  return libm::sqrt(-2 * exact_log(height)) * (angle * sine_series(angle * angle));
}

}  // namespace functor

}  // namespace twin::detail::maths
