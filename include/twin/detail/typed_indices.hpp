#pragma once

// What may be the indices and the values of take and put, and how they reach the core.

#include <array>
#include <twin/array.hpp>
#include <twin/detail/indexing_core.hpp>

namespace twin::detail {

template <class Indices>
struct index_traits;

template <integer_numeric I, int Rank>
struct index_traits<array<I, Rank>> {
  static constexpr int rank = Rank;
  static constexpr int axes = 1;
  static constexpr std::optional<int> default_axis = std::nullopt;

  static std::array<array_ref, 1> lists(const array<I, Rank>& indices) { return {indices.ref()}; }
};

template <integer_numeric I, int Rank, std::size_t Count>
struct index_traits<std::array<array<I, Rank>, Count>> {
  static constexpr int rank = Rank;
  static constexpr int axes = static_cast<int>(Count);
  static constexpr std::optional<int> default_axis = 0;

  static auto lists(const std::array<array<I, Rank>, Count>& indices) {
    std::array<array_ref, Count> untyped;
    for (std::size_t i = 0; i < Count; ++i) untyped[i] = indices[i].ref();
    return untyped;
  }
};

/// An array of integers, or a std::array of them with one for each of several axes.
template <class Indices, int Rank>
concept indices_of = (index_traits<Indices>::axes <= Rank);

/// A host value or an array that can be stored in an array of `T` without changing its kind.
template <class Values, class T>
concept values_for = writable_numeric<T> && numeric_operand<Values> &&
                     level_of(number_type_of<value_in<Values>>) <= level_of(number_type_of<T>);

template <bool HasAxis, class T, int Rank, class Indices>
auto take_typed(const array<T, Rank>& a, const Indices& indices, std::optional<int> axis,
                index_mode mode, const place& at, source_line where) {
  using traits = index_traits<Indices>;
  constexpr int kept = HasAxis || traits::default_axis ? Rank - traits::axes : 0;
  return result_array<T, kept + traits::rank>(
      detail::take(numbers_of(a), {traits::lists(indices), axis, mode}, {"twin::take", at, where}));
}

}  // namespace twin::detail
