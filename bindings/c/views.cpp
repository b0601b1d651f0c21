// The views that reorder, repeat, add or drop axes.

#include <optional>
#include <twin/detail/shape_core.hpp>

#include "arguments.hpp"
#include "handles.hpp"
#include "maths_call.hpp"

using namespace twin::c;
using twin::detail::array_ref;

twin_result twin_permute(const twin_array* a, int32_t count, const int32_t* axes,
                         twin_array** view) {
  return give_view(__func__, a, view, [&](const call& from, const array_ref& parent) {
    return twin::detail::permute(parent, axes_from(from, count, axes, "axes"));
  });
}

twin_result twin_broadcast_to(const twin_array* a, int32_t rank, const int64_t* extents,
                              twin_array** view) {
  return guarded(__func__, [&](const call& from) {
    give(from, view, [&] {
      return twin::detail::held_array{
          twin::detail::broadcast_to(input(from, a), list_from(from, rank, extents, "extents")),
          true};
    });
  });
}

twin_result twin_flip(const twin_array* a, int32_t count, const int32_t* axes, twin_array** view) {
  return give_view(__func__, a, view, [&](const call& from, const array_ref& parent) {
    const std::span<const int> some = axes_from(from, count, axes, "axes");
    return twin::detail::flip(parent, axes != nullptr ? std::optional(some) : std::nullopt);
  });
}

twin_result twin_diagonal(const twin_array* a, int64_t offset, int32_t first_axis,
                          int32_t second_axis, twin_array** view) {
  return give_view(__func__, a, view, [&](const call&, const array_ref& parent) {
    return twin::detail::diagonal(parent, offset, first_axis, second_axis);
  });
}

twin_result twin_expand_dims(const twin_array* a, int32_t count, const int32_t* axes,
                             twin_array** view) {
  return give_view(__func__, a, view, [&](const call& from, const array_ref& parent) {
    return twin::detail::expand_dims(parent, axes_from(from, count, axes, "axes"));
  });
}

twin_result twin_squeeze(const twin_array* a, int32_t count, const int32_t* axes,
                         twin_array** view) {
  return give_view(__func__, a, view, [&](const call& from, const array_ref& parent) {
    return twin::detail::squeeze(parent, axes_from(from, count, axes, "axes"));
  });
}
