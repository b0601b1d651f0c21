// Solves near overflow and underflow. The references are Gauss-Jordan elimination in long double,
// whose range holds every case, and matrices whose answers are known in closed form.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "linalg/operands.hpp"

namespace twin_test {
namespace {

using twin::matrix;
using twin::vector;

TWIN_DEVICE_SUITE(extreme_solves);

using wide = std::complex<long double>;
using wides = std::vector<wide>;

template <class T>
using limits_of = std::numeric_limits<decltype(std::abs(T{}))>;

/// The exponents of the smallest positive number and of the largest.
template <class T>
constexpr int bottom = limits_of<T>::min_exponent - limits_of<T>::digits;
template <class T>
constexpr int top = limits_of<T>::max_exponent - 1;

template <class T>
T shifted(T x, int exponent) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::ldexp(x, exponent);
  } else {
    return {std::ldexp(x.real(), exponent), std::ldexp(x.imag(), exponent)};
  }
}

template <class T, int Rank>
wides wide_values(const twin::array<T, Rank>& a) {
  const auto values = a.to_vector();
  return {values.begin(), values.end()};
}

long double wide_norm(const wides& a, index n) {
  std::vector<long double> sums(n);
  for (index i = 0; i < std::ssize(a); ++i) sums[i % n] += std::abs(a[i]);
  return std::ranges::max(sums);
}

/// The inverse and determinant of a row-major matrix, by Gauss-Jordan elimination.
struct wide_reference {
  wide_reference(wides a, index n) : inverse(n * n) {
    const long double norm = wide_norm(a, n);
    for (index i = 0; i < n; ++i) inverse[i * n + i] = 1;
    for (index k = 0; k < n; ++k) {
      index best = k;
      for (index i = k; i < n; ++i) {
        if (std::abs(a[i * n + k]) > std::abs(a[best * n + k])) best = i;
      }
      const wide pivot = a[best * n + k];
      sign *= (best == k ? pivot : -pivot) / std::abs(pivot);
      log_abs += std::log(std::abs(pivot));
      for (wides* side : {&a, &inverse}) {
        for (index j = 0; j < n; ++j) {
          std::swap((*side)[k * n + j], (*side)[best * n + j]);
          (*side)[k * n + j] /= pivot;
        }
      }
      for (index i = 0; i < n; ++i) {
        const wide factor = i == k ? 0 : a[i * n + k];
        for (index j = 0; j < n; ++j) {
          a[i * n + j] -= factor * a[k * n + j];
          inverse[i * n + j] -= factor * inverse[k * n + j];
        }
      }
    }
    rcond = 1 / (norm * wide_norm(inverse, n));
  }

  wides inverse;
  wide sign = 1;
  long double log_abs = 0;
  long double rcond = 0;
};

/// Whether every element is within a few hundred roundings of the largest expected one.
template <class T, int Rank>
testing::AssertionResult is_near(const twin::array<T, Rank>& found, const wides& expected) {
  long double largest = 0;
  for (const wide each : expected) largest = std::max(largest, std::abs(each));
  const long double allowed =
      256 * limits_of<T>::epsilon() * largest + 2.0L * limits_of<T>::denorm_min();
  const wides values = wide_values(found);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!(std::abs(values[i] - expected[i]) <= allowed)) {
      return testing::AssertionFailure() << i << " is " << values[i] << ", not " << expected[i];
    }
  }
  return testing::AssertionSuccess();
}

template <class T>
void expect_determinant(const twin::lu_factors<T>& factors, const wide_reference& expected) {
  const auto [sign, log_abs] = factors.log_determinant();
  const double allowed = 256 * limits_of<T>::epsilon() * static_cast<double>(factors.order());
  EXPECT_LT(std::abs(wide(sign) - expected.sign), allowed);
  EXPECT_NEAR(log_abs, expected.log_abs, allowed + 1e-14 * std::abs(expected.log_abs));
}

/// Row-major whole numbers below 128, well conditioned, with the dominant ones off the diagonal.
template <class T>
std::vector<T> dominant_values(generator& random, index n) {
  std::vector<T> values(n * n);
  for (T& each : values) each = random.below(n) < 4 ? random.value<T>() : T();
  for (index i = 0; i < n; ++i) values[i * n + (i + 1) % n] += static_cast<float>(100 + i % 8);
  return values;
}

template <class T, class Exponent>
matrix<T> shifted_matrix(std::vector<T> values, index n, const Exponent& exponent) {
  for (index i = 0; i < n * n; ++i) values[i] = shifted(values[i], exponent(i / n, i % n));
  return matrix<T>::from(values, {n, n});
}

