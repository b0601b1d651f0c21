#pragma once
#include <twin/arithmetic.hpp>
#include <twin/array.hpp>
#include <twin/detail/operands.hpp>
namespace twin {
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
template <class To, detail::castable<To> T, int Rank>
[[nodiscard]] array<To, Rank> cast(const array<T, Rank>& a, const place& at = current_place(),
                                   source_line where = source_line()) {
  return a.template cast<To>(at, where);
}
template <class To, detail::castable<To> T, int Rank>
void cast_into(const array<To, Rank>& out, const array<T, Rank>& a,
               const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::cast, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::number T, int Rank>
[[nodiscard]] auto negate(const array<T, Rank>& a, const place& at = current_place(),
                          source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::negate, a, at, where);
}
template <detail::number T, int Rank>
void negate_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
                 const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::negate, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::number T, int Rank>
[[nodiscard]] auto abs(const array<T, Rank>& a, const place& at = current_place(),
                       source_line where = source_line()) {
  return detail::map_one<detail::component_of<T>>(detail::map_function::abs, a, at, where);
}
template <detail::number T, int Rank>
void abs_into(const detail::result_array<detail::component_of<T>, Rank>& out,
              const array<T, Rank>& a, const place& at = current_place(),
              source_line where = source_line()) {
  detail::map_into(detail::map_function::abs, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::number T, int Rank>
[[nodiscard]] auto conj(const array<T, Rank>& a, const place& at = current_place(),
                        source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::conj, a, at, where);
}
template <detail::number T, int Rank>
void conj_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
               const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::conj, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::number T, int Rank>
[[nodiscard]] auto real(const array<T, Rank>& a, const place& at = current_place(),
                        source_line where = source_line()) {
  return detail::map_one<detail::component_of<T>>(detail::map_function::real, a, at, where);
}
template <detail::number T, int Rank>
void real_into(const detail::result_array<detail::component_of<T>, Rank>& out,
               const array<T, Rank>& a, const place& at = current_place(),
               source_line where = source_line()) {
  detail::map_into(detail::map_function::real, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::number T, int Rank>
[[nodiscard]] auto imag(const array<T, Rank>& a, const place& at = current_place(),
                        source_line where = source_line()) {
  return detail::map_one<detail::component_of<T>>(detail::map_function::imag, a, at, where);
}
template <detail::number T, int Rank>
void imag_into(const detail::result_array<detail::component_of<T>, Rank>& out,
               const array<T, Rank>& a, const place& at = current_place(),
               source_line where = source_line()) {
  detail::map_into(detail::map_function::imag, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::inexact_number T, int Rank>
[[nodiscard]] auto sqrt(const array<T, Rank>& a, const place& at = current_place(),
                        source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::sqrt, a, at, where);
}
template <detail::inexact_number T, int Rank>
void sqrt_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
               const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::sqrt, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::inexact_number T, int Rank>
[[nodiscard]] auto exp(const array<T, Rank>& a, const place& at = current_place(),
                       source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::exp, a, at, where);
}
template <detail::inexact_number T, int Rank>
void exp_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
              const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::exp, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::inexact_number T, int Rank>
[[nodiscard]] auto log(const array<T, Rank>& a, const place& at = current_place(),
                       source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::log, a, at, where);
}
template <detail::inexact_number T, int Rank>
void log_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
              const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::log, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::inexact_number T, int Rank>
[[nodiscard]] auto sin(const array<T, Rank>& a, const place& at = current_place(),
                       source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::sin, a, at, where);
}
template <detail::inexact_number T, int Rank>
void sin_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
              const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::sin, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::inexact_number T, int Rank>
[[nodiscard]] auto cos(const array<T, Rank>& a, const place& at = current_place(),
                       source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::cos, a, at, where);
}
template <detail::inexact_number T, int Rank>
void cos_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
              const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::cos, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::inexact_number T, int Rank>
[[nodiscard]] auto tan(const array<T, Rank>& a, const place& at = current_place(),
                       source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::tan, a, at, where);
}
template <detail::inexact_number T, int Rank>
void tan_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
              const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::tan, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::inexact_number T, int Rank>
[[nodiscard]] auto tanh(const array<T, Rank>& a, const place& at = current_place(),
                        source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::tanh, a, at, where);
}
template <detail::inexact_number T, int Rank>
void tanh_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
               const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::tanh, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::real_number T, int Rank>
[[nodiscard]] auto floor(const array<T, Rank>& a, const place& at = current_place(),
                         source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::floor, a, at, where);
}
template <detail::real_number T, int Rank>
void floor_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
                const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::floor, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::real_number T, int Rank>
[[nodiscard]] auto ceil(const array<T, Rank>& a, const place& at = current_place(),
                        source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::ceil, a, at, where);
}
template <detail::real_number T, int Rank>
void ceil_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
               const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::ceil, out.ref(), {&a.ref()}, {}, at, where);
}
template <detail::real_number T, int Rank>
[[nodiscard]] auto round(const array<T, Rank>& a, const place& at = current_place(),
                         source_line where = source_line()) {
  return detail::map_one<T>(detail::map_function::round, a, at, where);
}
template <detail::real_number T, int Rank>
void round_into(const detail::result_array<T, Rank>& out, const array<T, Rank>& a,
                const place& at = current_place(), source_line where = source_line()) {
  detail::map_into(detail::map_function::round, out.ref(), {&a.ref()}, {}, at, where);
}
}  // namespace twin
