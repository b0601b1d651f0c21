#pragma once

// What each elementwise function does to one element, on every device.

#include <cmath>
#include <limits>
#include <utility>

#include "ops/common/arithmetic.hpp"
#include "ops/elementwise/map_job.hpp"

namespace twin::detail::maths {

template <class T>
TWIN_KERNEL T product(T a, T b) {
  if constexpr (complex_class<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return static_cast<T>(wrapping(a) * wrapping(b));
  }
}

/// Smith's method, which never forms |b|^2 and so does not overflow with it.
template <complex_class T>
TWIN_KERNEL T quotient(T a, T b) {
  if (std::fabs(b.real()) < std::fabs(b.imag())) {
    a = {a.imag(), -a.real()};
    b = {b.imag(), -b.real()};
  }
  if (b.imag() == 0) return {a.real() / b.real(), a.imag() / b.real()};
  const auto ratio = b.imag() / b.real();
  const auto scale = b.real() + b.imag() * ratio;
  return {(a.real() + a.imag() * ratio) / scale, (a.imag() - a.real() * ratio) / scale};
}

template <std::integral T>
TWIN_KERNEL T quotient(T a, T b) {
  if (b == 0) return 0;
  return b == -1 ? static_cast<T>(0 - wrapping(a)) : a / b;
}

template <std::floating_point T>
TWIN_KERNEL T quotient(T a, T b) {
  return a / b;
}

/// By repeated squaring.
template <class T, std::integral I>
TWIN_KERNEL T whole_power(T base, I exponent) {
  if (exponent < 0) base = quotient(T(1), base);
  T result(1);
  for (auto bits = magnitude(exponent); bits != 0; bits /= 2) {
    if (bits % 2 == 1) result = product(result, base);
    base = product(base, base);
  }
  return result;
}

template <class T>
TWIN_KERNEL T power(T base, T exponent) {
  if constexpr (std::integral<T>) {
    return whole_power(base, exponent);
  } else if constexpr (complex_class<T>) {
    using std::exp, std::log;
    if (exponent == T(0)) return T(1);
    if (base == T(0) && exponent.real() > 0) return T(0);
    // A logarithm would make i^2 only nearly -1. Products turn an overflow into NaN, though.
    constexpr int least_by_logarithm = 100;
    const auto whole = std::floor(exponent.real());
    if (exponent == T(whole) && std::fabs(whole) < least_by_logarithm) {
      const T result = whole_power(base, static_cast<int>(whole));
      if (std::isfinite(result.real()) && std::isfinite(result.imag())) return result;
    }
    return exp(product(exponent, log(base)));
  } else {
    return std::pow(base, exponent);
  }
}

template <map_function F, class T>
TWIN_KERNEL T of_two(T a, T b) {
  using enum map_function;
  if constexpr (F == add) return static_cast<T>(wrapping(a) + wrapping(b));
  if constexpr (F == subtract) return static_cast<T>(wrapping(a) - wrapping(b));
  if constexpr (F == multiply) return product(a, b);
  if constexpr (F == divide) return quotient(a, b);
  if constexpr (F == minimum) return b < a || is_nan(b) ? b : a;
  if constexpr (F == maximum) return b > a || is_nan(b) ? b : a;
  if constexpr (F == pow) return power(a, b);
}

template <map_function F, class T>
TWIN_KERNEL auto of_one(T a) {
  // Called unqualified, these also find the overloads for a device's complex class.
  using std::cos, std::exp, std::log, std::sin, std::sqrt, std::tan, std::tanh;
  if constexpr (F == map_function::negate) return static_cast<T>(-wrapping(a));
  if constexpr (F == map_function::abs) return static_cast<part_of<T>>(magnitude(a));
  if constexpr (F == map_function::conj) return T(a.real(), -a.imag());
  if constexpr (F == map_function::real) return a.real();
  if constexpr (F == map_function::imag && complex_class<T>) return a.imag();
  if constexpr (F == map_function::imag && !complex_class<T>) return T{0};
  if constexpr (F == map_function::sqrt) return sqrt(a);
  if constexpr (F == map_function::exp) return exp(a);
  if constexpr (F == map_function::log) return log(a);
  if constexpr (F == map_function::sin) return sin(a);
  if constexpr (F == map_function::cos) return cos(a);
  if constexpr (F == map_function::tan) return tan(a);
  if constexpr (F == map_function::tanh) return tanh(a);
  if constexpr (F == map_function::floor) return std::floor(a);
  if constexpr (F == map_function::ceil) return std::ceil(a);
  if constexpr (F == map_function::round) return std::rint(a);
}

template <class To, class From>
TWIN_KERNEL To converted(From a) {
  using real_type = part_of<To>;
  if constexpr (complex_class<From>) {
    return {static_cast<real_type>(a.real()), static_cast<real_type>(a.imag())};
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    constexpr To least = std::numeric_limits<To>::min();
    constexpr To greatest = std::numeric_limits<To>::max();
    if (is_nan(a)) return 0;
    if (a <= static_cast<From>(least)) return least;
    return a >= -static_cast<From>(least) ? greatest : static_cast<To>(a);
  } else {
    return To(static_cast<real_type>(a));
  }
}

/// A function and its types, as a kernel is compiled for them. One of one operand ignores `b`.
template <map_function F, class In, class To = void>
struct mapping {
  using input = In;
  static constexpr map_function function = F;

  TWIN_KERNEL static auto apply(In a, [[maybe_unused]] In b) {
    if constexpr (F == map_function::cast) {
      return converted<To>(a);
    } else if constexpr (operands_of<F> == 2) {
      return of_two<F>(a, b);
    } else {
      return of_one<F>(a);
    }
  }
};

template <class Mapping>
using output_of = decltype(Mapping::apply({}, {}));

template <map_function F, class In, class Use>
void use_if_chosen(const map_job& job, Use& use) {
  if constexpr (F != map_function::cast && takes(F, type_id<In>.kind) &&
                !is_identity(F, type_id<In>.kind)) {
    if (job.function == F) use(mapping<F, In>{});
  }
}

template <class In, class Use, std::size_t... Row>
void use_chosen(const map_job& job, Use& use, std::index_sequence<Row...> /*rows*/) {
  (use_if_chosen<function_table[Row].function, In>(job, use), ...);
}

/// Calls `use` with the job's `mapping`.
template <template <class> class Complex, class Use>
void with_mapping(const map_job& job, Use use) {
  with_number<Complex>(job.input_type, [&]<class In>(In) {
    if (job.function != map_function::cast) {
      use_chosen<In>(job, use, std::make_index_sequence<function_table.size()>());
      return;
    }
    with_number<Complex>(job.output_type, [&]<class To>(To) {
      if constexpr (!std::same_as<In, To> && (complex_class<To> || !complex_class<In>)) {
        use(mapping<map_function::cast, In, To>{});
      }
    });
  });
}

}  // namespace twin::detail::maths
