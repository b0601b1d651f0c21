#pragma once

// What a kernel does at each point of its loops: a straight list of instructions, each of which
// makes one value from earlier ones, or has an effect. A program holds no extent, address or host
// value, so one compiled kernel serves every call that has the same program.

#include <cstddef>
#include <cstdint>
#include <twin/detail/function_table.hpp>

#include "array/operation.hpp"
#include "base/fixed_list.hpp"
#include "ops/engine/number_type.hpp"

namespace twin::detail {

inline constexpr int most_instructions = 160;
inline constexpr int most_constants = 64;

/// An *operand* is walked by the loops. A *table* is addressed by an offset that the program
/// computes, as an int64 that counts elements; its address is a constant.
enum class opcode : std::uint8_t {
  load,      ///< The element of operand `slot`.
  position,  ///< The offset of operand `slot`, which has strides but no memory.
  constant,  ///< Constant `slot`.
  apply,     ///< `function` of the arguments.
  gather,    ///< (offset, enabled): the element of table `slot`, or zero unless enabled.

  /// (value, length, stride): how many elements of the sorted table `slot` are `function` than the
  /// value, which is `less` or `less_equal`.
  search,

  store,    ///< (value): to operand `slot`.
  scatter,  ///< (offset, enabled, value): to table `slot`. Equal offsets have equal values.
  tally,    ///< (offset, enabled): adds 1 to a table of int64.

  /// (offset, enabled, value): combines the value with the element of table `slot` by `function`,
  /// which is `add`, `minimum` or `maximum`. Offsets may repeat.
  combine,
};

struct instruction {
  static constexpr std::uint8_t none = 0xFF;

  opcode op;
  number_type type;  ///< Of the value that it makes, or of the element that it writes.
  map_function function;
  std::uint8_t slot;
  std::array<std::uint8_t, 3> arguments;  ///< Earlier instructions. `enabled` may be `none`.

  [[nodiscard]] bool is_effect() const noexcept {
    return op == opcode::store || op == opcode::scatter || accumulates();
  }
  [[nodiscard]] bool accumulates() const noexcept {
    return op == opcode::combine || op == opcode::tally;
  }
};

using program = fixed_list<instruction, most_instructions>;

/// A host value or an address, with zeros after it.
struct alignas(16) constant_bytes {
  std::byte bytes[16];
};

// Functions for the library's own use. They have functors, but no row in the public table.

/// X(number, name)
#define TWIN_PRIVATE_FUNCTIONS(X) \
  X(240, sort_key) X(241, random_bits) X(242, random_below) X(243, random_normal)

namespace private_function {
#define TWIN_ROW(number, name) inline constexpr map_function name{number};
TWIN_PRIVATE_FUNCTIONS(TWIN_ROW)
#undef TWIN_ROW
}  // namespace private_function

/// Whether a function takes 16-bit floats as they are, and not as floats.
constexpr bool takes_short_floats(map_function function) noexcept {
  return function == map_function::where || function == map_function::nextafter;
}

/// Whether a function leaves numbers of this type as they are.
constexpr bool is_identity(map_function function, element_type type) noexcept {
  const auto is = [&](auto... some) { return ((function == some) || ...); };
  if (is(map_function::conj, map_function::real)) return level_of(type) < 3;
  if (is(map_function::floor, map_function::ceil, map_function::trunc, map_function::round)) {
    return level_of(type) < 2;
  }
  return is(map_function::positive);
}

constexpr bool is_short_float(element_type type) noexcept {
  return holds_reals(type) && type.size == 2;
}

}  // namespace twin::detail
