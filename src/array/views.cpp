#include "array/views.hpp"

#include <algorithm>
#include <twin/detail/shape_core.hpp>

#include "array/operation.hpp"
#include "array/view_lifetime.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

void append_axis(geometry& view, index extent, index stride) noexcept {
  view.extents[view.rank] = extent;
  view.strides[view.rank++] = stride;
}

/// The view without the dimensions that are `dropped`.
geometry without(const geometry& whole, std::bitset<max_rank> dropped) noexcept {
  geometry view{.offset = whole.offset};
  for (int d = 0; d < whole.rank; ++d) {
    if (!dropped[d]) append_axis(view, whole.extents[d], whole.strides[d]);
  }
  return view;
}

}  // namespace

int checked_axis(const char* operation, int axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail<shape_error>("{}: there is no axis {} at rank {}", operation, axis, rank);
  }
  return axis < 0 ? axis + rank : axis;
}

std::bitset<max_rank> checked_axes(const char* operation, std::optional<std::span<const int>> axes,
                                   int rank) {
  if (!axes) return (1U << static_cast<unsigned>(rank)) - 1;
  std::bitset<max_rank> found;
  for (const int axis : *axes) {
    const int d = checked_axis(operation, axis, rank);
    if (found[d]) fail<shape_error>("{}: axis {} is named twice", operation, d);
    found[d] = true;
  }
  return found;
}

array_ref try_reshape(const array_ref& array, std::span<const index> extents) {
  if (std::ranges::equal(array->elements.dimensions(), extents)) return array;
  if (view_of(*array).owner->has_strided_memory() || !try_reshaped(array->elements, extents)) {
    return nullptr;
  }
  return reshape(array, extents);
}

array_ref with_axis_moved(const array_ref& array, int from, int to) {
  if (from == to) return array;
  std::array<int, max_rank> axes{};
  for (int d = 0, next = 0; d < array->elements.rank; ++d) {
    if (d != to && next == from) ++next;
    axes[d] = d == to ? from : next++;
  }
  return permute(array, std::span(axes).first(unsigned_size(array->elements.rank)));
}

array_ref retyped(const array_ref& array, element_type type) {
  if (array->type == type) return array;
  if (array->type.size != type.size) {
    fail<shape_error>("twin: {} holds {}, which cannot be seen as {}", name_of(array),
                      name_of(array->type), name_of(type));
  }
  return make_view(array, [](const geometry& whole) { return whole; }, type);
}

array_ref permute(const array_ref& a, std::span<const int> axes) {
  const int rank = a->elements.rank;
  if (checked_axes("twin::permute", axes, rank).count() != unsigned_size(rank)) {
    fail<shape_error>("twin::permute: {} has {} axes, but {} are named", name_of(a), rank,
                      axes.size());
  }
  return make_view(a, [&](const geometry& whole) {
    geometry view{.offset = whole.offset};
    for (const int axis : axes) {
      const int d = axis < 0 ? axis + rank : axis;
      append_axis(view, whole.extents[d], whole.strides[d]);
    }
    return view;
  });
}

array_ref flip(const array_ref& a, std::optional<std::span<const int>> axes) {
  const auto flipped = checked_axes("twin::flip", axes, a->elements.rank);
  return make_view(a, [&](geometry view) {
    for (int d = 0; d < view.rank; ++d) {
      if (!flipped[d] || view.extents[d] < 2 || view.size() == 0) continue;
      view.offset += (view.extents[d] - 1) * view.strides[d];
      view.strides[d] = -view.strides[d];
    }
    return view;
  });
}

array_ref diagonal(const array_ref& a, index offset, int first_axis, int second_axis) {
  constexpr const char* name = "twin::diagonal";
  const auto both = checked_axes(name, std::array{first_axis, second_axis}, a->elements.rank);
  const int down = checked_axis(name, first_axis, a->elements.rank);
  const int across = checked_axis(name, second_axis, a->elements.rank);
  return make_view(a, [&](const geometry& whole) {
    const index shift = std::clamp(offset, -whole.extents[down], whole.extents[across]);
    const index row = std::max<index>(-shift, 0);
    const index column = std::max<index>(shift, 0);
    geometry view = without(whole, both);
    append_axis(view, std::min(whole.extents[down] - row, whole.extents[across] - column),
                whole.strides[down] + whole.strides[across]);
    view.offset += row * whole.strides[down] + column * whole.strides[across];
    if (view.size() == 0) view.offset = 0;
    return view;
  });
}

array_ref expand_dims(const array_ref& a, std::span<const int> axes) {
  const index rank = a->elements.rank + std::ssize(axes);
  if (rank > max_rank) {
    fail<shape_error>("twin::expand_dims: rank {} is more than the most, {}", rank, max_rank);
  }
  const auto added = checked_axes("twin::expand_dims", axes, static_cast<int>(rank));
  return make_view(a, [&](const geometry& whole) {
    geometry view{.offset = whole.offset};
    for (int next = 0; view.rank < rank;) {
      if (added[view.rank]) {
        append_axis(view, 1, 1);
      } else {
        append_axis(view, whole.extents[next], whole.strides[next]);
        ++next;
      }
    }
    return view;
  });
}

array_ref squeeze(const array_ref& a, std::span<const int> axes) {
  const auto dropped = checked_axes("twin::squeeze", axes, a->elements.rank);
  return make_view(a, [&](const geometry& whole) {
    for (int d = 0; d < whole.rank; ++d) {
      if (!dropped[d] || whole.extents[d] == 1) continue;
      fail<shape_error>("twin::squeeze: axis {} of {} does not have extent 1", d,
                        shape_text(whole.dimensions()));
    }
    return without(whole, dropped);
  });
}

array_ref broadcast_to(const array_ref& a, std::span<const index> extents) {
  const geometry wanted =
      dense_geometry(extents, layout::row_major, 0, a->type.size, "twin::broadcast_to");
  return make_view(a, [&](const geometry& whole) {
    geometry view = wanted;
    view.offset = view.size() == 0 ? 0 : whole.offset;
    for (int d = 0; d < whole.rank; ++d) {
      const int own = view.rank - whole.rank + d;
      if (own < 0 || (whole.extents[d] != 1 && whole.extents[d] != view.extents[own])) {
        fail<shape_error>("twin::broadcast_to: {} does not broadcast to {}",
                          shape_text(whole.dimensions()), shape_text(extents));
      }
      if (whole.extents[d] == view.extents[own]) view.strides[own] = whole.strides[d];
    }
    return view;
  });
}

}  // namespace twin::detail
