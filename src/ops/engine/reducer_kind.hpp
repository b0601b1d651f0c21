#pragma once

// The reducers of ops/maths/reducers.hpp, and the types that each takes. A program converts any
// other type first.

#include <cstdint>
#include <twin/detail/numbers.hpp>

/// X(name, whether it takes `type`)
#define TWIN_REDUCERS(X)                                    \
  X(summing, is_number(type))                               \
  X(averaging, is_number(type) && !holds_integers(type))    \
  X(multiplying, is_number(type))                           \
  X(summing_magnitudes, is_number(type))                    \
  X(summing_squares, is_number(type))                       \
  X(spreading, component_type(type) == type_of<double>)     \
  X(deviating, component_type(type) == type_of<double>)     \
  X(least, is_wide(type) && level_of(type) < 3)             \
  X(greatest, is_wide(type) && level_of(type) < 3)          \
  X(locating_least, is_wide(type) && level_of(type) < 3)    \
  X(locating_greatest, is_wide(type) && level_of(type) < 3) \
  X(locating_smallest, is_wide(type))                       \
  X(locating_largest, is_wide(type))

namespace twin::detail {

enum class reducer_kind : std::uint8_t {
#define TWIN_ROW(name, types) name,
  TWIN_REDUCERS(TWIN_ROW)
#undef TWIN_ROW
};

/// Whether it is one of the types that the narrower ones are compared in.
constexpr bool is_wide(element_type type) noexcept {
  return is_number(type) || type == type_of<std::uint64_t>;
}

constexpr bool takes(reducer_kind kind, element_type type) noexcept {
#define TWIN_ROW(name, types) \
  if (kind == reducer_kind::name) return types;
  TWIN_REDUCERS(TWIN_ROW)
#undef TWIN_ROW
  return false;
}

constexpr bool has_running_form(reducer_kind kind) noexcept {
  return kind == reducer_kind::summing || kind == reducer_kind::multiplying ||
         kind == reducer_kind::least || kind == reducer_kind::greatest;
}

constexpr bool gives_position(reducer_kind kind) noexcept {
  return kind == reducer_kind::locating_least || kind == reducer_kind::locating_greatest ||
         kind == reducer_kind::locating_smallest || kind == reducer_kind::locating_largest;
}

}  // namespace twin::detail
