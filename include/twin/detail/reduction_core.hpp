#pragma once

// The untyped core behind reductions.hpp, whose comments say what it does. It checks types and
// shapes itself, and throws shape_error for a type that an operation does not take.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <twin/detail/array_core.hpp>
#include <twin/detail/op_call.hpp>
#include <twin/detail/promotion.hpp>
#include <twin/error.hpp>

namespace twin::detail {

enum class reduction : std::uint8_t {
#define TWIN_REDUCTION(number, name, ...) name = number,
#include <twin/detail/reductions.inc>
#undef TWIN_REDUCTION
};

/// The type of a reduction's result.
enum class reduction_rule : std::uint8_t {
  total = 0,       ///< The element's, but int64 or uint64 for booleans and integers.
  magnitudes = 1,  ///< The same, but real.
  average = 2,     ///< The element's, but float64 for booleans and integers.
  spread = 3,      ///< The same, but real.
  element = 4,     ///< The element's. There must be one to pick.
  position = 5,    ///< twin::index. There must be an element to pick.
  truth = 6,       ///< bool.
  count = 7,       ///< twin::index.
};

constexpr element_type result_type(reduction_rule rule, element_type input) noexcept {
  if (rule == reduction_rule::element) return input;
  if (rule == reduction_rule::truth) return type_of<bool>;
  if (rule == reduction_rule::position || rule == reduction_rule::count) return type_of<index>;
  if (rule == reduction_rule::magnitudes || rule == reduction_rule::spread) {
    input = component_type(input);
  }
  if (level_of(input) >= 2) return input;
  if (rule == reduction_rule::average || rule == reduction_rule::spread) return type_of<double>;
  return input.kind == element_kind::unsigned_integer ? type_of<std::uint64_t> : type_of<index>;
}

/// The same for C++, and for C's `twin_sum`, where a total of int32 is an int32.
constexpr element_type cpp_result_type(reduction_rule rule, element_type input) noexcept {
  const bool adds = rule == reduction_rule::total || rule == reduction_rule::magnitudes;
  return adds && input == type_of<std::int32_t> ? input : result_type(rule, input);
}

struct reduction_row {
  reduction which;
  const char* operation;   ///< "twin::sum"
  const char* numpy_name;  ///< Empty if NumPy has no such function.
  function_domain domain;
  reduction_rule result;
  const char* description;
};

inline constexpr auto reduction_table = std::to_array<reduction_row>({
#define TWIN_REDUCTION(number, name, constant, numpy, domain, result, description) \
  {reduction::name,         "twin::" #name,         numpy,                         \
   function_domain::domain, reduction_rule::result, description},
#include <twin/detail/reductions.inc>
#undef TWIN_REDUCTION
});

/// Throws error for a number that has no row, which a program built on later headers may pass.
constexpr const reduction_row& row_of(reduction which) {
  for (const reduction_row& row : reduction_table) {
    if (row.which == which) return row;
  }
  throw error("twin: this program needs a later version of the library, for a newer reduction");
}

/// Some axes, or if it is empty all of them.
using axis_list = std::optional<std::span<const int>>;

struct reduction_options {
  axis_list axes = std::nullopt;
  bool keep_dims = false;

  /// The result's type, if not the table's. Totals and averages first convert each element to it.
  std::optional<element_type> type = std::nullopt;

  /// What `variance` and `stddev` take off the number of elements.
  double correction = 0;
};

TWIN_API array_ref reduce(reduction which, const array_ref& a, const reduction_options& options,
                          const op_call& how);
TWIN_API void reduce_into(reduction which, const array_ref& out, const array_ref& a,
                          const reduction_options& options, const op_call& how);

/// The running `sum`, `prod`, `min` or `max` along an axis. `type` is as in `reduction_options`.
TWIN_API array_ref accumulate(reduction which, const array_ref& a, int axis,
                              std::optional<element_type> type, const op_call& how);
TWIN_API void accumulate_into(reduction which, const array_ref& out, const array_ref& a, int axis,
                              const op_call& how);

// The entry points of release 0.1.0, which its programs call.

TWIN_API array_ref reduce(reduction which, const array_ref& a, const place& at, source_line where);
TWIN_API void reduce_into(reduction which, const array_ref& out, const array_ref& a,
                          const place& at, source_line where);

enum class vector_sweep : std::uint8_t { cumsum = 0, sort = 1 };

TWIN_API array_ref sweep(vector_sweep which, const array_ref& a, const place& at,
                         source_line where);
TWIN_API void sweep_into(vector_sweep which, const array_ref& out, const array_ref& a,
                         const place& at, source_line where);

}  // namespace twin::detail
