#pragma once

// The untyped core behind indexing.hpp, whose comments say what it does.

#include <cstdint>
#include <optional>
#include <span>
#include <twin/detail/elementwise_core.hpp>

namespace twin {

/// What becomes of an index that is not from 0 to the extent less 1.
enum class index_mode : std::uint8_t {
  check = 0,  ///< A negative one counts from the end. Any other throws index_error.
  wrap = 1,   ///< It is taken modulo the extent.
  clip = 2,   ///< It becomes the nearest that is in range.
};

namespace detail {

/// Some elements of an array, by arrays of indices that broadcast together. They index consecutive
/// axes from `axis`, and their shape takes the place of those. With no axis, there is one array,
/// which counts all elements in logical row-major order.
struct index_lists {
  std::span<const array_ref> lists;
  std::optional<int> axis;
  index_mode mode = index_mode::check;
};

TWIN_API array_ref take(const array_ref& a, const index_lists& indices, const op_call& how);
TWIN_API array_ref take_along_axis(const array_ref& a, const array_ref& indices, int axis,
                                   index_mode mode, const op_call& how);

// `values` broadcast to the shape that `take` would give, and convert as `assign` does.

TWIN_API void put(const array_ref& a, const index_lists& indices, const argument& values,
                  const op_call& how);
TWIN_API void add_at(const array_ref& a, const index_lists& indices, const argument& values,
                     const op_call& how);

/// `add_at`, by `add`, `minimum` or `maximum`.
TWIN_API void combine_at(map_function by, const array_ref& a, const index_lists& indices,
                         const argument& values, const op_call& how);

// A mask has the leading extents of the array.

TWIN_API array_ref masked_select(const array_ref& a, const array_ref& mask, const op_call& how);
TWIN_API void masked_assign(const array_ref& a, const array_ref& mask, const argument& values,
                            const op_call& how);

/// A row of indices for each dimension.
TWIN_API array_ref nonzero(const array_ref& a, const op_call& how);

}  // namespace detail

}  // namespace twin
