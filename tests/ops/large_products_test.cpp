// Products of operands that the device cannot hold.

#include <complex>

#include "ops/large_operands.hpp"

namespace twin_test {
namespace {

TWIN_GPU_SUITE(large_products);

using twin::range;
using longs = std::vector<std::int64_t>;

template <class T>
longs times(const T* matrix, index rows, const longs& x) {
  longs y(static_cast<std::size_t>(rows));
  for (std::int64_t& sum : y) {
    for (const std::int64_t each : x) sum += static_cast<std::int64_t>(*matrix++) * each;
  }
  return y;
}

/// Freivalds's test of `c = a b`, for row-major matrices of whole numbers. One wrong element always
/// fails it.
template <class T>
bool is_product(const T* c, const T* a, const T* b, index m, index k, index n) {
  dice random(9);
  longs x(static_cast<std::size_t>(n));
  for (std::int64_t& each : x) each = random.between(1, 1000);
  return times(c, m, x) == times(a, m, times(b, k, x));
}

template <class T>
void check_any_product(const small_device& small, dice& random) {
  const index order = order_of_budget<T>(small);
  const auto extent = [&] { return random.between(order * 3 / 4, order * 3 / 2); };
  std::array extents{extent(), extent(), extent()};
  if (random.one_in(2)) {  // One is long, and one or both of the others short.
    extents = {extent() * 30, random.between(1, order / 12), random.among({1, 2, order / 12})};
    std::swap(extents[0], random.pick(extents));
  }
  const auto [m, k, n] = extents;
  SCOPED_TRACE(testing::Message() << m << " x " << k << " x " << n);
  const auto x = small_numbers<T>(random, m * k);
  const auto y = small_numbers<T>(random, k * n);
  const auto z = small_numbers<T>(random, m * n);
  const auto a = any_view(random, m, k, x);
  const auto b = any_view(random, k, n, y);
  const auto c = any_view(random, m, n, z);
  const bool adds = random.one_in(2);
  twin::gemm(2, a, b, adds ? -3 : 0, c);

  std::vector<T> found = c.to_vector();
  for (std::size_t i = 0; i < z.size(); ++i) found[i] += adds ? 3 * z[i] : 0;
  std::vector<T> doubled = y;
  for (T& each : doubled) each *= 2;
  EXPECT_TRUE(is_product(found.data(), x.data(), doubled.data(), m, k, n));
}

TEST_P(large_products, any_views_of_any_shapes_multiply) {
  const small_device small(gpu());
  for (int seed = 0; seed < seeds(GetParam() == "cuda" ? 4 : 24) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    dice random(static_cast<std::uint64_t>(seed));
    (seed % 4 == 3 ? check_any_product<int> : check_any_product<double>)(small, random);
  }
}

TEST_P(large_products, a_tall_matrix_and_its_result_cross_the_link_once) {
  const small_device small(gpu());
  dice random(1);
  const index k = 32;
  const index m = 4 * small.budget() / (8 * k);
  const auto x = small_numbers<double>(random, m * k);
  const auto y = small_numbers<double>(random, k * k);
  const auto a = twin::matrix<double>::from(x, {m, k}, host);
  const auto b = twin::matrix<double>::from(y, {k, k}, host);
  meter link;
  const auto c = twin::dot(a, b).to_vector();
  EXPECT_EQ(link.take(), (traffic{8 * (m + k) * k, 8 * m * k}));
  EXPECT_TRUE(is_product(c.data(), x.data(), y.data(), m, k, k));

  // The two operands of a Gram matrix are the same rows, which go up once between them.
  a.read_write(host).close();
  link.take();
  const auto gram = twin::dot(a.transposed(), a).to_vector();
  EXPECT_EQ(link.take(), (traffic{8 * m * k, 8 * k * k}));
  EXPECT_TRUE(is_product(gram.data(), a.transposed().to_vector().data(), x.data(), k, m, k));
}

TEST_P(large_products, square_blocks_of_the_result_stay_while_their_terms_pass) {
  const small_device small(gpu());
  dice random(2);
  const index n = 2 * order_of_budget<double>(small);
  const auto x = small_numbers<double>(random, n * n);
  const auto y = small_numbers<double>(random, n * n);
  const auto a = twin::matrix<double>::from(x, {n, n}, host);
  const auto b = twin::matrix<double>::from(y, {n, n}, host);
  meter link;
  const auto c = twin::dot(a, b).to_vector();
  const traffic moved = link.take();
  // Blocks of a quarter of the budget would send each operand four times.
  EXPECT_LE(moved.up, 8 * n * n * 12);
  EXPECT_EQ(moved.down, 8 * n * n);
  EXPECT_TRUE(is_product(c.data(), x.data(), y.data(), n, n, n));
}

TEST_P(large_products, blocks_shrink_if_most_of_the_budget_is_held) {
  const small_device small(gpu());
  dice random(3);
  const index n = order_of_budget<float>(small);
  const auto x = small_numbers<float>(random, n * n);
  const auto a = twin::matrix<float>::from(x, {n, n}, host);
  const auto held = twin::vector<char>(small.budget() / 4 * 3).read(gpu());
  EXPECT_TRUE(is_product(twin::dot(a, a).to_vector().data(), x.data(), x.data(), n, n, n));
}

TEST_P(large_products, vectors_multiply_and_add) {
  const small_device small(gpu());
  dice random(4);
  const index n = small.budget() / 8 * 2 + 1;
  const auto x = small_numbers<double>(random, n);
  const auto y = small_numbers<double>(random, n);
  const auto a = twin::vector<double>::from(x, host);
  const auto b = twin::vector<double>::from(y, host);
  meter link;
  const double inner = std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  EXPECT_EQ(twin::dot(a, b).get(), inner);
  EXPECT_EQ(link.take().up, 16 * n);

  using complex = std::complex<double>;
  std::vector<complex> z(x.begin(), x.end());
  for (complex& each : z) each *= complex(0, 1);
  const auto turned = twin::vector<complex>::from(z, host);
  EXPECT_EQ(twin::vdot(turned, turned).get(),
            std::inner_product(x.begin(), x.end(), x.begin(), 0.0));

  // The factor and the terms are elements that the call itself changes.
  b.set(0, 2);
  twin::axpy(b.slice(0), b.slice(range{0, n - 1}), b.slice(range{1, n}));
  twin::axpy(b.slice(0), a, b);
  std::vector<double> expected(x.size(), 2 + 2 * x[0]);
  for (std::size_t i = 1; i < x.size(); ++i)
    expected[i] = y[i] + 2 * (i > 1 ? y[i - 1] : 2) + 2 * x[i];
  EXPECT_TRUE(b.to_vector() == expected);
}

TEST_P(large_products, a_matrix_times_a_vector_on_either_side) {
  const small_device small(gpu());
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    dice random(seed);
    const index n = order_of_budget<double>(small) * 3 / 2;
    const auto x = small_numbers<double>(random, n * n);
    const auto y = small_numbers<double>(random, n);
    const auto a = any_view(random, n, n, x);
    const auto v = twin::vector<double>::from(y, host);
    EXPECT_TRUE(is_product(twin::dot(a, v).to_vector().data(), x.data(), y.data(), n, n, 1));
    EXPECT_TRUE(is_product(twin::dot(v, a).to_vector().data(), y.data(), x.data(), 1, n, n));
  }
}

TEST_P(large_products, the_result_may_be_an_operand_or_have_no_terms) {
  const small_device small(gpu());
  dice random(5);
  const index n = order_of_budget<double>(small) * 5 / 4;
  const auto x = small_numbers<double>(random, n * n);
  const auto a = twin::matrix<double>::from(x, {n, n}, host);
  twin::gemm(1, a, a, 1, a);
  twin::gemm(1, twin::matrix<double>({n, 0}), twin::matrix<double>({0, n}), -1, a);
  std::vector<double> found = a.to_vector();
  for (std::size_t i = 0; i < x.size(); ++i) found[i] = -found[i] - x[i];
  EXPECT_TRUE(is_product(found.data(), x.data(), x.data(), n, n, n));
}

/// Stacks of `outer` x `inner` matrices, where `a` may lack the inner axis and `b` either.
template <class T>
void check_stacks(dice& random, index outer, index inner, index m, index k, index n) {
  const index a_inner = random.among({1, inner, inner});
  const index b_outer = random.among({1, outer});
  const index b_inner = a_inner == 1 ? inner : random.among({1, inner});
  const auto x = small_numbers<T>(random, outer * a_inner * m * k);
  const auto y = small_numbers<T>(random, b_outer * b_inner * k * n);
  const auto c = twin::matmul(twin::array<T, 4>::from(x, {outer, a_inner, m, k}, host),
                              twin::array<T, 4>::from(y, {b_outer, b_inner, k, n}, host))
                     .to_vector();
  for (index s = 0; s < outer * inner; ++s) {
    const index i = s / inner;
    const index j = s % inner;
    ASSERT_TRUE(is_product(c.data() + s * m * n, x.data() + (i * a_inner + j % a_inner) * m * k,
                           y.data() + (i % b_outer * b_inner + j % b_inner) * k * n, m, k, n));
  }
}

TEST_P(large_products, stacks_of_small_or_large_matrices_broadcast) {
  const small_device small(gpu());
  const index order = order_of_budget<float>(small);
  for (int seed = 0; seed < seeds(GetParam() == "cuda" ? 6 : 18) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    dice random(static_cast<std::uint64_t>(seed));
    const auto check = seed % 5 == 4 ? check_stacks<std::int16_t> : check_stacks<float>;
    const index side = order / 16;
    if (seed % 3 == 0) check(random, 3, 130, side, side - 1, side + 1);
    if (seed % 3 == 1) check(random, 2, 2, order / 2, order / 2 + 1, order * 2 / 3);
    if (seed % 3 == 2) check(random, 5, 3, 2, order, order + 1);
  }
}

TEST_P(large_products, sixteen_bit_sums_are_rounded_once) {
  const small_device small(gpu());
  const index n = small.budget();
  std::vector<twin::half> x(static_cast<std::size_t>(n), twin::half(0.F));
  x.front() = twin::half(2048.F);
  x[x.size() / 2] = x.back() = twin::half(1.F);
  const twin::vector<twin::half> ones(n);
  ones.fill(twin::half(1.F));
  const auto sum = twin::matmul(twin::vector<twin::half>::from(x, host), ones);
  EXPECT_EQ(static_cast<float>(sum.get()), 2050);
}

TEST_P(large_products, a_scope_on_the_last_matrix_refuses_the_first) {
  const small_device small(gpu());
  const index n = order_of_budget<float>(small) / 2;
  const twin::array<float, 3> a({4, n, n});
  const twin::array<float, 3> c({4, n, n});
  a.fill(1, host);
  {
    const auto last = c.slice(3, n - 1, twin::all).read(host);
    EXPECT_ERROR(access_error, twin::matmul_into(c, a, a));
  }
  EXPECT_EQ(total(c.to_vector()), 0);
}

TEST_P(large_products, a_stack_that_fits_is_multiplied_while_it_goes_up) {
  dice random(6);
  const index count = 40000;
  const auto x = small_numbers<double>(random, count * 64);
  const auto y = small_numbers<double>(random, count * 8);
  const auto a = twin::array<double, 3>::from(x, {count, 8, 8}, host);
  const auto b = twin::array<double, 3>::from(y, {count, 8, 1}, host);
  meter link;
  const auto c = twin::matmul(a, b);
  EXPECT_GT(link.so_far().transfers, 4);
  EXPECT_EQ(link.take(), up(8 * count * 72));
  const auto found = c.to_vector();
  for (index s = 0; s < count; s += 997) {
    ASSERT_TRUE(is_product(found.data() + s * 8, x.data() + s * 64, y.data() + s * 8, 8, 8, 1));
  }
}

}  // namespace
}  // namespace twin_test
