#pragma once

// The part of the example that runs on the host: making a matrix, and putting its inverse to use.

#include <cmath>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <twin/twin.hpp>
#include <vector>

using values = std::vector<double>;

inline twin::matrix<double> random_matrix(twin::index n) {
  twin::matrix<double> a({n, n});
  std::mt19937 random(1);
  for (double& value : a.overwrite(twin::host)) value = std::normal_distribution<double>()(random);
  return a;
}

inline void require_square_and_finite(const twin::matrix<double>& a) {
  if (a.extent(0) != a.extent(1) || a.empty()) {
    throw std::invalid_argument("the matrix must be square and not empty, but it is " +
                                std::to_string(a.extent(0)) + " x " + std::to_string(a.extent(1)));
  }
  for (const double value : a.read(twin::host)) {
    if (!std::isfinite(value)) throw std::invalid_argument("the matrix holds a NaN or an infinity");
  }
}

/// y + sign * Ax, or with `magnitudes` the same for |A|.
inline values add_product(values y, double sign, const twin::matrix<double>& a, const values& x,
                          bool magnitudes = false) {
  const auto m = a.read(twin::host);
  const twin::index n = a.extent(0);
  for (twin::index i = 0; i < n; ++i) {
    double sum = 0;
    for (twin::index j = 0; j < n; ++j) sum += (magnitudes ? std::abs(m(i, j)) : m(i, j)) * x[j];
    y[i] += sign * sum;
  }
  return y;
}

/// The largest magnitude, or NaN if there is one.
inline double norm(const values& x) {
  double largest = 0;
  for (const double value : x) {
    if (std::isnan(value) || std::abs(value) > largest) largest = std::abs(value);
  }
  return largest;
}

/// Solves Ax = b for b = A1, with one step of iterative refinement, and returns the scaled residual
/// |Ax - b| / (|A| |x| n eps) in the infinity norm. Below 1 is as good as double precision gets.
inline double solve_and_check(const twin::matrix<double>& a, const twin::matrix<double>& inverse) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const values zeros(a.extent(0), 0);
  const values ones(a.extent(0), 1);

  // Rounding can leave a tiny pivot in place of a zero. Skeel's condition number shows it.
  const values row_sums = add_product(zeros, 1, a, ones, true);
  const bool regular = norm(add_product(zeros, 1, inverse, row_sums, true)) * epsilon < 1;
  if (!regular) throw twin::singular_matrix("the matrix is singular to working precision");

  const values b = add_product(zeros, 1, a, ones);
  const values first = add_product(zeros, 1, inverse, b);
  const values x = add_product(first, 1, inverse, add_product(b, -1, a, first));
  return norm(add_product(b, -1, a, x)) / norm(row_sums) / norm(x) /
         (static_cast<double>(x.size()) * epsilon);
}
