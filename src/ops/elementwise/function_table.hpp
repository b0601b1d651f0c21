#pragma once

// The name, arity and domain of each elementwise function.

#include <array>
#include <cstdint>
#include <twin/detail/elementwise_core.hpp>
#include <twin/error.hpp>

namespace twin::detail {

/// The numbers that a function is defined for.
enum class function_domain : std::uint8_t {
  any,
  ordered,  ///< Integer or real.
  inexact,  ///< Real or complex.
  real,
};

struct function_row {
  map_function function;
  const char* name;
  int operands;
  function_domain domain;
};

/// In any order.
inline constexpr auto function_table = std::to_array<function_row>({
    {map_function::add, "twin::add", 2, function_domain::any},
    {map_function::subtract, "twin::subtract", 2, function_domain::any},
    {map_function::multiply, "twin::multiply", 2, function_domain::any},
    {map_function::divide, "twin::divide", 2, function_domain::any},
    {map_function::minimum, "twin::minimum", 2, function_domain::ordered},
    {map_function::maximum, "twin::maximum", 2, function_domain::ordered},
    {map_function::pow, "twin::pow", 2, function_domain::any},
    {map_function::negate, "twin::negate", 1, function_domain::any},
    {map_function::abs, "twin::abs", 1, function_domain::any},
    {map_function::conj, "twin::conj", 1, function_domain::any},
    {map_function::real, "twin::real", 1, function_domain::any},
    {map_function::imag, "twin::imag", 1, function_domain::any},
    {map_function::sqrt, "twin::sqrt", 1, function_domain::inexact},
    {map_function::exp, "twin::exp", 1, function_domain::inexact},
    {map_function::log, "twin::log", 1, function_domain::inexact},
    {map_function::sin, "twin::sin", 1, function_domain::inexact},
    {map_function::cos, "twin::cos", 1, function_domain::inexact},
    {map_function::tan, "twin::tan", 1, function_domain::inexact},
    {map_function::tanh, "twin::tanh", 1, function_domain::inexact},
    {map_function::floor, "twin::floor", 1, function_domain::real},
    {map_function::ceil, "twin::ceil", 1, function_domain::real},
    {map_function::round, "twin::round", 1, function_domain::real},
    {map_function::cast, "twin::cast", 1, function_domain::any},
});

/// Throws error for a number that has no row, which a program built on later headers may pass.
constexpr const function_row& row_of(map_function function) {
  for (const function_row& row : function_table) {
    if (row.function == function) return row;
  }
  throw error("twin: this program needs a later version of the library, for a newer function");
}

constexpr int operand_count(map_function function) { return row_of(function).operands; }

/// `operand_count` as a constant, which device code can read.
template <map_function F>
inline constexpr int operands_of =
    row_of(F).operands;  // NOLINT(modernize-avoid-c-style-cast): none here

/// Whether `function` is defined for numbers of this kind.
constexpr bool takes(map_function function, element_kind kind) {
  switch (row_of(function).domain) {
    case function_domain::ordered:
      return kind != element_kind::complex;
    case function_domain::inexact:
      return kind != element_kind::signed_integer;
    case function_domain::real:
      return kind == element_kind::real;
    case function_domain::any:
      break;
  }
  return true;
}

}  // namespace twin::detail
