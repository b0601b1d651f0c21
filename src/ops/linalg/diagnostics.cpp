// What a factorisation says of its matrix: the determinant and the condition number. Both need only
// vectors on the host, so one version serves every device.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <twin/array.hpp>
#include <vector>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "ops/linalg/factors.hpp"
#include "ops/linalg/solves.hpp"
#include "ops/linalg/workspace.hpp"

namespace twin::detail::linalg {

namespace {

using complex = std::complex<double>;
using numbers = std::vector<complex>;

template <class T>
complex widened(T x) noexcept {
  if constexpr (std::is_floating_point_v<T>) {
    return x;
  } else {
    return {x.re, x.im};
  }
}

template <class T>
T narrowed(complex x) noexcept {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(x.real());
  } else {
    using real = decltype(T::re);
    return {static_cast<real>(x.real()), static_cast<real>(x.imag())};
  }
}

/// Waits for a floating vector.
numbers read_numbers(const array_ref& vector, const op_call& how) {
  const access open(vector, access_mode::read, host, how.where, how.operation);
  const matrix_view from = view_of(open);
  numbers values(unsigned_size(from.rows));
  with_floating(vector->type, [&]<class T>(T) {
    for (index i = 0; i < from.rows; ++i) values[i] = widened(from.at<T>(i, 0));
  });
  return values;
}

void write_numbers(const array_ref& vector, const numbers& values, double scale,
                   const op_call& how) {
  const access open(vector, access_mode::overwrite, host, how.where, how.operation);
  const matrix_view to = view_of(open);
  with_floating(vector->type, [&]<class T>(T) {
    for (index i = 0; i < to.rows; ++i) to.at<T>(i, 0) = narrowed<T>(values[i] * scale);
  });
}

array_ref make_column(const factorisation& lu, const op_call& how) {
  return make_array(lu.factors->type, lu.pivots->elements.dimensions(), layout::row_major,
                    how.where);
}

/// Waits for the factors of the rows or columns. There are none without equilibration.
std::vector<scale_factor> read_factors(const array_ref& factors, const op_call& how) {
  if (!factors) return {};
  return vector<const scale_factor>(factors).to_vector(how.where);
}

complex sign_of(complex x) noexcept { return x == 0.0 ? 1.0 : x / std::abs(x); }

/// Infinite if a solve overflowed, whether that left infinities or NaNs.
double one_norm(const numbers& x) noexcept {
  const double sum = std::accumulate(x.begin(), x.end(), 0.0,
                                     [](double so_far, complex y) { return so_far + std::abs(y); });
  return std::isnan(sum) ? std::numeric_limits<double>::infinity() : sum;
}

/// A lower bound, nearly always within a factor of 3, of the 1-norm of the matrix that `times`
/// multiplies by. This is Hager's ascent over the unit vectors, with Higham's last trial against
/// the matrices that mislead it.
template <class Times>
double estimate_one_norm(index order, const Times& times) {
  constexpr int most_steps = 5;
  const std::size_t n = unsigned_size(order);
  numbers x(n, 1.0 / static_cast<double>(n));
  double best = 0;
  std::size_t column = n;
  for (int step = 0; step < most_steps; ++step) {
    numbers y = times(x, system_form::plain);
    const double norm = one_norm(y);
    if (n == 1 || std::isinf(norm)) return norm;
    if (norm <= best) break;
    best = norm;

    std::ranges::transform(y, y.begin(), sign_of);
    const numbers slope = times(y, system_form::adjoint);
    const auto steepest =
        std::ranges::max_element(slope, {}, [](complex z) { return std::abs(z); });
    if (column < n && std::abs(slope[column]) >= std::abs(*steepest)) break;
    column = unsigned_size(steepest - slope.begin());
    std::ranges::fill(x, 0.0);
    x[column] = 1;
  }

  for (std::size_t i = 0; i < n; ++i) {
    x[i] = (i % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(i) / static_cast<double>(n - 1));
  }
  return std::max(best, one_norm(times(x, system_form::plain)) / one_norm(x));
}

}  // namespace

double rcond(const factorisation& lu, const op_call& how) {
  const operand_reservation unshared;  // Nothing writes to a factorisation.
  const working_factors working = working_factors_of(lu);
  const auto sums = vector<const double>(working.lu.column_sums).to_vector(how.where);
  if (sums.empty()) return 1;
  if (std::ranges::any_of(sums, [](double sum) { return std::isnan(sum); })) {
    return std::numeric_limits<double>::quiet_NaN();
  }

  // The square root of the norm is in range even if the norm is not. Right-hand sides of that size
  // keep both them and their solutions far from overflow.
  const auto columns = read_factors(working.columns, how);
  double scale = 0;
  for (std::size_t j = 0; j < sums.size(); ++j) {
    const int exponent = columns.empty() ? 0 : columns[j].exponent;
    scale = std::max(scale, std::sqrt(sums[j]) * std::exp2(-0.5 * exponent));
  }
  if (std::isinf(scale)) {
    if (columns.empty()) return 0;
    fail<error>("{}: the norm of the matrix overflows, even with its columns scaled",
                how.operation);
  }

  const array_ref given = make_column(lu, how);
  const array_ref solved = make_column(lu, how);  // Apart, so that the report sees no round trip.
  const double estimate =
      estimate_one_norm(std::ssize(sums), [&](const numbers& x, system_form form) {
        write_numbers(given, x, scale, how);
        substitute(solved, lu, given, form, how);
        return read_numbers(solved, how);
      });
  return std::min(1.0, 1 / (scale * estimate));
}

determinant log_determinant(const factorisation& lu, const op_call& how) {
  const operand_reservation unshared;  // Nothing writes to a factorisation.
  determinant result{.sign = 1, .log_abs = 0};
  if (lu.pivots->elements.size() == 0) return result;

  const working_factors working = working_factors_of(lu);
  const array_ref diagonal = make_column(lu, how);
  const std::array<operand, 2> operands{{{working.lu.factors}, {diagonal, access_mode::overwrite}}};
  run_operation(how.operation, operands, how.at, how.where, [&](std::span<const access> open) {
    workspace(diagonal->type, how).copy(view_of(open[0]).diagonal(), view_of(open[1]));
  });

  const numbers values = read_numbers(diagonal, how);
  const auto pivots = vector<const std::int64_t>(working.lu.pivots).to_vector(how.where);
  for (index i = 0; i < std::ssize(values); ++i) {
    result.sign *= sign_of(pivots[i] == i + 1 ? values[i] : -values[i]);
    result.log_abs += std::log(std::abs(values[i]));
  }
  result.sign = sign_of(result.sign);

  index exponent = 0;
  for (const array_ref& factors : {working.rows, working.columns}) {
    for (const scale_factor factor : read_factors(factors, how)) exponent += factor.exponent;
  }
  result.log_abs -= static_cast<double>(exponent) * std::numbers::ln2;
  return result;
}

}  // namespace twin::detail::linalg
