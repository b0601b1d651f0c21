#pragma once

// The untyped core behind elementwise.hpp and arithmetic.hpp, whose comments say what it does. It
// checks types and shapes itself, and throws error for a type that a function does not take.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <twin/detail/array_core.hpp>
#include <twin/detail/numbers.hpp>

namespace twin::detail {

/// Programs hold these numbers, so a new function takes a new one. Their order means nothing.
enum class map_function : std::uint8_t {
  add = 0,
  subtract = 1,
  multiply = 2,
  divide = 3,
  minimum = 4,
  maximum = 5,
  pow = 6,
  negate = 7,
  abs = 8,
  conj = 9,
  real = 10,
  imag = 11,
  sqrt = 12,
  exp = 13,
  log = 14,
  sin = 15,
  cos = 16,
  tan = 17,
  tanh = 18,
  floor = 19,
  ceil = 20,
  round = 21,
  cast = 22,
};

/// An array, or if that is null the bytes of one value of the other operand's type.
struct map_operand {
  const array_ref* array = nullptr;
  alignas(16) std::array<std::byte, 16> value{};
};

/// Applies `function` to each element. The result has the shape and layout of the first operand of
/// the highest rank. An operand of rank 0 stands for every element, and may be real beside a
/// complex one. Only functions of two operands use `b`.
TWIN_API array_ref map(map_function function, const map_operand& a, const map_operand& b,
                       const place& at, source_line where);
TWIN_API void map_into(map_function function, const array_ref& out, const map_operand& a,
                       const map_operand& b, const place& at, source_line where);

TWIN_API array_ref cast(const array_ref& a, element_type to, const place& at, source_line where);

TWIN_API array_ref transpose(const array_ref& a, const place& at, source_line where);
TWIN_API void transpose_into(const array_ref& out, const array_ref& a, const place& at,
                             source_line where);

[[noreturn]] TWIN_API void throw_value_too_large(const std::string& value, element_type type);

}  // namespace twin::detail
