#pragma once

// What operations need of views and axes, beyond twin/detail/shape_core.hpp.

#include <bitset>
#include <optional>
#include <span>
#include <twin/detail/array_core.hpp>

namespace twin::detail {

/// An axis of a shape of this rank, counted from the first. Throws shape_error if there is none.
int checked_axis(const char* operation, int axis, int rank);

/// The same for several, none of which may be named twice. With no list, it gives them all.
std::bitset<max_rank> checked_axes(const char* operation, std::optional<std::span<const int>> axes,
                                   int rank);

/// `reshape` to extents of the same size, or null if that would take a copy.
array_ref try_reshape(const array_ref& array, std::span<const index> extents);

/// The view with one axis moved to another position.
array_ref with_axis_moved(const array_ref& array, int from, int to);

}  // namespace twin::detail
