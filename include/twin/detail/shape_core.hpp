#pragma once

// The untyped core behind views.hpp and rearranging.hpp, whose comments say what it does.

#include <cstdint>
#include <optional>
#include <span>
#include <twin/detail/elementwise_core.hpp>

namespace twin {

/// What `pad` puts beyond the ends of 1 2 3.
enum class pad_mode : std::uint8_t {
  constant = 0,   ///< One value.
  edge = 1,       ///< 1 1 | 1 2 3 | 3 3
  wrap = 2,       ///< 2 3 | 1 2 3 | 1 2
  reflect = 3,    ///< 3 2 | 1 2 3 | 2 1
  symmetric = 4,  ///< 2 1 | 1 2 3 | 3 2
};

namespace detail {

TWIN_API array_ref permute(const array_ref& a, std::span<const int> axes);
TWIN_API array_ref flip(const array_ref& a, std::optional<std::span<const int>> axes);
TWIN_API array_ref diagonal(const array_ref& a, index offset, int first_axis, int second_axis);
TWIN_API array_ref expand_dims(const array_ref& a, std::span<const int> axes);
TWIN_API array_ref squeeze(const array_ref& a, std::span<const int> axes);

/// The caller must keep anything from writing through the result.
TWIN_API array_ref broadcast_to(const array_ref& a, std::span<const index> extents);

// Arrays of different numeric types promote.

TWIN_API array_ref concatenate(std::span<const array_ref> parts, int axis, const op_call& how);
TWIN_API array_ref stack(std::span<const array_ref> parts, int axis, const op_call& how);

/// With no axes, one shift of all elements in logical row-major order.
TWIN_API array_ref roll(const array_ref& a, std::span<const index> shifts,
                        std::optional<std::span<const int>> axes, const op_call& how);

/// `value` is for `pad_mode::constant`.
TWIN_API array_ref pad(const array_ref& a, std::span<const index> before,
                       std::span<const index> after, pad_mode mode, const argument& value,
                       const op_call& how);

TWIN_API array_ref tile(const array_ref& a, std::span<const index> repeats, const op_call& how);

/// `counts` is one integer on the host, or a vector with one for each index along the axis.
TWIN_API array_ref repeat(const array_ref& a, const argument& counts, int axis, const op_call& how);

TWIN_API array_ref triu(const array_ref& a, index diagonal, const op_call& how);
TWIN_API array_ref tril(const array_ref& a, index diagonal, const op_call& how);

}  // namespace detail

}  // namespace twin
