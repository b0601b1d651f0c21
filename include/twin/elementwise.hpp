#pragma once

// The functions of arithmetic.hpp, and the two that change an array's type or order. These wait and
// throw as those do, and `out` may likewise be, or overlap, the input.

#include <twin/arithmetic.hpp>
#include <twin/array.hpp>
#include <twin/detail/operands.hpp>

namespace twin {

/// A copy with the dimensions in reverse order, of any element type. It never conjugates.
/// `a.transposed()` is the same without the copy.
template <class T, int Rank>
[[nodiscard]] auto transpose(const array<T, Rank>& a, const place& at = current_place(),
                             source_line where = source_line()) {
  return detail::result_array<T, Rank>(detail::transpose(a.ref(), at, where));
}
template <class T, int Rank>
void transpose_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
                    const place& at = current_place(), source_line where = source_line()) {
  detail::transpose_into(out.ref(), a.ref(), at, where);
}

/// The values as another type, as `a.cast<To>()` gives them. `a` broadcasts to `out`.
template <class To, detail::castable<To> T, int Rank>
[[nodiscard]] array<To, Rank> cast(const array<T, Rank>& a, const place& at = current_place(),
                                   source_line where = source_line()) {
  return a.template cast<To>(at, where);
}
template <class To, detail::castable<To> T, int Rank, int OutRank>
  requires(OutRank >= Rank)
void cast_into(const array<To, OutRank>& out, const array<T, Rank>& a,
               const place& at = current_place(), source_line where = source_line()) {
  detail::assign(detail::numbers_of(out), detail::argument::of_array(detail::numbers_of(a)),
                 {"twin::cast", at, where});
}

}  // namespace twin
