#pragma once

// What may be an operand of an elementwise function, what it gives, and how it reaches the core.

#include <algorithm>
#include <array>
#include <concepts>
#include <twin/detail/elementwise_core.hpp>
#include <twin/element.hpp>
#include <type_traits>
#include <utility>

namespace twin {

template <class T, int Rank>
class array;

namespace detail {

/// The writable array that a function of an `array<T, Rank>` gives.
template <class T, int Rank>
using result_array = array<std::remove_cv_t<T>, Rank>;

template <class T, int Rank>
array<T, Rank> as_array(const array<T, Rank>&);

/// The array that an `X` is, or derives from.
template <class X>
using array_in = decltype(as_array(std::declval<X>()));

template <class X>
concept any_array = requires { typename array_in<X>; };

/// The untyped handle, under the type that the maths takes the elements for.
template <class T, int Rank>
decltype(auto) numbers_of(const array<T, Rank>& values) {
  using plain = std::remove_cv_t<T>;  // To nvcc 13, `type_of` a const type is no constant here.
  if constexpr (number_type_of<plain> == type_of<plain>) {
    return values.ref();
  } else {
    return retyped(values.ref(), number_type_of<T>);
  }
}

template <class X>
struct operand_traits {
  using given = std::remove_cvref_t<decltype(value_of(std::declval<X>()))>;
  using value_type =
      std::conditional_t<std::same_as<given, long double>, double,
                         std::conditional_t<std::same_as<given, std::complex<long double>>,
                                            std::complex<double>, given>>;
  static constexpr int rank = -1;
};
template <any_array X>
struct operand_traits<X> {
  using value_type = typename array_in<X>::value_type;
  static constexpr int rank = array_in<X>::rank;
};

template <class X>
using value_in = typename operand_traits<X>::value_type;

/// -1 for a host value.
template <class X>
inline constexpr int rank_of = operand_traits<X>::rank;

/// An array of numbers, a number, or the proxy of one.
template <class X>
concept numeric_operand = numeric<value_in<X>>;

/// An operand in a form that `argument_of` takes. The argument lasts as long as this does.
template <class X>
decltype(auto) held_operand(X&& x) {
  if constexpr (any_array<X>) {
    return numbers_of(x);
  } else {
    return static_cast<value_in<X>>(value_of(std::forward<X>(x)));
  }
}

inline argument argument_of(const array_ref& array, bool /*weak*/) noexcept {
  return argument::of_array(array);
}
template <numeric T>
argument argument_of(const T& value, bool weak) noexcept {
  return argument::of_value(value, weak);
}

/// The types of one call of an elementwise function.
struct call_types {
  bool is_valid = false;
  bool values_are_weak = true;
  element_type result{};
};

/// Host values are weak, but may not raise the level of the result: `integers * 2.5` is refused.
/// Beside booleans alone they keep their own types. `at_least` counts as one more array.
template <class... Operands>
constexpr call_types types_of_call(map_function function, element_type at_least) {
  const function_row& row = row_of(function);
  std::array types{operand_type{number_type_of<value_in<Operands>>, (rank_of<Operands> < 0)}...,
                   operand_type{at_least}};
  int level = 0;
  for (std::size_t i = row.domain == function_domain::choice ? 1 : 0; i < types.size(); ++i) {
    if (!types[i].weak) level = std::max(level, level_of(types[i].type));
  }
  auto lowered = types;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (level == 0) types[i].weak = false;
    if (lowered[i].weak) lowered[i].type = type_of<bool>;
  }
  const element_type computed = computed_type(row.domain, types);
  if (!is_numeric(computed)) return {};
  const element_type result = result_type(row.result, computed);
  const element_type without_values = computed_type(row.domain, lowered);
  return {level == 0 ||
              (is_numeric(without_values) && result_type(row.result, without_values) == result),
          level > 0, result};
}

template <map_function F, class... Operands>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): the check takes an enum parameter for one
inline constexpr call_types call_types_of = types_of_call<Operands...>(F, type_of<bool>);

template <class... Operands>
inline constexpr int highest_rank = std::max({rank_of<Operands>...});

/// Whether `F` takes these operands, of which one at least is an array.
template <map_function F, class... Operands>
concept applies = (any_array<Operands> || ...) && (numeric_operand<Operands> && ...) &&
                  call_types_of<F, Operands...>.is_valid;

template <map_function F, class... Operands>
auto apply_typed(const place& at, source_line where, Operands&&... operands) {
  constexpr call_types types = call_types_of<F, Operands...>;
  constexpr const char* name = row_of(F).operation;
  using result = array<number_for<types.result, value_in<Operands>...>, highest_rank<Operands...>>;
  return result(detail::apply(F,
                              std::array{argument_of(held_operand(std::forward<Operands>(operands)),
                                                     types.values_are_weak)...},
                              {name, at, where}));
}

/// With no array above rank 0, an `_into` form of two operands computes in its output's type.
template <map_function F, class Out, class... Operands>
constexpr element_type type_from_output() {
  const bool leads = sizeof...(Operands) == 2 && highest_rank<Operands...> <= 0 &&
                     row_of(F).result == result_rule::same;
  return leads ? number_type_of<Out> : type_of<bool>;
}

template <map_function F, class Out, class... Operands>
inline constexpr call_types call_types_into =
    // NOLINTNEXTLINE(modernize-avoid-c-style-cast): the check takes an enum parameter for one
    types_of_call<Operands...>(F, type_from_output<F, Out, Operands...>());

template <map_function F, class Out, int Rank, class... Operands>
concept applies_into =
    writable_numeric<Out> && (numeric_operand<Operands> && ...) &&
    Rank >= highest_rank<Operands...> && call_types_into<F, Out, Operands...>.is_valid &&
    stores_as(call_types_into<F, Out, Operands...>.result, number_type_of<Out>);

template <map_function F, class Out, int Rank, class... Operands>
void apply_typed_into(const array<Out, Rank>& out, const place& at, source_line where,
                      Operands&&... operands) {
  constexpr bool weak = call_types_into<F, Out, Operands...>.values_are_weak;
  constexpr const char* name = row_of(F).operation;
  constexpr element_type at_least = type_from_output<F, Out, Operands...>();
  detail::apply_into(
      F, numbers_of(out),
      std::array{argument_of(held_operand(std::forward<Operands>(operands)), weak)...},
      {name, at, where}, at_least);
}

}  // namespace detail

}  // namespace twin
