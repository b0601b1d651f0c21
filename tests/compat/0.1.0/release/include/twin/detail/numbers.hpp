#pragma once
#include <complex>
#include <twin/detail/element_type.hpp>
#include <type_traits>
namespace twin::detail {
constexpr bool is_number(element_type type) noexcept {
  if (type.kind == element_kind::complex) return type.size == 8 || type.size == 16;
  return (type.kind == element_kind::signed_integer || type.kind == element_kind::real) &&
         (type.size == 4 || type.size == 8);
}
template <class T>
concept number = is_number(type_of<T>);
template <class T>
concept writable_number = number<T> && !std::is_const_v<T>;
template <class T>
concept ordered_number = number<T> && type_of<T>.kind != element_kind::complex;
template <class T>
concept inexact_number = number<T> && type_of<T>.kind != element_kind::signed_integer;
template <class T>
concept real_number = ordered_number<T> && inexact_number<T>;
template <class From, class To>
concept castable = number<From> && number<To> && !std::is_const_v<To> &&
                   (ordered_number<From> || !ordered_number<To>);
template <class T>
struct component {
  using type = T;
};
template <class T>
struct component<std::complex<T>> {
  using type = T;
};
template <class T>
using component_of = typename component<std::remove_cv_t<T>>::type;
template <class T>
using norm_of = std::conditional_t<inexact_number<T>, component_of<T>, double>;
}  // namespace twin::detail
