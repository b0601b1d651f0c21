#pragma once

// Every form of the maths that is newer than the release. It is compiled, and never run.

#include <twin/twin.hpp>
#include <vector>

template <class... Results>
void ignore(const Results&... /*results*/) {}

inline void use_every_function() {
  const twin::matrix<std::int16_t> a;
  const twin::matrix<double> out;
#define TWIN_OPERANDS_1 a
#define TWIN_OPERANDS_2 a, a
#define TWIN_OPERANDS_3 a, a, a
#define TWIN_FUNCTION(number, name, constant, numpy, operands, ...) \
  ignore(twin::name(TWIN_OPERANDS_##operands));                     \
  twin::name##_into(out, TWIN_OPERANDS_##operands);
#include <twin/detail/functions.inc>
#undef TWIN_FUNCTION
  ignore(a % 2, 2 & a, a | a, a ^ 1, a << 1, a >> 1, a == 1, a != 1, a < 1, a <= 1, a > 1, a >= 1);
  ignore(a == a, a != a, twin::scalar<float>() == a, a != twin::scalar<float>());
  ignore(a && a, a || a, +a, ~a, !a, twin::half(1) + out, twin::bfloat16(1) * out);
}

inline void use_read_only_arrays(const twin::matrix<const std::uint32_t>& a,
                                 const twin::vector<const twin::half>& b) {
  ignore(a + a, twin::sqrt(b), twin::sum(a, twin::axis{0}), twin::take(b, a), twin::argsort(b));
}

inline void use_every_reduction() {
  const twin::matrix<float> a;
  const twin::axis rows{0};
#define TWIN_REDUCTION(number, name, ...)          \
  twin::name##_into(twin::name(a), a);             \
  twin::name##_into(twin::name(a, rows), a, rows); \
  twin::name##_into(twin::name(a, rows, twin::keep_dims), a, rows);
#include <twin/detail/reductions.inc>
#undef TWIN_REDUCTION
  ignore(twin::all(a), twin::all(a, rows), twin::all(a, rows, twin::keep_dims),
         twin::all(a, rows, twin::keep_dims, twin::host));
  const twin::correction one{1};
  ignore(twin::variance(a, one), twin::variance(a, one, rows),
         twin::variance(a, one, rows, twin::keep_dims));
  ignore(twin::stddev(a, one), twin::stddev(a, one, rows),
         twin::stddev(a, one, rows, twin::keep_dims));
#define TWIN_RUNNING(name)                         \
  twin::name##_into(twin::name(a, rows), a, rows); \
  twin::name##_into(twin::name(a.row(0)), a.row(0));
  TWIN_RUNNING(cumsum)
  TWIN_RUNNING(cumprod)
  TWIN_RUNNING(cummin)
  TWIN_RUNNING(cummax)
}

inline void use_sorting() {
  const twin::matrix<const float> a;
  const twin::vector<float> x;
  const twin::vector<int> i;
  const twin::axis rows{0};
  ignore(twin::sort(a), twin::sort(a, rows), twin::sort(a, twin::descending));
  twin::sort_into(twin::sort(a, rows, twin::descending), a, rows);
  ignore(twin::argsort(a), twin::argsort(a, rows), twin::argsort(a, twin::descending),
         twin::argsort(a, rows, twin::descending));
  ignore(twin::searchsorted(x, a), twin::unique(a), twin::bincount(i), twin::bincount(i, x));
  const twin::unique_result<float, 2> distinct = twin::unique_all(a);
  const twin::histogram_result<twin::index, float> counts = twin::histogram(a, twin::bins{3});
  ignore(distinct, counts, twin::histogram(a, twin::bins{3}, a), twin::histogram(a, x),
         twin::histogram(a, x, a));
}

inline void use_indexing() {
  const twin::matrix<float> a;
  const twin::vector<int> i;
  const twin::axis rows{0};
  constexpr twin::index_mode wrap = twin::index_mode::wrap;
  twin::put(a, i, twin::take(a, i));
  twin::put(a, twin::nonzero(a), twin::take(a, i, wrap), wrap);
  twin::put(a, i, twin::take(a, i, rows), rows);
  twin::put(a, i, twin::take(a, i, rows, wrap), rows, wrap);
  twin::add_at(a, i, 1);
  twin::add_at(a, i, 1, wrap);
  twin::add_at(a, i, 1, rows);
  twin::add_at(a, i, 1, rows, wrap);
  ignore(twin::take_along_axis(i, i, rows), twin::take_along_axis(i, i, rows, wrap));
  twin::masked_assign(a, a > 0, twin::masked_select(a, a > 0));
}

inline void use_rearranging() {
  const twin::matrix<float> a;
  const twin::axis rows{0};
  ignore(twin::permute(a, twin::axis{1, 0}), twin::broadcast_to(a, twin::shape{1, 0, 0}),
         twin::flip(a), twin::flip(a, rows), twin::diagonal(a),
         twin::squeeze(twin::expand_dims(a, rows), rows));
  ignore(twin::concatenate({a, a}), twin::concatenate(std::vector{a}), twin::stack({a, a}),
         twin::stack(std::vector{a}));
  ignore(twin::roll(a, 1), twin::roll(a, 1, rows), twin::pad(a, {1, 1}, {1, 1}),
         twin::pad(a, {1, 1}, {1, 1}, twin::pad_mode::edge), twin::tile(a, {1, 2}),
         twin::repeat(a, 2), twin::triu(a), twin::tril(a));
  twin::matmul_into(twin::matmul(a, a), a, a);
  ignore(twin::outer(a.row(0), a.row(0)), twin::tensordot(a, a, rows, rows), rows.numbers());
}

inline void use_factorisations() {
  const twin::array<const std::complex<float>, 3> a;
  const twin::vector<std::complex<float>> b;
  ignore(twin::cholesky(a), twin::cholesky_solve(a, b), twin::solve_batched(a, a),
         twin::solve_triangular(a, b, twin::triangle::upper), twin::inverse_batched(a));
  ignore(twin::det(a), twin::slogdet(a), twin::qr(a), twin::qr_r(a), twin::eigh(a),
         twin::eigvalsh(a), twin::svd(a), twin::svdvals(a), twin::matrix_norm(a),
         twin::matrix_rank(a), twin::pinv(a, 0.1), twin::lstsq(a, b));
}

inline void use_creation() {
  ignore(twin::arange(3), twin::arange<float>(0, 1, 0.5), twin::linspace(0, 1, 5), twin::eye(2),
         twin::eye<int>(2, 3));
  twin::random_generator random(1);
  random.uniform_into(random.uniform(twin::shape{2}));
  random.normal_into(random.normal<float>(twin::shape{2}));
  random.integers_into(random.integers(twin::shape{2}, 0, 5), 0, 5);
}
