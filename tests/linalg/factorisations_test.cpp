// What is particular to C++, and the promises. The Python tests compare the numbers with NumPy's.

#include <complex>
#include <thread>

#include "support/checks.hpp"

namespace twin_test {
namespace {

TWIN_DEVICE_SUITE(factorisations);

using doubles = std::vector<double>;
using stack = twin::array<double, 3>;

testing::AssertionResult are_near(const doubles& found, const doubles& expected) {
  const auto near = [](double x, double y) { return std::abs(x - y) <= 1e-12 * (1 + std::abs(y)); };
  if (std::ranges::equal(found, expected, near)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(found);
}

/// Matrix `k` has `k + 3` on its diagonal and -1 beside it, so its eigenvalues are known.
stack second_differences(index count, index n) {
  stack a({count, n, n});
  for (index k = 0; k < count; ++k) {
    for (index i = 0; i < n; ++i) {
      a.set(k, i, i, static_cast<double>(k + 3));
      if (i == 0) continue;
      a.set(k, i, i - 1, -1);
      a.set(k, i - 1, i, -1);
    }
  }
  return a;
}

doubles their_eigenvalues(index count, index n) {
  doubles values;
  for (index k = 0; k < count; ++k) {
    for (index i = 1; i <= n; ++i) {
      const double angle = M_PI * static_cast<double>(i) / static_cast<double>(n + 1);
      values.push_back(static_cast<double>(k + 3) - 2 * std::cos(angle));
    }
  }
  return values;
}

/// Each gives `b` back by way of some factorisation of `a`.
const std::vector<stack (*)(const stack& a, const stack& b)> round_trips{
    [](const stack& a, const stack& b) {
      return twin::cholesky_solve(twin::cholesky(a), twin::matmul(a, b));
    },
    [](const stack& a, const stack& b) { return twin::solve_batched(a, twin::matmul(a, b)); },
    [](const stack& a, const stack& b) { return twin::lstsq(a, twin::matmul(a, b)).x; },
    [](const stack& a, const stack& b) { return twin::matmul(twin::pinv(a), twin::matmul(a, b)); },
    [](const stack& a, const stack& b) {
      const auto [q, r] = twin::qr(a);
      const stack turned = twin::permute(q, twin::axis{0, 2, 1});
      return twin::solve_triangular(r, twin::matmul(turned, twin::matmul(a, b)),
                                    twin::triangle::upper);
    },
    [](const stack& a, const stack& b) {
      const stack v = twin::eigh(a).vectors;
      return twin::matmul(v, twin::matmul(twin::permute(v, twin::axis{0, 2, 1}), b));
    }};

TEST_P(factorisations, agree_with_known_spectra) {
  for (const index n : {3, 20, 40}) {
    const stack a = second_differences(2, n);
    const doubles expected = their_eigenvalues(2, n);
    EXPECT_TRUE(are_near(twin::eigvalsh(a).to_vector(), expected));
    EXPECT_TRUE(are_near(twin::flip(twin::svd(a).s, twin::axis{1}).to_vector(), expected));
    EXPECT_TRUE(are_near(twin::matrix_norm(a, twin::norm_kind::two).to_vector(),
                         {expected[n - 1], expected.back()}));
    EXPECT_EQ(twin::matrix_rank(a).to_vector(), (std::vector{n, n}));
    const double product =
        std::reduce(expected.begin(), expected.begin() + n, 1.0, std::multiplies());
    EXPECT_TRUE(are_near({twin::det(a).get(0)}, {product}));
  }
}

using complex = std::complex<double>;
using complex_stack = twin::array<complex, 3>;

/// The parts of each `left(k, i, :) . right(k, :, j)`, added on the host, for square matrices.
template <class Left, class Right>
doubles parts_of_products(index count, index n, const Left& left, const Right& right) {
  doubles parts;
  for (index at = 0; at < count * n * n; ++at) {
    const index k = at / (n * n);
    complex sum;
    for (index m = 0; m < n; ++m) sum += left(k, at / n % n, m) * right(k, m, at % n);
    parts.insert(parts.end(), {sum.real(), sum.imag()});
  }
  return parts;
}

auto elements_of(const complex_stack& a) {
  return [values = a.to_vector(), n = a.shape()[1]](index k, index i, index j) {
    return values[static_cast<std::size_t>((k * n + i) * n + j)];
  };
}

auto adjoint_of(const complex_stack& a) {
  return [at = elements_of(a)](index k, index i, index j) { return std::conj(at(k, j, i)); };
}

complex identity(index /*k*/, index i, index j) { return i == j ? 1 : 0; }

/// Positive definite, and with no real element off the diagonal.
complex_stack hermitian(index count, index n) {
  std::vector<complex> values;
  for (index at = 0; at < count * n * n; ++at) {
    const index k = at / (n * n);
    const index i = at / n % n;
    const index j = at % n;
    const auto angle = static_cast<double>((i - j) * (i * j + k + 1));
    values.push_back(i == j ? complex(static_cast<double>(n + i)) : std::polar(1.0, angle));
  }
  return complex_stack::from(values, {count, n, n});
}

TEST_P(factorisations, complex_factors_multiply_back) {
  constexpr index count = 5;
  for (const index n : {2, 3, 4, 9}) {
    SCOPED_TRACE(n);
    const complex_stack a = hermitian(count, n);
    const auto product = [n](const auto& left, const auto& right) {
      return parts_of_products(count, n, left, right);
    };
    const doubles whole = product(elements_of(a), identity);
    const doubles ones = product(identity, identity);

    const complex_stack l = twin::cholesky(a);
    EXPECT_TRUE(are_near(product(elements_of(l), adjoint_of(l)), whole));
    const auto [q, r] = twin::qr(a);
    EXPECT_TRUE(are_near(product(elements_of(q), elements_of(r)), whole));
    EXPECT_TRUE(are_near(product(adjoint_of(q), elements_of(q)), ones));
    EXPECT_TRUE(are_near(product(elements_of(a), elements_of(twin::inverse_batched(a))), ones));

    // The matrices are definite, so both of these are V diag(values) V^H.
    const auto rebuilt = [&](const complex_stack& left, const doubles& values, const auto& right) {
      const auto at = elements_of(left);
      const auto scaled = [&](index k, index i, index j) {
        return at(k, i, j) * values[static_cast<std::size_t>(k * n + j)];
      };
      return product(scaled, right);
    };
    const auto [values, vectors] = twin::eigh(a);
    EXPECT_TRUE(are_near(rebuilt(vectors, values.to_vector(), adjoint_of(vectors)), whole));
    const auto [u, s, vh] = twin::svd(a);
    EXPECT_TRUE(are_near(rebuilt(u, s.to_vector(), elements_of(vh)), whole));
  }
}

TEST_P(factorisations, cholesky_reads_either_triangle_of_any_layout) {
  constexpr index count = 2;
  constexpr index n = 70;  // Two tiles of a GPU's copy, and part of a third.
  const complex_stack a = hermitian(count, n);
  const doubles whole = parts_of_products(count, n, elements_of(a), identity);
  const auto turned = [](const complex_stack& x) { return twin::permute(x, twin::axis{0, 2, 1}); };
  const auto room = [](index columns) { return complex_stack({count, n, columns}); };
  for (const twin::triangle part : {twin::triangle::lower, twin::triangle::upper}) {
    const bool lower = part == twin::triangle::lower;
    std::vector<complex> half = a.to_vector();
    for (index at = 0; at < std::ssize(half); ++at) {
      const index right_of_diagonal = at % n - at / n % n;
      if (lower ? right_of_diagonal > 0 : right_of_diagonal < 0) half.begin()[at] = NAN;
    }
    for (const complex_stack& given :
         {room(n), turned(room(n)), room(n + 3).slice(twin::all, twin::all, twin::range{1, n + 1}),
          complex_stack(twin::flip(room(n), twin::axis{2}))}) {
      twin::copy(complex_stack::from(half, a.shape()), given);
      const complex_stack factor = twin::cholesky(given, part);
      EXPECT_TRUE(
          are_near(lower ? parts_of_products(count, n, elements_of(factor), adjoint_of(factor))
                         : parts_of_products(count, n, adjoint_of(factor), elements_of(factor)),
                   whole));
    }
  }
}

TEST_P(factorisations, norms_take_columns_or_rows) {
  const auto a = twin::matrix<std::complex<float>>::from({{{3, 4}, {0, 12}}, {{1, 0}, {0, 0}}});
  EXPECT_EQ(twin::matrix_norm(a, twin::norm_kind::one).get(), 12);
  EXPECT_EQ(twin::matrix_norm(a, twin::norm_kind::infinity).get(), 17);
  EXPECT_FLOAT_EQ(twin::matrix_norm(a).get(), std::sqrt(170.0F));
}

TEST_P(factorisations, least_squares_take_batches) {
  const auto a = stack::from(doubles{1, 1, 1, 1, 2, 2}, {2, 3, 1});
  const auto [x, residuals, rank, values] = twin::lstsq(a, twin::vector<double>::from({1, 2, 6}));
  EXPECT_TRUE(are_near(x.to_vector(), {3, 17 / 9.0}));
  EXPECT_TRUE(are_near(residuals.to_vector(), {14, 41 - 17 * 17 / 9.0}));
  EXPECT_TRUE(are_near(values.to_vector(), {std::sqrt(3.0), 3}));
  EXPECT_EQ(rank.to_vector(), (std::vector<index>{1, 1}));
}

TEST_P(factorisations, bad_operands_are_named) {
  const stack a({2, 3, 3});
  a.set_label("a");
  EXPECT_TRUE(throws<twin::shape_error>([&] { (void)twin::lstsq(a, twin::vector<double>(4)); },
                                        {"twin::lstsq", "rows differ", "\"a\" is 2 x 3 x 3"}));
  EXPECT_ERROR(shape_error, twin::solve_batched(a, stack({3, 3, 1})));
  EXPECT_ERROR(shape_error, twin::eigh(stack({2, 3, 4})));
  EXPECT_ERROR(not_positive_definite, twin::cholesky(a));
  EXPECT_ERROR(singular_matrix, twin::inverse_batched(a));
  EXPECT_ERROR(error, twin::matrix_rank(a, NAN));
  const auto open = a.read_write(twin::host);
  EXPECT_ERROR(access_error, twin::qr(a));
}

TEST_P(factorisations, threads_share_an_operand_on_their_own_streams) {
  const stack a = second_differences(2, 6);
  const stack b = second_differences(1, 6);
  const doubles expected = twin::tile(b, {2, 1, 1}).to_vector();
  std::vector<std::jthread> threads;
  threads.reserve(round_trips.size());
  for (const auto trip : round_trips) {
    threads.emplace_back([&, trip] {
      const twin::use own{twin::stream(gpu())};
      for (int i = 0; i < 5; ++i) EXPECT_TRUE(are_near(trip(a, b).to_vector(), expected));
    });
  }
}

TEST(factorisations_on_sim, a_failed_call_loses_nothing) {
  const twin::device gpu = fresh_sims(1)[0];
  const twin::use guard(gpu);
  for (const index n : {3, 5}) {
    const stack a = second_differences(2, n);
    const doubles values = a.to_vector();
    for (const auto trip : round_trips) {
      int failures = 0;
      for (index nth = 1, reached = 1; nth <= reached; ++nth) {
        const index before = twin::sim::call_count(gpu);
        stack result;
        twin::sim::fail_call(gpu, nth);
        const bool failed = did_throw<twin::error>([&] { result = trip(a, a); });
        twin::sim::fail_call(gpu, 0);
        reached = failed ? nth + 1 : twin::sim::call_count(gpu) - before;
        failures += failed ? 1 : 0;
        ASSERT_TRUE(failed || are_near(result.to_vector(), values));
        ASSERT_EQ(a.to_vector(), values);
      }
      EXPECT_GT(failures, 0);
    }
  }
  EXPECT_EQ(twin::memory_in_use(gpu), 0);
}

}  // namespace
}  // namespace twin_test
