#pragma once

// Other ways to look at an array, of any element type. Each shares the storage as a slice does,
// copies nothing and does not wait. Each throws shape_error for a bad axis or shape.

#include <twin/array.hpp>
#include <twin/axis.hpp>
#include <twin/detail/shape_core.hpp>

namespace twin {

/// Axis `i` of the view is axis `axes[i]` of `a`.
template <class T, int Rank>
[[nodiscard]] array<T, Rank> permute(const array<T, Rank>& a, const axis<Rank>& axes) {
  return array<T, Rank>(detail::permute(a.ref(), axes.numbers()));
}

/// `a` repeated to a shape, as an elementwise function would repeat it. It is read-only.
template <class T, int Rank, int NewRank>
  requires(NewRank >= Rank)
[[nodiscard]] array<const T, NewRank> broadcast_to(const array<T, Rank>& a,
                                                   const shape<NewRank>& extents) {
  return array<const T, NewRank>(detail::broadcast_to(a.ref(), detail::extents_of(extents)));
}

/// The elements in reverse order along some axes, or along all.
template <class T, int Rank, int Count>
[[nodiscard]] array<T, Rank> flip(const array<T, Rank>& a, const axis<Count>& axes) {
  return array<T, Rank>(detail::flip(a.ref(), axes.numbers()));
}
template <class T, int Rank>
[[nodiscard]] array<T, Rank> flip(const array<T, Rank>& a) {
  return array<T, Rank>(detail::flip(a.ref(), std::nullopt));
}

/// The elements (i, i + offset) of two axes, by default the last two. They become the last axis.
template <class T, int Rank>
  requires(Rank >= 2)
[[nodiscard]] array<T, Rank - 1> diagonal(const array<T, Rank>& a, index offset = 0,
                                          const axis<2>& axes = axis<2>(-2, -1)) {
  return array<T, Rank - 1>(
      detail::diagonal(a.ref(), offset, axes.numbers()[0], axes.numbers()[1]));
}

/// Adds axes of extent 1, which have these positions in the view.
template <class T, int Rank, int Count>
[[nodiscard]] array<T, Rank + Count> expand_dims(const array<T, Rank>& a, const axis<Count>& axes) {
  return array<T, Rank + Count>(detail::expand_dims(a.ref(), axes.numbers()));
}

/// Drops axes, which must have extent 1.
template <class T, int Rank, int Count>
[[nodiscard]] array<T, Rank - Count> squeeze(const array<T, Rank>& a, const axis<Count>& axes) {
  return array<T, Rank - Count>(detail::squeeze(a.ref(), axes.numbers()));
}

}  // namespace twin
