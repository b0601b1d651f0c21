#pragma once

// functions.inc as C++.

#include <array>
#include <cstdint>
#include <twin/detail/promotion.hpp>
#include <twin/error.hpp>

namespace twin::detail {

/// Programs hold these numbers, so a new function takes a new one. Their order means nothing.
enum class map_function : std::uint8_t {
  cast = 22,
#define TWIN_FUNCTION(number, name, ...) name = number,
#include <twin/detail/functions.inc>
#undef TWIN_FUNCTION
};

struct function_row {
  map_function function;
  const char* operation;   ///< "twin::add"
  const char* numpy_name;  ///< Empty if NumPy has no such function.
  int operands;
  function_domain domain;
  result_rule result;
  const char* description;
};

inline constexpr int most_function_operands = 3;

inline constexpr auto function_table = std::to_array<function_row>({
#define TWIN_FUNCTION(number, name, constant, numpy, operands, domain, result, description) \
  {map_function::name,      "twin::" #name,      numpy,      operands,                      \
   function_domain::domain, result_rule::result, description},
#include <twin/detail/functions.inc>
#undef TWIN_FUNCTION
});

/// Throws error for a number that has no row, which a program built on later headers may pass.
constexpr const function_row& row_of(map_function function) {
  for (const function_row& row : function_table) {
    if (row.function == function) return row;
  }
  throw error("twin: this program needs a later version of the library, for a newer function");
}

}  // namespace twin::detail
