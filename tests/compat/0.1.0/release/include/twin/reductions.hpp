#pragma once
#include <twin/array.hpp>
#include <twin/detail/numbers.hpp>
#include <twin/detail/reduction_core.hpp>
#include <type_traits>
namespace twin {
template <detail::number T, int Rank>
[[nodiscard]] auto sum(const array<T, Rank>& a, const place& at = current_place(),
                       source_line where = source_line()) {
  return scalar<std::remove_cv_t<T>>(detail::reduce(detail::reduction::sum, a.ref(), at, where));
}
template <detail::number T, int Rank>
void sum_into(const scalar<std::remove_cv_t<T>>& out, const array<T, Rank>& a,
              const place& at = current_place(), source_line where = source_line()) {
  detail::reduce_into(detail::reduction::sum, out.ref(), a.ref(), at, where);
}
template <detail::number T, int Rank>
[[nodiscard]] auto abs_sum(const array<T, Rank>& a, const place& at = current_place(),
                           source_line where = source_line()) {
  return scalar<detail::component_of<T>>(
      detail::reduce(detail::reduction::abs_sum, a.ref(), at, where));
}
template <detail::number T, int Rank>
void abs_sum_into(const scalar<detail::component_of<T>>& out, const array<T, Rank>& a,
                  const place& at = current_place(), source_line where = source_line()) {
  detail::reduce_into(detail::reduction::abs_sum, out.ref(), a.ref(), at, where);
}
template <detail::number T, int Rank>
[[nodiscard]] auto norm(const array<T, Rank>& a, const place& at = current_place(),
                        source_line where = source_line()) {
  return scalar<detail::norm_of<T>>(detail::reduce(detail::reduction::norm, a.ref(), at, where));
}
template <detail::number T, int Rank>
void norm_into(const scalar<detail::norm_of<T>>& out, const array<T, Rank>& a,
               const place& at = current_place(), source_line where = source_line()) {
  detail::reduce_into(detail::reduction::norm, out.ref(), a.ref(), at, where);
}
template <detail::ordered_number T, int Rank>
[[nodiscard]] auto min(const array<T, Rank>& a, const place& at = current_place(),
                       source_line where = source_line()) {
  return scalar<std::remove_cv_t<T>>(detail::reduce(detail::reduction::min, a.ref(), at, where));
}
template <detail::ordered_number T, int Rank>
void min_into(const scalar<std::remove_cv_t<T>>& out, const array<T, Rank>& a,
              const place& at = current_place(), source_line where = source_line()) {
  detail::reduce_into(detail::reduction::min, out.ref(), a.ref(), at, where);
}
template <detail::ordered_number T, int Rank>
[[nodiscard]] auto max(const array<T, Rank>& a, const place& at = current_place(),
                       source_line where = source_line()) {
  return scalar<std::remove_cv_t<T>>(detail::reduce(detail::reduction::max, a.ref(), at, where));
}
template <detail::ordered_number T, int Rank>
void max_into(const scalar<std::remove_cv_t<T>>& out, const array<T, Rank>& a,
              const place& at = current_place(), source_line where = source_line()) {
  detail::reduce_into(detail::reduction::max, out.ref(), a.ref(), at, where);
}
template <detail::ordered_number T, int Rank>
[[nodiscard]] auto argmin(const array<T, Rank>& a, const place& at = current_place(),
                          source_line where = source_line()) {
  return scalar<index>(detail::reduce(detail::reduction::argmin, a.ref(), at, where));
}
template <detail::ordered_number T, int Rank>
void argmin_into(const scalar<index>& out, const array<T, Rank>& a,
                 const place& at = current_place(), source_line where = source_line()) {
  detail::reduce_into(detail::reduction::argmin, out.ref(), a.ref(), at, where);
}
template <detail::ordered_number T, int Rank>
[[nodiscard]] auto argmax(const array<T, Rank>& a, const place& at = current_place(),
                          source_line where = source_line()) {
  return scalar<index>(detail::reduce(detail::reduction::argmax, a.ref(), at, where));
}
template <detail::ordered_number T, int Rank>
void argmax_into(const scalar<index>& out, const array<T, Rank>& a,
                 const place& at = current_place(), source_line where = source_line()) {
  detail::reduce_into(detail::reduction::argmax, out.ref(), a.ref(), at, where);
}
template <detail::number T, int Rank>
[[nodiscard]] auto abs_argmax(const array<T, Rank>& a, const place& at = current_place(),
                              source_line where = source_line()) {
  return scalar<index>(detail::reduce(detail::reduction::abs_argmax, a.ref(), at, where));
}
template <detail::number T, int Rank>
void abs_argmax_into(const scalar<index>& out, const array<T, Rank>& a,
                     const place& at = current_place(), source_line where = source_line()) {
  detail::reduce_into(detail::reduction::abs_argmax, out.ref(), a.ref(), at, where);
}
template <detail::number T>
[[nodiscard]] auto cumsum(const vector<T>& a, const place& at = current_place(),
                          source_line where = source_line()) {
  return vector<std::remove_cv_t<T>>(
      detail::sweep(detail::vector_sweep::cumsum, a.ref(), at, where));
}
template <detail::number T>
void cumsum_into(const vector<std::remove_cv_t<T>>& out, const vector<T>& a,
                 const place& at = current_place(), source_line where = source_line()) {
  detail::sweep_into(detail::vector_sweep::cumsum, out.ref(), a.ref(), at, where);
}
template <detail::ordered_number T>
[[nodiscard]] auto sort(const vector<T>& a, const place& at = current_place(),
                        source_line where = source_line()) {
  return vector<std::remove_cv_t<T>>(detail::sweep(detail::vector_sweep::sort, a.ref(), at, where));
}
template <detail::ordered_number T>
void sort_into(const vector<std::remove_cv_t<T>>& out, const vector<T>& a,
               const place& at = current_place(), source_line where = source_line()) {
  detail::sweep_into(detail::vector_sweep::sort, out.ref(), a.ref(), at, where);
}
}  // namespace twin