TEST_P(extreme_solves, a_small_system_has_one_solution_and_condition_at_any_scale) {
  const auto check = []<class T>(T s) {
    SCOPED_TRACE(s);
    const auto a = matrix<T>::from({{s, T(3) * s}, {T(4) * s, T(2) * s}});
    EXPECT_TRUE(is_near(twin::solve(a, a.column(0)), {1, 0}));
    EXPECT_NEAR(twin::lu(a).rcond(), 1.0 / 3, 1e-5);
  };
  check(1e-40F);
  check(8e37F);
  check(1e-320);
  check(4e307);
  check(complex64(1e-40F, -1e-40F));
  check(complex64(8e37F, 8e37F));
  check(complex128(0, 1e-320));
  check(complex128(4e307, -4e307));
}

TEST_P(extreme_solves, every_result_is_right_from_the_smallest_scale_to_the_largest) {
  generator random;
  for_floating_types([&]<class T>(T) {
    constexpr int normal = limits_of<T>::min_exponent;
    // The largest order takes the libraries' blocked paths, and more rows than a block has threads.
    for (const index n : {1, 5, 40, 260}) {
      const std::vector<T> values = dominant_values<T>(random, n);
      const wide_reference unscaled({values.begin(), values.end()}, n);
      for (const int exponent : {bottom<T>, normal - 12, normal - 4, normal / 2 - 12, normal / 2, 0,
                                 top<T> / 2 - 10, top<T> / 2, top<T> - 8, top<T> - 6}) {
        if (n > 40 && exponent != bottom<T> && exponent != top<T> - 6) continue;
        SCOPED_TRACE(testing::Message() << n << " rows of " << sizeof(T) << " at 2^" << exponent);
        const auto a = shifted_matrix(values, n, [&](index, index) { return exponent; });
        wide_reference expected = unscaled;
        for (wide& each : expected.inverse) each = shifted(each, -exponent);
        expected.log_abs +=
            static_cast<long double>(n * exponent) * std::numbers::ln2_v<long double>;

        wides identity(n * n);
        for (index i = 0; i < n; ++i) identity[i * n + i] = 1;
        EXPECT_TRUE(is_near(twin::solve(a, a), identity));
        const auto factors = twin::lu(a);
        identity.resize(n);
        EXPECT_TRUE(is_near(factors.solve(a.column(0), twin::host), identity));
        if (-exponent < top<T>) {
          EXPECT_TRUE(is_near(twin::inverse(a), expected.inverse));
        }
        expect_determinant(factors, expected);
        const long double excess = factors.rcond() / expected.rcond;
        EXPECT_TRUE(excess > 0.999 && excess < 3) << excess;
      }
    }
  });
}

TEST_P(extreme_solves, rows_or_columns_may_lie_at_opposite_ends_of_the_range) {
  for_floating_types([&]<class T>(T) {
    const std::vector<T> values{1, 3, 2, 4, 2, 7, 5, 6, 1};
    const std::vector<T> x{1, -2, 3};
    const std::vector<T> b = naive_product(values, x, 3, 3, 1);
    for (const auto& exponents :
         {std::array{top<T> - 12, 0, -top<T> + 12}, std::array{0, bottom<T>, 0},
          std::array{-top<T> * 3 / 4, top<T> * 3 / 4, top<T> * 3 / 4}}) {
      SCOPED_TRACE(testing::Message() << sizeof(T) << " bytes, first at 2^" << exponents[0]);
      const auto by_rows = shifted_matrix(values, 3, [&](index i, index) { return exponents[i]; });
      std::vector<T> shifted_b = b;
      for (index i = 0; i < 3; ++i) shifted_b[i] = shifted(b[i], exponents[i]);
      EXPECT_TRUE(is_near(twin::solve(by_rows, vector<T>::from(shifted_b)), {1, -2, 3}));
      expect_determinant(twin::lu(by_rows), {wide_values(by_rows), 3});

      const auto by_columns =
          shifted_matrix(values, 3, [&](index, index j) { return exponents[j]; });
      expect_determinant(twin::lu(by_columns), {wide_values(by_columns), 3});
      if (exponents[1] == bottom<T>) continue;  // The solution would overflow.
      std::vector<T> found = twin::solve(by_columns, vector<T>::from(b)).to_vector();
      for (index j = 0; j < 3; ++j) found[j] = shifted(found[j], exponents[j]);
      EXPECT_TRUE(is_near(vector<T>::from(found), {1, -2, 3}));
    }
  });
}

TEST_P(extreme_solves, rcond_of_unevenly_scaled_rows_is_that_of_the_matrix_as_given) {
  const auto a = shifted_matrix<double>({1, 3, 2, 4, 2, 7, 5, 6, 1}, 3,
                                        [](index i, index) { return i == 1 ? -1000 : -600; });
  const long double excess = twin::lu(a).rcond() / wide_reference(wide_values(a), 3).rcond;
  EXPECT_TRUE(excess > 0.999 && excess < 3) << excess;
}

