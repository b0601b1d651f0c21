#pragma once

// Reading and writing elements by arrays of indices, and by masks, as NumPy does.
//
// `indices` is an array of any integer type, or a std::array of them for several consecutive axes.
// Their shape takes the place of the axes that they index. With no `axis`, one array counts all
// elements in logical row-major order, and several start at the first axis.
//
// By default an index out of range throws index_error, and that check may wait if a device has
// the indices. `index_mode::wrap` and `clip` check nothing. If an operation touches few elements of
// an array that is not at its place, it goes to the array, and only those elements move.
//
// Everything here is enqueued, and does not wait for the device unless that is said. It also throws
// shape_error for a bad axis or shape, device_error if NVRTC is absent, and what opening a scope
// throws. No array has changed then.

#include <array>
#include <twin/array.hpp>
#include <twin/axis.hpp>
#include <twin/detail/typed_indices.hpp>
#include <utility>

namespace twin {

/// A new array of the elements at `indices`.
template <detail::numeric T, int Rank, detail::indices_of<Rank> Indices>
[[nodiscard]] auto take(const array<T, Rank>& a, const Indices& indices, const axis<1>& along,
                        index_mode mode, const place& at = current_place(),
                        source_line where = source_line()) {
  return detail::take_typed<true>(a, indices, along.numbers()[0], mode, at, where);
}
template <detail::numeric T, int Rank, detail::indices_of<Rank> Indices>
[[nodiscard]] auto take(const array<T, Rank>& a, const Indices& indices, const axis<1>& along,
                        const place& at = current_place(), source_line where = source_line()) {
  return twin::take(a, indices, along, index_mode::check, at, where);
}
template <detail::numeric T, int Rank, detail::indices_of<Rank> Indices>
[[nodiscard]] auto take(const array<T, Rank>& a, const Indices& indices, index_mode mode,
                        const place& at = current_place(), source_line where = source_line()) {
  return detail::take_typed<false>(a, indices, detail::index_traits<Indices>::default_axis, mode,
                                   at, where);
}
template <detail::numeric T, int Rank, detail::indices_of<Rank> Indices>
[[nodiscard]] auto take(const array<T, Rank>& a, const Indices& indices,
                        const place& at = current_place(), source_line where = source_line()) {
  return twin::take(a, indices, index_mode::check, at, where);
}

#define TWIN_SCATTER(name)                                                                     \
  template <class T, int Rank, detail::indices_of<Rank> Indices, detail::values_for<T> Values> \
  void name(const array<T, Rank>& a, const Indices& indices, const Values& values,             \
            const axis<1>& along, index_mode mode, const place& at = current_place(),          \
            source_line where = source_line()) {                                               \
    detail::name(detail::numbers_of(a),                                                        \
                 {detail::index_traits<Indices>::lists(indices), along.numbers()[0], mode},    \
                 detail::argument_of(detail::held_operand(values), true),                      \
                 {"twin::" #name, at, where});                                                 \
  }                                                                                            \
  template <class T, int Rank, detail::indices_of<Rank> Indices, detail::values_for<T> Values> \
  void name(const array<T, Rank>& a, const Indices& indices, const Values& values,             \
            const axis<1>& along, const place& at = current_place(),                           \
            source_line where = source_line()) {                                               \
    twin::name(a, indices, values, along, index_mode::check, at, where);                       \
  }                                                                                            \
  template <class T, int Rank, detail::indices_of<Rank> Indices, detail::values_for<T> Values> \
  void name(const array<T, Rank>& a, const Indices& indices, const Values& values,             \
            index_mode mode, const place& at = current_place(),                                \
            source_line where = source_line()) {                                               \
    using traits = detail::index_traits<Indices>;                                              \
    detail::name(detail::numbers_of(a), {traits::lists(indices), traits::default_axis, mode},  \
                 detail::argument_of(detail::held_operand(values), true),                      \
                 {"twin::" #name, at, where});                                                 \
  }                                                                                            \
  template <class T, int Rank, detail::indices_of<Rank> Indices, detail::values_for<T> Values> \
  void name(const array<T, Rank>& a, const Indices& indices, const Values& values,             \
            const place& at = current_place(), source_line where = source_line()) {            \
    twin::name(a, indices, values, index_mode::check, at, where);                              \
  }

/// Stores `values` at `indices`. Where an index repeats, the last value stays. `values` is a host
/// value, or an array that broadcasts to the shape that `take` would give.
TWIN_SCATTER(put)

/// As `put`, but adds the values, so that every repeat counts. On CUDA their order is not fixed.
TWIN_SCATTER(add_at)

#undef TWIN_SCATTER

/// For each element of `indices`, the one of `a` with that index along the axis and the same
/// indices along the others, which broadcast. It undoes `argsort`, or `argmin` with `keep_dims`.
template <detail::numeric T, int Rank, detail::integer_numeric I>
[[nodiscard]] auto take_along_axis(const array<T, Rank>& a, const array<I, Rank>& indices,
                                   const axis<1>& along, index_mode mode,
                                   const place& at = current_place(),
                                   source_line where = source_line()) {
  return detail::result_array<T, Rank>(
      detail::take_along_axis(detail::numbers_of(a), indices.ref(), along.numbers()[0], mode,
                              {"twin::take_along_axis", at, where}));
}
template <detail::numeric T, int Rank, detail::integer_numeric I>
[[nodiscard]] auto take_along_axis(const array<T, Rank>& a, const array<I, Rank>& indices,
                                   const axis<1>& along, const place& at = current_place(),
                                   source_line where = source_line()) {
  return twin::take_along_axis(a, indices, along, index_mode::check, at, where);
}

/// NumPy's `a[mask]`: the elements where `mask` is true, in logical row-major order. A mask of a
/// lower rank has the leading extents of `a`, and picks whole slices. Waits for their number.
template <detail::numeric T, int Rank, class Bool, int MaskRank>
  requires std::same_as<const Bool, const bool> && (MaskRank <= Rank)
[[nodiscard]] auto masked_select(const array<T, Rank>& a, const array<Bool, MaskRank>& mask,
                                 const place& at = current_place(),
                                 source_line where = source_line()) {
  return detail::result_array<T, Rank - MaskRank + 1>(
      detail::masked_select(detail::numbers_of(a), mask.ref(), {"twin::masked_select", at, where}));
}

/// NumPy's `a[mask] = values`, which broadcast to the shape that `masked_select` would give. If
/// they differ from one picked slice to the next, it waits to check their number.
template <class T, int Rank, class Bool, int MaskRank, detail::values_for<T> Values>
  requires std::same_as<const Bool, const bool> && (MaskRank <= Rank)
void masked_assign(const array<T, Rank>& a, const array<Bool, MaskRank>& mask, const Values& values,
                   const place& at = current_place(), source_line where = source_line()) {
  detail::masked_assign(detail::numbers_of(a), mask.ref(),
                        detail::argument_of(detail::held_operand(values), true),
                        {"twin::masked_assign", at, where});
}

/// The indices of the elements that are not zero, in logical row-major order, with a vector for
/// each dimension: `auto [rows, columns] = twin::nonzero(m);`. Waits for their number.
template <detail::numeric T, int Rank>
  requires(Rank > 0)
[[nodiscard]] auto nonzero(const array<T, Rank>& a, const place& at = current_place(),
                           source_line where = source_line()) {
  const matrix<index> found(detail::nonzero(detail::numbers_of(a), {"twin::nonzero", at, where}));
  return [&]<int... D>(std::integer_sequence<int, D...>) {
    return std::array<vector<index>, sizeof...(D)>{found.row(D)...};
  }(std::make_integer_sequence<int, Rank>());
}

}  // namespace twin
