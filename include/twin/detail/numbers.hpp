#pragma once

// Which C++ types are numbers to the maths.

#include <complex>
#include <concepts>
#include <tuple>
#include <twin/detail/element_type.hpp>
#include <twin/detail/promotion.hpp>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)

namespace twin::detail {

/// A class laid out as a std::complex is, such as Thrust's and libcu++'s.
template <class T>
concept complex_like = std::floating_point<typename T::value_type> &&
                       sizeof(T) == 2 * sizeof(typename T::value_type) && requires(const T& z) {
                         { z.real() } -> std::convertible_to<typename T::value_type>;
                         { z.imag() } -> std::convertible_to<typename T::value_type>;
                       };

/// CUDA's cuComplex and cuDoubleComplex: two reals, x and y, that are aligned as one.
template <class T>
concept aligned_pair = std::floating_point<decltype(T::x)> && std::floating_point<decltype(T::y)> &&
                       sizeof(T) == 2 * sizeof(T::x) && std::alignment_of_v<T> == sizeof(T);

template <class T>
constexpr element_type find_number_type() noexcept {
  if (std::is_same_v<T, __half>) return type_of<half>;
  if (std::is_same_v<T, __nv_bfloat16>) return type_of<bfloat16>;
  if (aligned_pair<T> || complex_like<T>) return {element_kind::complex, sizeof(T)};
  return type_of<T>;
}

/// The type that the maths takes a `T` for. It differs from `type_of` for CUDA's own numbers, which
/// files and the other languages see as plain bytes.
template <class T>
inline constexpr element_type number_type_of = find_number_type<std::remove_cv_t<T>>();

/// One of the fifteen types of the maths, or CUDA's kin of one; const or not.
template <class T>
concept numeric = is_numeric(number_type_of<T>);

template <class T>
concept writable_numeric = numeric<T> && !std::is_const_v<T>;

template <class T>
concept ordered_numeric = numeric<T> && level_of(number_type_of<T>) < 3;

template <class T>
concept integer_numeric = numeric<T> && holds_integers(number_type_of<T>);

/// A complex number cannot become a real one: `real`, `imag` and `abs` say which part is meant.
constexpr bool can_cast(element_type from, element_type to) noexcept {
  return is_numeric(from) && is_numeric(to) &&
         (level_of(from) < 3 || level_of(to) == 3 || level_of(to) == 0);
}

template <class From, class To>
concept castable = can_cast(number_type_of<From>, number_type_of<To>) && !std::is_const_v<To>;

template <class... Types>
struct type_list {
  static constexpr std::size_t find(element_type wanted) noexcept {
    const element_type all[] = {number_type_of<Types>...};
    std::size_t i = 0;
    while (all[i] != wanted) ++i;
    return i;
  }

  template <std::size_t I>
  using at = std::remove_cv_t<std::tuple_element_t<I, std::tuple<Types...>>>;
};

template <element_type Type, class... Preferred>
struct find_number {
  using list = type_list<Preferred..., float, double, bool, std::int64_t, std::int32_t,
                         std::int16_t, std::int8_t, std::uint64_t, std::uint32_t, std::uint16_t,
                         std::uint8_t, half, bfloat16, std::complex<float>, std::complex<double>>;
  static constexpr std::size_t position = list::find(Type);
  using type = typename list::template at<position>;
};

/// The C++ type for a numeric type: the first of `Preferred` that is one, else the standard one. So
/// a function of an array of `__half` gives another.
template <element_type Type, class... Preferred>
using number_for = typename find_number<Type, Preferred...>::type;

// The six types of BLAS's products, which also have kernels that need no compiler at run time.

constexpr bool is_number(element_type type) noexcept {
  if (type.kind == element_kind::complex) return type.size == 8 || type.size == 16;
  return (type.kind == element_kind::signed_integer || type.kind == element_kind::real) &&
         (type.size == 4 || type.size == 8);
}

/// int32, int64, float, double, or a std::complex of the last two; const or not.
template <class T>
concept number = is_number(type_of<T>);

template <class T>
concept writable_number = number<T> && !std::is_const_v<T>;

template <class T>
concept ordered_number = number<T> && type_of<T>.kind != element_kind::complex;

template <class T>
concept inexact_number = number<T> && type_of<T>.kind != element_kind::signed_integer;

template <class T>
struct component {
  using type = T;
};
template <class T>
struct component<std::complex<T>> {
  using type = T;
};

/// The type of the real part of a `T`.
template <class T>
using component_of = typename component<std::remove_cv_t<T>>::type;

/// The type of `norm`: that of the real part, and double for integers.
template <class T>
using norm_of = std::conditional_t<inexact_number<T>, component_of<T>, double>;

}  // namespace twin::detail
