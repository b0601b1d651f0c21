#pragma once

// New arrays made of the elements of others, as NumPy's functions of these names make them. The
// result has the layout of the first input.
//
// Everything here is enqueued at its place, and does not wait for the device unless it says so. It
// throws shape_error for a bad axis, shape or count, device_error if it needs NVRTC and that is
// absent, and what opening a scope throws.

#include <initializer_list>
#include <ranges>
#include <twin/array.hpp>
#include <twin/axis.hpp>
#include <twin/detail/shape_core.hpp>
#include <vector>

namespace twin {

namespace detail {

template <class Parts>
concept range_of_arrays =
    std::ranges::input_range<const Parts> && any_array<std::ranges::range_value_t<Parts>>;

template <class Parts>
std::vector<array_ref> untyped_parts(const Parts& parts) {
  std::vector<array_ref> untyped;
  if constexpr (std::ranges::sized_range<const Parts>) untyped.reserve(std::ranges::size(parts));
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): it has the room, if it can
  for (const auto& each : parts) untyped.push_back(numbers_of(each));
  return untyped;
}

}  // namespace detail

#define TWIN_JOIN(name, new_axes)                                                                 \
  template <detail::range_of_arrays Parts>                                                        \
  [[nodiscard]] auto name(const Parts& parts, const axis<1>& along = axis<1>(0),                  \
                          const place& at = current_place(), source_line where = source_line()) { \
    using part = std::ranges::range_value_t<Parts>;                                               \
    return array<detail::value_in<part>, detail::rank_of<part> + new_axes>(detail::name(          \
        detail::untyped_parts(parts), along.numbers()[0], {"twin::" #name, at, where}));          \
  }                                                                                               \
  template <class T, int Rank>                                                                    \
  [[nodiscard]] auto name(std::initializer_list<array<T, Rank>> parts,                            \
                          const axis<1>& along = axis<1>(0), const place& at = current_place(),   \
                          source_line where = source_line()) {                                    \
    return twin::name(std::span(parts.begin(), parts.size()), along, at, where);                  \
  }

/// `concatenate` joins arrays end to end along an axis that they have, and `stack` along a new one.
/// They take any element type, in a range or in braces: `twin::stack({x, y}, twin::axis{1})`.
TWIN_JOIN(concatenate, 0)
TWIN_JOIN(stack, 1)

#undef TWIN_JOIN

/// Moves the elements `shifts` places along `axes`. Those that pass the end come round to the
/// start.
template <detail::numeric T, int Rank, int Count>
[[nodiscard]] auto roll(const array<T, Rank>& a, const std::type_identity_t<shape<Count>>& shifts,
                        const axis<Count>& axes, const place& at = current_place(),
                        source_line where = source_line()) {
  return detail::result_array<T, Rank>(detail::roll(detail::numbers_of(a),
                                                    detail::extents_of(shifts), axes.numbers(),
                                                    {"twin::roll", at, where}));
}

/// The same for all elements, in logical row-major order.
template <detail::numeric T, int Rank>
[[nodiscard]] auto roll(const array<T, Rank>& a, index shift, const place& at = current_place(),
                        source_line where = source_line()) {
  return detail::result_array<T, Rank>(detail::roll(detail::numbers_of(a), std::span(&shift, 1),
                                                    std::nullopt, {"twin::roll", at, where}));
}

/// Adds `before[d]` and `after[d]` elements at the ends of each axis, which hold `value`.
template <detail::numeric T, int Rank>
[[nodiscard]] auto pad(const array<T, Rank>& a, const std::type_identity_t<shape<Rank>>& before,
                       const std::type_identity_t<shape<Rank>>& after,
                       const std::remove_cv_t<T>& value = {}, const place& at = current_place(),
                       source_line where = source_line()) {
  return detail::result_array<T, Rank>(
      detail::pad(detail::numbers_of(a), detail::extents_of(before), detail::extents_of(after),
                  pad_mode::constant, detail::argument::of_value(value), {"twin::pad", at, where}));
}

/// The same, with values from the array.
template <detail::numeric T, int Rank>
[[nodiscard]] auto pad(const array<T, Rank>& a, const std::type_identity_t<shape<Rank>>& before,
                       const std::type_identity_t<shape<Rank>>& after, pad_mode mode,
                       const place& at = current_place(), source_line where = source_line()) {
  return detail::result_array<T, Rank>(
      detail::pad(detail::numbers_of(a), detail::extents_of(before), detail::extents_of(after),
                  mode, detail::argument::of_value(false), {"twin::pad", at, where}));
}

/// The whole array, `repeats[d]` times along each axis.
template <detail::numeric T, int Rank>
[[nodiscard]] auto tile(const array<T, Rank>& a, const std::type_identity_t<shape<Rank>>& repeats,
                        const place& at = current_place(), source_line where = source_line()) {
  return detail::result_array<T, Rank>(
      detail::tile(detail::numbers_of(a), detail::extents_of(repeats), {"twin::tile", at, where}));
}

/// Each slice along an axis, `counts` times. That is an integer, or a vector with one for each
/// slice; then the call may wait for their sum if a device has them.
template <detail::numeric T, int Rank, class Counts>
  requires detail::integer_numeric<detail::value_in<Counts>> && (detail::rank_of<Counts> <= 1)
[[nodiscard]] auto repeat(const array<T, Rank>& a, const Counts& counts,
                          const axis<1>& along = axis<1>(0), const place& at = current_place(),
                          source_line where = source_line()) {
  return detail::result_array<T, Rank>(
      detail::repeat(detail::numbers_of(a), detail::argument_of(detail::held_operand(counts), true),
                     along.numbers()[0], {"twin::repeat", at, where}));
}

/// A copy with zeros below the diagonal (i, i + offset) of the last two axes.
template <detail::numeric T, int Rank>
  requires(Rank >= 2)
[[nodiscard]] auto triu(const array<T, Rank>& a, index offset = 0,
                        const place& at = current_place(), source_line where = source_line()) {
  return detail::result_array<T, Rank>(
      detail::triu(detail::numbers_of(a), offset, {"twin::triu", at, where}));
}

/// The same with zeros above it.
template <detail::numeric T, int Rank>
  requires(Rank >= 2)
[[nodiscard]] auto tril(const array<T, Rank>& a, index offset = 0,
                        const place& at = current_place(), source_line where = source_line()) {
  return detail::result_array<T, Rank>(
      detail::tril(detail::numbers_of(a), offset, {"twin::tril", at, where}));
}

}  // namespace twin