TEST_P(extreme_solves, each_right_hand_side_may_have_its_own_extreme_scale) {
  for_floating_types([]<class T>(T) {
    // Forward substitution adds the two elements of b, which would overflow.
    const auto a = matrix<T>::from({{4, 4}, {-4, 4}});
    const T huge = shifted(T(1.5), top<T>);
    const T tiny = shifted(T(8), bottom<T>);
    const auto x = twin::solve(a, matrix<T>::from({{huge, 4, tiny}, {huge, 4, tiny}}));
    EXPECT_EQ(x.to_vector(), (std::vector<T>{0, 0, 0, shifted(huge, -2), 1, shifted(tiny, -2)}));

    // Scaling must not flush the small elements of a column that also has large ones.
    const std::vector<T> both{huge, shifted(T(1.25), limits_of<T>::min_exponent)};
    EXPECT_EQ(twin::solve(matrix<T>::from({{1, 0}, {0, 1}}), vector<T>::from(both)).to_vector(),
              both);
  });
}

TEST_P(extreme_solves, a_singular_matrix_is_refused_at_any_scale) {
  for_floating_types([]<class T>(T) {
    for (const int exponent : {bottom<T>, top<T> - 2}) {
      const auto a = shifted_matrix<T>({1, 2, 2, 4}, 2, [&](index, index) { return exponent; });
      EXPECT_THROW(std::ignore = twin::lu(a), twin::singular_matrix);
    }
  });
}

TEST_P(extreme_solves, factors_that_no_scaling_keeps_in_range_are_refused) {
  // Elimination doubles the last column of Wilkinson's matrix at each step.
  constexpr index n = 140;
  std::vector<float> values(n * n);
  for (index i = 0; i < n; ++i) {
    std::fill_n(values.begin() + i * n, i, -1.0F);
    values[i * n + i] = values[i * n + n - 1] = 1;
  }
  const auto a = matrix<float>::from(values, {n, n});
  a.set_label("a");
  EXPECT_EQ(message_of<twin::error>([&] { twin::inverse_into(a, a); }),
            R"(twin::inverse_into: "a" cannot be factorised in float32: a pivot overflows or )"
            "underflows, even with its rows and columns scaled");
  EXPECT_EQ(a.to_vector(), values);
}

TEST_P(extreme_solves, a_nan_in_the_matrix_or_a_right_hand_side_propagates) {
  const double nan = std::nan("");
  const auto b = vector<double>::from({1, 1});
  EXPECT_TRUE(std::isnan(twin::solve(matrix<double>::from({{2, nan}, {1, 1}}), b).get(0)));
  const auto x = twin::solve(matrix<double>::from({{1e-310, 0}, {0, 1e-310}}),
                             matrix<double>::from({{nan, 1e-310}, {1e-310, 0}}));
  EXPECT_TRUE(std::isnan(x.get(0, 0)));
  EXPECT_TRUE(is_near(x.column(1), {1, 0}));
}

TEST_P(extreme_solves, a_nan_anywhere_in_the_matrix_shows_in_the_solution) {
  generator random;
  for_floating_types([&]<class T>(T) {
    for (const index n : {1, 2, 3, 70, 300}) {
      for (int trial = 0; trial < 4; ++trial) {
        std::vector<T> values(n * n, T(1));
        for (index i = 0; i < n; ++i) values[i * n + i] = static_cast<float>(2 * n);
        values[random.below(n * n)] = std::numeric_limits<float>::quiet_NaN();
        const auto x =
            twin::solve(matrix<T>::from(values, {n, n}), vector<T>::from(std::vector<T>(n, T(1))));
        const auto is_nan = [](T each) { return std::isnan(std::abs(each)); };
        EXPECT_TRUE(std::ranges::any_of(x.to_vector(), is_nan)) << n << " rows of " << sizeof(T);
      }
    }
  });
}

TEST_P(extreme_solves, an_infinity_does_not_make_the_matrix_singular) {
  const double infinity = std::numeric_limits<double>::infinity();
  const auto a = matrix<double>::from({{1, infinity}, {0, 1}});
  EXPECT_FALSE(std::isfinite(twin::solve(a, vector<double>::from({1, 1})).get(0)));
}

TEST(extreme_solve_limits, a_failure_during_equilibration_leaves_the_output_as_it_was) {
  for_each_failure([](const auto& throws) {
    const double s = std::ldexp(1.0, -1060);
    const auto a = matrix<double>::from({{0, 2 * s}, {4 * s, 0}});
    const std::vector<double> given{6 * s, 8 * s};
    const auto b = vector<double>::from(given);
    const bool threw = throws([&] { twin::solve_into(b, a, b); });
    EXPECT_EQ(b.to_vector(), (threw ? given : std::vector<double>{2, 3}));
  });
}

}  // namespace
}  // namespace twin_test
