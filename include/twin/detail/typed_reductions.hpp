#pragma once

// What a reduction takes and gives, and how it reaches the core.

#include <twin/array.hpp>
#include <twin/axis.hpp>
#include <twin/detail/reduction_core.hpp>

namespace twin::detail {

template <reduction Which, class T>
concept reduces = numeric<T> && is_in(row_of(Which).domain, number_type_of<T>);

template <reduction Which, class T>
inline constexpr element_type reduced_type =
    // NOLINTNEXTLINE(modernize-avoid-c-style-cast): the check takes an enum parameter for one
    cpp_result_type(row_of(Which).result, number_type_of<T>);

/// The elements of the result. A position is a twin::index, whatever the input holds.
template <reduction Which, class T>
using reduced = std::conditional_t<row_of(Which).result == reduction_rule::position, index,
                                   number_for<reduced_type<Which, T>, T>>;

template <reduction Which, int ResultRank, class T, int Rank>
auto reduce_typed(const array<T, Rank>& a, axis_list axes, double correction, const place& at,
                  source_line where) {
  constexpr const char* name = row_of(Which).operation;
  const reduction_options options{axes, ResultRank == Rank, reduced_type<Which, T>, correction};
  return array<reduced<Which, T>, ResultRank>(
      detail::reduce(Which, numbers_of(a), options, {name, at, where}));
}

template <reduction Which, class Out, int OutRank, class T, int Rank>
void reduce_typed_into(const array<Out, OutRank>& out, const array<T, Rank>& a, axis_list axes,
                       double correction, const place& at, source_line where) {
  constexpr const char* name = row_of(Which).operation;
  const reduction_options options{axes, OutRank == Rank, reduced_type<Which, T>, correction};
  detail::reduce_into(Which, numbers_of(out), numbers_of(a), options, {name, at, where});
}

// What calling `twin::all` comes to.

template <class T, int Rank>
auto reduce_all_of(source_line where, const array<T, Rank>& a, const place& at = current_place()) {
  return reduce_typed<reduction::all_of, 0>(a, std::nullopt, 0, at, where);
}
template <class T, int Rank, int Count>
auto reduce_all_of(source_line where, const array<T, Rank>& a, const axis<Count>& axes,
                   const place& at = current_place()) {
  return reduce_typed<reduction::all_of, Rank - Count>(a, axes.numbers(), 0, at, where);
}
template <class T, int Rank, int Count>
auto reduce_all_of(source_line where, const array<T, Rank>& a, const axis<Count>& axes,
                   keep_dims_t /*keep*/, const place& at = current_place()) {
  return reduce_typed<reduction::all_of, Rank>(a, axes.numbers(), 0, at, where);
}

}  // namespace twin::detail
