#pragma once

// Each function is compared with its own reference, so that no two can change places unseen.

#include "expect.hpp"

inline void use_arithmetic() {
  const auto a = reals::from({6, 2});
  const auto b = reals::from({2, 4});
  const reals out(2);
  twin::add_into(out, a, b);
  expect(holds(out, {8, 6}) && holds(twin::add(a, b), {8, 6}));
  twin::subtract_into(out, a, b);
  expect(holds(out, {4, -2}) && holds(twin::subtract(a, b), {4, -2}));
  twin::multiply_into(out, a, b);
  expect(holds(out, {12, 8}) && holds(twin::multiply(a, b), {12, 8}));
  twin::divide_into(out, a, b);
  expect(holds(out, {3, 0.5}) && holds(twin::divide(a, b), {3, 0.5}));
  twin::minimum_into(out, a, b);
  expect(holds(out, {2, 2}) && holds(twin::minimum(a, b), {2, 2}));
  twin::maximum_into(out, a, b);
  expect(holds(out, {6, 4}) && holds(twin::maximum(a, b), {6, 4}));
  twin::pow_into(out, a, b);
  expect(holds(out, {36, 16}) && holds(twin::pow(a, b), {36, 16}));

  expect(holds(a + b, {8, 6}) && holds(a - 1, {5, 1}) && holds(a * b, {12, 8}));
  expect(holds(a / twin::scalar<double>::from(2), {3, 1}) && holds(-a, {-6, -2}));
  expect(holds(1 + a, {7, 3}) && holds(1 - a, {-5, -1}) && holds(2 * a, {12, 4}));
  expect(holds(6 / a, {1, 3}));
  a += b;
  a -= 2;
  a *= b;
  a /= 4;
  expect(holds(a, {3, 4}));
  expect(throws<twin::error>([] { (void)(twin::vector<int>(1) + (twin::index{1} << 40)); }));
}

inline void use_functions() {
  const auto a = reals::from({0.25, 1.75});
  const reals out(2);
  const auto gives = [&](const reals& result, double (*reference)(double)) {
    const std::vector<double> values{reference(0.25), reference(1.75)};
    return holds(result, values) && holds(out, values);
  };
  twin::sqrt_into(out, a);
  expect(gives(twin::sqrt(a), [](double x) { return std::sqrt(x); }));
  twin::exp_into(out, a);
  expect(gives(twin::exp(a), [](double x) { return std::exp(x); }));
  twin::log_into(out, a);
  expect(gives(twin::log(a), [](double x) { return std::log(x); }));
  twin::sin_into(out, a);
  expect(gives(twin::sin(a), [](double x) { return std::sin(x); }));
  twin::cos_into(out, a);
  expect(gives(twin::cos(a), [](double x) { return std::cos(x); }));
  twin::tan_into(out, a);
  expect(gives(twin::tan(a), [](double x) { return std::tan(x); }));
  twin::tanh_into(out, a);
  expect(gives(twin::tanh(a), [](double x) { return std::tanh(x); }));
  twin::floor_into(out, a);
  expect(gives(twin::floor(a), [](double x) { return std::floor(x); }));
  twin::ceil_into(out, a);
  expect(gives(twin::ceil(a), [](double x) { return std::ceil(x); }));
  twin::round_into(out, a);
  expect(gives(twin::round(a), [](double x) { return std::round(x); }));
  twin::negate_into(out, a);
  expect(gives(twin::negate(a), [](double x) { return -x; }));

  const auto z = twin::vector<complex>::from({complex(3, -4), complex(0, 1)});
  twin::abs_into(out, z);
  expect(holds(out, {5, 1}) && holds(twin::abs(z), {5, 1}));
  twin::real_into(out, z);
  expect(holds(out, {3, 0}) && holds(twin::real(z), {3, 0}));
  twin::imag_into(out, z);
  expect(holds(out, {-4, 1}) && holds(twin::imag(z), {-4, 1}));
  twin::conj_into(z, z);
  expect(z.get(0) == complex(3, 4) && twin::conj(z).get(0) == complex(3, -4));

  const twin::vector<int> whole(2);
  twin::cast_into(whole, a);
  expect(holds(whole, {0, 1}) && holds(twin::cast<float>(a), {0.25, 1.75}));
  const auto square = grid::from({{1, 2}, {3, 4}});
  twin::transpose_into(square, square);
  expect(holds(square, {1, 3, 2, 4}) && holds(twin::transpose(square), {1, 2, 3, 4}));
}

