#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <twin/twin.hpp>
#include <vector>

inline void expect(bool holds, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: this does not hold\n", file, line);
  std::exit(1);
}

template <class Error, class Call>
bool throws(Call call) {
  try {
    call();
  } catch (const Error&) {
    return true;
  }
  return false;
}

/// Not a template, in which the check of coverage could not tell which `<<` is meant.
#define TEXT_OF(value)       \
  [&] {                      \
    std::ostringstream text; \
    text << (value);         \
    return text.str();       \
  }()

inline bool near(double a, double b) { return std::abs(a - b) <= 1e-12; }

/// Whether the array has these values, in row-major order.
template <class T, int Rank>
bool holds(const twin::array<T, Rank>& array, const std::vector<std::remove_cv_t<T>>& values) {
  const auto found = array.to_vector();
  return std::equal(found.begin(), found.end(), values.begin(), values.end(),
                    [](auto a, auto b) { return std::abs(a - b) <= 1e-12; });
}

using reals = twin::vector<double>;
using grid = twin::matrix<double>;
using complex = std::complex<double>;
