// The parts of ops/maths that a GPU uses in place of the C library, against that library.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <vector>

#include "ops/maths/complex_functions.hpp"
#include "ops/maths/conversions.hpp"
#include "ops/maths/random.hpp"

namespace twin_test {
namespace {

namespace maths = twin::detail::maths;

template <class T>
std::vector<T> awkward_reals() {
  using limits = std::numeric_limits<T>;
  std::vector<T> values{0,
                        limits::denorm_min(),
                        limits::min(),
                        T(1e-20),
                        T(1e-5),
                        T(0.3),
                        T(0.999),
                        1,
                        T(1.001),
                        2,
                        19,
                        30,
                        T(88.9),
                        710,
                        T(1e9),
                        T(1e20),
                        limits::max(),
                        limits::infinity()};
  for (std::size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  values.push_back(limits::quiet_NaN());
  return values;
}

/// C leaves the signs of zeros and infinities open where an operand is not finite.
template <class T>
bool is_close_part(T found, T expected, T size, bool signs_count) {
  if (std::isnan(expected)) return std::isnan(found);
  if (!signs_count) {
    found = std::abs(found);
    expected = std::abs(expected);
  }
  using limits = std::numeric_limits<T>;
  return std::signbit(found) == std::signbit(expected) &&
         (found == expected ||
          std::abs(found - expected) <= 8 * limits::epsilon() * size + limits::min());
}

template <class T, class Own, class Library>
void expect_as_library(const char* name, const Own& own, const Library& library) {
  for (const T x : awkward_reals<T>()) {
    for (const T y : awkward_reals<T>()) {
      const maths::complex<T> found = own(maths::complex<T>{x, y});
      const std::complex<T> expected = library(std::complex(x, y));
      const auto finite = [](T part) { return std::isfinite(part) ? std::abs(part) : 0; };
      const T size = std::max(finite(expected.real()), finite(expected.imag()));
      const bool signs_count = std::isfinite(x) && std::isfinite(y);
      ASSERT_TRUE(is_close_part(found.re, expected.real(), size, signs_count) &&
                  is_close_part(found.im, expected.imag(), size, signs_count))
          << name << std::complex(x, y) << " is " << std::complex(found.re, found.im) << ", not "
          << expected;
    }
  }
}

#define EXPECT_AS_LIBRARY(name) \
  expect_as_library<T>(         \
      #name, [](auto z) { return maths::portable::name(z); }, [](auto z) { return std::name(z); })

template <class T>
void expect_all_as_library() {
  EXPECT_AS_LIBRARY(sqrt);
  EXPECT_AS_LIBRARY(exp);
  EXPECT_AS_LIBRARY(log);
  EXPECT_AS_LIBRARY(sin);
  EXPECT_AS_LIBRARY(cos);
  EXPECT_AS_LIBRARY(tan);
  EXPECT_AS_LIBRARY(sinh);
  EXPECT_AS_LIBRARY(cosh);
  EXPECT_AS_LIBRARY(tanh);
  EXPECT_AS_LIBRARY(asin);
  EXPECT_AS_LIBRARY(acos);
  EXPECT_AS_LIBRARY(atan);
  EXPECT_AS_LIBRARY(asinh);
  EXPECT_AS_LIBRARY(acosh);
  EXPECT_AS_LIBRARY(atanh);
}

TEST(portable_numbers, complex_functions_have_the_values_and_branch_cuts_of_c) {
  expect_all_as_library<float>();
  expect_all_as_library<double>();
}

/// Each value is kept, a tie goes to the even neighbour, and anything else to the nearer.
template <class Short, class Bits>
void expect_rounding_to_nearest() {
  const auto value_of = [](unsigned bits) {
    return double{std::bit_cast<Short>(static_cast<std::uint16_t>(bits))};
  };
  for (unsigned bits = 0; std::isfinite(value_of(bits + 1)); ++bits) {
    const double tie = (value_of(bits) + value_of(bits + 1)) / 2;
    for (const auto& [x, expected] : {std::pair(value_of(bits), bits),
                                      {tie, bits + bits % 2},
                                      {std::nextafter(tie, 0.0), bits},
                                      {std::nextafter(tie, 2 * tie), bits + 1},
                                      {-value_of(bits), bits + 0x8000}}) {
      ASSERT_EQ(std::bit_cast<std::uint16_t>(Short(x)), expected) << x;
      ASSERT_EQ(maths::converted<Bits>(x).bits, expected) << x;
    }
  }
  EXPECT_TRUE(std::isinf(float{Short(1e300)}));
  EXPECT_TRUE(std::isnan(float{Short(std::nan(""))}));
  EXPECT_TRUE(std::isnan(maths::converted<float>(maths::converted<Bits>(std::nan("")))));
}

TEST(portable_numbers, every_16_bit_float_is_rounded_to_as_ieee_says) {
  EXPECT_EQ(float{std::bit_cast<twin::half>(std::uint16_t{0x7BFF})}, 65504);
  EXPECT_EQ(float{std::bit_cast<twin::half>(std::uint16_t{1})}, 0x1p-24);
  EXPECT_EQ(float{std::bit_cast<twin::bfloat16>(std::uint16_t{0xC049})}, -3.140625);
  expect_rounding_to_nearest<twin::half, maths::f16>();
  expect_rounding_to_nearest<twin::bfloat16, maths::bf16>();
}

TEST(portable_numbers, the_series_behind_normal_numbers_have_full_precision) {
  for (int i = 1; i <= 1000; ++i) {
    const double height = std::ldexp(i / 1000.0, -(i % 50));
    EXPECT_NEAR(maths::exact_log(height), std::log(height), 1e-15 * -std::log(height));
    const double angle = i * std::numbers::pi / 2000;
    EXPECT_NEAR(angle * maths::sine_series(angle * angle), std::sin(angle), 1e-15);
  }
}

}  // namespace
}  // namespace twin_test