inline void use_reductions() {
  const auto a = reals::from({2, -6, 3});
  const twin::scalar<double> value;
  const twin::scalar<twin::index> position;
  twin::sum_into(value, a);
  expect(holds(value, {-1}) && holds(twin::sum(a), {-1}));
  twin::abs_sum_into(value, a);
  expect(holds(value, {11}) && holds(twin::abs_sum(a), {11}));
  twin::norm_into(value, a);
  expect(holds(value, {7}) && holds(twin::norm(a), {7}));
  twin::min_into(value, a);
  expect(holds(value, {-6}) && holds(twin::min(a), {-6}));
  twin::max_into(value, a);
  expect(holds(value, {3}) && holds(twin::max(a), {3}));
  twin::argmin_into(position, a);
  expect(holds(position, {1}) && holds(twin::argmin(a), {1}));
  twin::argmax_into(position, a);
  expect(holds(position, {2}) && holds(twin::argmax(a), {2}));
  twin::abs_argmax_into(position, a);
  expect(holds(position, {1}) && holds(twin::abs_argmax(a), {1}));
  expect(twin::argmin(-a).get() == 2 && twin::abs_argmax(-a).get() == 1);

  const reals out(3);
  twin::cumsum_into(out, a);
  expect(holds(out, {2, -4, -1}) && holds(twin::cumsum(a), {2, -4, -1}));
  twin::sort_into(out, a);
  expect(holds(out, {-6, 2, 3}) && holds(twin::sort(a), {-6, 2, 3}));
}

inline void use_products() {
  static_assert(twin::product_element<int> && !twin::solver_element<int>);
  const auto a = grid::from({{1, 2}, {3, 4}});
  const auto x = reals::from({1, 2});
  const reals y(2);
  twin::dot_into(y, a, x);
  expect(holds(y, {5, 11}) && holds(twin::dot(x, a), {7, 10}));
  const twin::scalar<double> product;
  twin::vdot_into(product, x, x);
  expect(product.get() == 5 && twin::vdot(x, y).get() == 27);
  twin::gemm(2, a, x, -1, y);
  twin::axpy(3, x, y);
  twin::axpy(product, x, y);
  expect(holds(y, {13, 27}));
}

inline void use_solves() {
  const auto a = grid::from({{0, 2}, {4, 0}});
  const auto b = reals::from({2, 8});
  const reals x(2);
  const grid inverse({2, 2});
  twin::solve_into(x, a, b);
  twin::inverse_into(inverse, a);
  expect(holds(x, {2, 1}) && holds(twin::solve(a, b), {2, 1}));
  expect(holds(inverse, {0, 0.25, 0.5, 0}) && holds(twin::inverse(a), {0, 0.25, 0.5, 0}));

  const twin::lu_factors<double> factors = twin::lu(a);
  factors.solve_into(x, x);
  expect(holds(x, {0.25, 1}) && holds(factors.solve(b), {2, 1}) && factors.order() == 2);
  expect(holds(factors.inverse(), {0, 0.25, 0.5, 0}) && near(factors.rcond(), 0.5));
  const twin::signed_logarithm<double> determinant = factors.log_determinant();
  expect(determinant.sign == -1 && near(determinant.log_abs, std::log(8.0)));
  expect(throws<twin::singular_matrix>([] { (void)twin::lu(grid({2, 2})); }));
}
