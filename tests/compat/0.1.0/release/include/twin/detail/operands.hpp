#pragma once
#include <concepts>
#include <cstring>
#include <string>
#include <twin/array.hpp>
#include <twin/detail/elementwise_core.hpp>
#include <type_traits>
#include <utility>
namespace twin::detail {
template <class T, int Rank>
using result_array = array<std::remove_cv_t<T>, Rank>;
template <class X>
using plain_value = std::remove_cvref_t<decltype(value_of(std::declval<X>()))>;
template <class X, class T>
concept value_for =
    std::integral<plain_value<X>> || (inexact_number<T> && std::floating_point<plain_value<X>>) ||
    (is_complex<T> && is_complex<plain_value<X>>);
template <class T>
class uniform_operand {
 public:
  template <value_for<T> X>
  uniform_operand(X&& x, source_line line = source_line()) : where(line) {
    const T value = converted(value_of(std::forward<X>(x)));
    std::memcpy(untyped.value.data(), &value, sizeof value);
  }
  template <class U>
    requires(std::same_as<const U, const T> || std::same_as<const U, const component_of<T>>)
  uniform_operand(const array<U, 0>& one, source_line line = source_line())
      : uniform_operand(one.ref(), line) {}
  map_operand untyped;
  source_line where;
 protected:
  uniform_operand(const array_ref& array, source_line line) noexcept
      : untyped{.array = &array}, where(line) {}
 private:
  template <class Value>
  static T converted(const Value& value) {
    if constexpr (std::integral<T>) {
      if (!std::in_range<T>(+value)) throw_value_too_large(std::to_string(value), type_of<T>);
    }
    if constexpr (is_complex<Value>) {
      return T(value);
    } else {
      return T(static_cast<component_of<T>>(value));
    }
  }
};
template <class T, int Rank>
class any_operand : public uniform_operand<T> {
 public:
  template <std::convertible_to<uniform_operand<T>> X>
  any_operand(X&& x, source_line line = source_line())
      : uniform_operand<T>(std::forward<X>(x), line) {}
  template <class U>
    requires(std::same_as<const U, const T> && Rank > 0)
  any_operand(const array<U, Rank>& values, source_line line = source_line())
      : uniform_operand<T>(values.ref(), line) {}
};
template <class T, int Rank>
using operand_for = std::type_identity_t<any_operand<std::remove_cv_t<T>, Rank>>;
template <class T, int Rank>
class left_operand : public uniform_operand<T> {
 public:
  template <class X>
    requires(value_for<X, T> || (Rank > 0 && std::convertible_to<X, uniform_operand<T>>))
  left_operand(X&& x, source_line line = source_line())
      : uniform_operand<T>(std::forward<X>(x), line) {}
};
template <class T, int Rank>
using left_for = std::type_identity_t<left_operand<std::remove_cv_t<T>, Rank>>;
template <class X>
inline constexpr int rank_of = -1;
template <class T, int Rank>
inline constexpr int rank_of<array<T, Rank>> = Rank;
template <class A, class B>
using leader_of = std::conditional_t<(rank_of<A> >= rank_of<B>), A, B>;
template <class A, class B>
using common_value = typename leader_of<A, B>::value_type;
template <class A, class B>
using common_operand = any_operand<common_value<A, B>, rank_of<leader_of<A, B>>>;
template <class A, class B>
concept operand_pair = rank_of<leader_of<A, B>> >= 0 && number<common_value<A, B>> &&
                       std::convertible_to<const A&, common_operand<A, B>> &&
                       std::convertible_to<const B&, common_operand<A, B>>;
template <class A, class B>
concept ordered_pair = operand_pair<A, B> && ordered_number<common_value<A, B>>;
template <class A, class B>
auto map_two(map_function function, const A& a, const B& b, const place& at, source_line where) {
  using operand = common_operand<A, B>;
  return array<common_value<A, B>, rank_of<leader_of<A, B>>>(
      map(function, operand(a).untyped, operand(b).untyped, at, where));
}
template <class T, int Rank>
auto map_right(map_function function, const array<T, Rank>& a, const operand_for<T, Rank>& b) {
  return result_array<T, Rank>(map(function, {&a.ref()}, b.untyped, current_place(), b.where));
}
template <class T, int Rank>
auto map_left(map_function function, const left_for<T, Rank>& a, const array<T, Rank>& b) {
  return result_array<T, Rank>(map(function, a.untyped, {&b.ref()}, current_place(), a.where));
}
template <class T, int Rank>
void map_in_place(map_function function, const array<T, Rank>& a, const operand_for<T, Rank>& b) {
  map_into(function, a.ref(), {&a.ref()}, b.untyped, current_place(), b.where);
}
template <class Result, class T, int Rank>
auto map_one(map_function function, const array<T, Rank>& a, const place& at, source_line where) {
  return result_array<Result, Rank>(map(function, {&a.ref()}, {}, at, where));
}
}  // namespace twin::detail
