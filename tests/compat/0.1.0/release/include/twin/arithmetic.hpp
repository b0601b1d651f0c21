#pragma once
#include <twin/array.hpp>
#include <twin/detail/operands.hpp>
namespace twin {
template <class A, class B>
  requires detail::operand_pair<A, B>
[[nodiscard]] auto add(const A& a, const B& b, const place& at = current_place(),
                       source_line where = source_line()) {
  return detail::map_two(detail::map_function::add, a, b, at, where);
}
template <detail::writable_number T, int Rank>
void add_into(const array<T, Rank>& out, const detail::operand_for<T, Rank>& a,
              const detail::operand_for<T, Rank>& b, const place& at = current_place(),
              source_line where = source_line()) {
  detail::map_into(detail::map_function::add, out.ref(), a.untyped, b.untyped, at, where);
}
template <class A, class B>
  requires detail::operand_pair<A, B>
[[nodiscard]] auto subtract(const A& a, const B& b, const place& at = current_place(),
                            source_line where = source_line()) {
  return detail::map_two(detail::map_function::subtract, a, b, at, where);
}
template <detail::writable_number T, int Rank>
void subtract_into(const array<T, Rank>& out, const detail::operand_for<T, Rank>& a,
                   const detail::operand_for<T, Rank>& b, const place& at = current_place(),
                   source_line where = source_line()) {
  detail::map_into(detail::map_function::subtract, out.ref(), a.untyped, b.untyped, at, where);
}
template <class A, class B>
  requires detail::operand_pair<A, B>
[[nodiscard]] auto multiply(const A& a, const B& b, const place& at = current_place(),
                            source_line where = source_line()) {
  return detail::map_two(detail::map_function::multiply, a, b, at, where);
}
template <detail::writable_number T, int Rank>
void multiply_into(const array<T, Rank>& out, const detail::operand_for<T, Rank>& a,
                   const detail::operand_for<T, Rank>& b, const place& at = current_place(),
                   source_line where = source_line()) {
  detail::map_into(detail::map_function::multiply, out.ref(), a.untyped, b.untyped, at, where);
}
template <class A, class B>
  requires detail::operand_pair<A, B>
[[nodiscard]] auto divide(const A& a, const B& b, const place& at = current_place(),
                          source_line where = source_line()) {
  return detail::map_two(detail::map_function::divide, a, b, at, where);
}
template <detail::writable_number T, int Rank>
void divide_into(const array<T, Rank>& out, const detail::operand_for<T, Rank>& a,
                 const detail::operand_for<T, Rank>& b, const place& at = current_place(),
                 source_line where = source_line()) {
  detail::map_into(detail::map_function::divide, out.ref(), a.untyped, b.untyped, at, where);
}
template <class A, class B>
  requires detail::ordered_pair<A, B>
[[nodiscard]] auto minimum(const A& a, const B& b, const place& at = current_place(),
                           source_line where = source_line()) {
  return detail::map_two(detail::map_function::minimum, a, b, at, where);
}
template <detail::writable_number T, int Rank>
  requires detail::ordered_number<T>
void minimum_into(const array<T, Rank>& out, const detail::operand_for<T, Rank>& a,
                  const detail::operand_for<T, Rank>& b, const place& at = current_place(),
                  source_line where = source_line()) {
  detail::map_into(detail::map_function::minimum, out.ref(), a.untyped, b.untyped, at, where);
}
template <class A, class B>
  requires detail::ordered_pair<A, B>
[[nodiscard]] auto maximum(const A& a, const B& b, const place& at = current_place(),
                           source_line where = source_line()) {
  return detail::map_two(detail::map_function::maximum, a, b, at, where);
}
template <detail::writable_number T, int Rank>
  requires detail::ordered_number<T>
void maximum_into(const array<T, Rank>& out, const detail::operand_for<T, Rank>& a,
                  const detail::operand_for<T, Rank>& b, const place& at = current_place(),
                  source_line where = source_line()) {
  detail::map_into(detail::map_function::maximum, out.ref(), a.untyped, b.untyped, at, where);
}
template <class A, class B>
  requires detail::operand_pair<A, B>
[[nodiscard]] auto pow(const A& a, const B& b, const place& at = current_place(),
                       source_line where = source_line()) {
  return detail::map_two(detail::map_function::pow, a, b, at, where);
}
template <detail::writable_number T, int Rank>
void pow_into(const array<T, Rank>& out, const detail::operand_for<T, Rank>& a,
              const detail::operand_for<T, Rank>& b, const place& at = current_place(),
              source_line where = source_line()) {
  detail::map_into(detail::map_function::pow, out.ref(), a.untyped, b.untyped, at, where);
}
template <detail::number T, int Rank>
[[nodiscard]] auto operator+(const array<T, Rank>& a, const detail::operand_for<T, Rank>& b) {
  return detail::map_right(detail::map_function::add, a, b);
}
template <detail::number T, int Rank>
[[nodiscard]] auto operator+(const detail::left_for<T, Rank>& a, const array<T, Rank>& b) {
  return detail::map_left(detail::map_function::add, a, b);
}
template <detail::writable_number T, int Rank>
void operator+=(const array<T, Rank>& a, const detail::operand_for<T, Rank>& b) {
  detail::map_in_place(detail::map_function::add, a, b);
}
template <detail::number T, int Rank>
[[nodiscard]] auto operator-(const array<T, Rank>& a, const detail::operand_for<T, Rank>& b) {
  return detail::map_right(detail::map_function::subtract, a, b);
}
template <detail::number T, int Rank>
[[nodiscard]] auto operator-(const detail::left_for<T, Rank>& a, const array<T, Rank>& b) {
  return detail::map_left(detail::map_function::subtract, a, b);
}
template <detail::writable_number T, int Rank>
void operator-=(const array<T, Rank>& a, const detail::operand_for<T, Rank>& b) {
  detail::map_in_place(detail::map_function::subtract, a, b);
}
template <detail::number T, int Rank>
[[nodiscard]] auto operator*(const array<T, Rank>& a, const detail::operand_for<T, Rank>& b) {
  return detail::map_right(detail::map_function::multiply, a, b);
}
template <detail::number T, int Rank>
[[nodiscard]] auto operator*(const detail::left_for<T, Rank>& a, const array<T, Rank>& b) {
  return detail::map_left(detail::map_function::multiply, a, b);
}
template <detail::writable_number T, int Rank>
void operator*=(const array<T, Rank>& a, const detail::operand_for<T, Rank>& b) {
  detail::map_in_place(detail::map_function::multiply, a, b);
}
template <detail::number T, int Rank>
[[nodiscard]] auto operator/(const array<T, Rank>& a, const detail::operand_for<T, Rank>& b) {
  return detail::map_right(detail::map_function::divide, a, b);
}
template <detail::number T, int Rank>
[[nodiscard]] auto operator/(const detail::left_for<T, Rank>& a, const array<T, Rank>& b) {
  return detail::map_left(detail::map_function::divide, a, b);
}
template <detail::writable_number T, int Rank>
void operator/=(const array<T, Rank>& a, const detail::operand_for<T, Rank>& b) {
  detail::map_in_place(detail::map_function::divide, a, b);
}
}  // namespace twin
