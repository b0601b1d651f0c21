#pragma once

// The untyped core behind elementwise.hpp and arithmetic.hpp, whose comments say what it does. It
// checks types and shapes itself, and throws shape_error for a type that a function does not take.

#include <array>
#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <twin/detail/array_core.hpp>
#include <twin/detail/function_table.hpp>
#include <twin/detail/numbers.hpp>
#include <twin/detail/op_call.hpp>

namespace twin::detail {

/// An array, or if that is null one host value.
struct argument {
  const array_ref* array = nullptr;
  operand_type value_type{};
  alignas(16) std::array<std::byte, 16> value{};

  template <class T>
  static argument of_value(const T& value, bool weak = false) noexcept {
    argument result{nullptr, {number_type_of<T>, weak}};
    std::memcpy(result.value.data(), static_cast<const void*>(&value), sizeof value);
    return result;
  }

  static argument of_array(const array_ref& array) noexcept { return {&array}; }

  [[nodiscard]] operand_type type() const noexcept {
    return array != nullptr ? operand_type{(*array)->type} : value_type;
  }
};

/// A weak integer does not fit the type that it must take.
class TWIN_API value_too_large : public error {
 public:
  using error::error;
};

/// An operation needs a kernel compiled at run time, and the platform's compiler is not installed.
class TWIN_API compiler_missing : public device_error {
 public:
  using device_error::device_error;
};

/// Applies `function` to each element of the arguments, which broadcast and promote. The result has
/// the layout of the first array of the highest rank.
TWIN_API array_ref apply(map_function function, std::span<const argument> arguments,
                         const op_call& how);

/// The same into `out`, whose shape the arguments broadcast to and whose type the result
/// `stores_as`. `at_least` takes part in promotion as one more operand.
TWIN_API void apply_into(map_function function, const array_ref& out,
                         std::span<const argument> arguments, const op_call& how,
                         std::optional<element_type> at_least = std::nullopt);

/// Broadcasts `values` into `out`, and converts them as `cast` does.
TWIN_API void assign(const array_ref& out, const argument& values, const op_call& how);

TWIN_API array_ref cast(const array_ref& a, element_type to, const place& at, source_line where);

TWIN_API array_ref transpose(const array_ref& a, const place& at, source_line where);
TWIN_API void transpose_into(const array_ref& out, const array_ref& a, const place& at,
                             source_line where);

// The entry points of release 0.1.0, which its programs call.

/// An array, or if that is null the bytes of one value of the other operand's type.
struct map_operand {
  const array_ref* array = nullptr;
  alignas(16) std::array<std::byte, 16> value{};
};

/// `apply` and `apply_into`. Only functions of two operands use `b`.
TWIN_API array_ref map(map_function function, const map_operand& a, const map_operand& b,
                       const place& at, source_line where);
TWIN_API void map_into(map_function function, const array_ref& out, const map_operand& a,
                       const map_operand& b, const place& at, source_line where);

[[noreturn]] TWIN_API void throw_value_too_large(const std::string& value, element_type type);

}  // namespace twin::detail
