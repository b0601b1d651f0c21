#pragma once
#include <twin/detail/numbers.hpp>
#include <twin/mpi/distributed.hpp>
namespace twin::mpi {
template <detail::number T, int Rank>
[[nodiscard]] scalar<T> sum(const distributed<T, Rank>& a, const place& at = current_place(),
                            source_line where = source_line()) {
  return scalar<T>(
      detail::mpi::reduce(detail::reduction::sum, a.ref(), {"twin::mpi::sum", at, where}));
}
template <detail::number T, int Rank>
[[nodiscard]] scalar<T> dot(const distributed<T, Rank>& a, const distributed<T, Rank>& b,
                            const place& at = current_place(), source_line where = source_line()) {
  return scalar<T>(detail::mpi::dot(a.ref(), b.ref(), {"twin::mpi::dot", at, where}));
}
template <detail::number T, int Rank>
[[nodiscard]] scalar<detail::norm_of<T>> norm(const distributed<T, Rank>& a,
                                              const place& at = current_place(),
                                              source_line where = source_line()) {
  return scalar<detail::norm_of<T>>(
      detail::mpi::reduce(detail::reduction::norm, a.ref(), {"twin::mpi::norm", at, where}));
}
template <detail::ordered_number T, int Rank>
[[nodiscard]] scalar<T> min(const distributed<T, Rank>& a, const place& at = current_place(),
                            source_line where = source_line()) {
  return scalar<T>(
      detail::mpi::reduce(detail::reduction::min, a.ref(), {"twin::mpi::min", at, where}));
}
template <detail::ordered_number T, int Rank>
[[nodiscard]] scalar<T> max(const distributed<T, Rank>& a, const place& at = current_place(),
                            source_line where = source_line()) {
  return scalar<T>(
      detail::mpi::reduce(detail::reduction::max, a.ref(), {"twin::mpi::max", at, where}));
}
}  // namespace twin::mpi
