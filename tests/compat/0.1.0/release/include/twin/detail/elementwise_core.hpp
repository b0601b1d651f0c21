#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <twin/detail/array_core.hpp>
#include <twin/detail/numbers.hpp>
namespace twin::detail {
enum class map_function : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  minimum,
  maximum,
  pow,
  negate,
  abs,
  conj,
  real,
  imag,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  tanh,
  floor,
  ceil,
  round,
  cast,
};
struct map_operand {
  const array_ref* array = nullptr;
  alignas(16) std::array<std::byte, 16> value{};
};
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
