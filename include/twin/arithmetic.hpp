#pragma once

// Every function of detail/functions.inc, such as `add`, `exp`, `less` and `where`, in two forms:
//
//   auto result = twin::name(operands..., place);
//   twin::name_into(out, operands..., place);
//
// An operand is an array of any layout, a twin::scalar (which is read on the device) or a host
// value. Arrays broadcast and promote as in NumPy 2. A host value takes the arrays' type, but may
// not change its kind. A new result has the layout of the first array of the highest rank. `out`
// may be, or overlap, an operand, and may hold any type of the result's kind or a higher one.
//
// Everything here is enqueued at its place and does not wait for the device. It throws shape_error
// if shapes do not broadcast, error if a host integer does not fit the arrays' type, device_error
// if it needs NVRTC and that is absent, and what opening a scope throws; then no array has changed.

#include <twin/array.hpp>
#include <twin/detail/operands.hpp>

namespace twin {

#define TWIN_FUNCTION_OF_1(name, name_into)                                                 \
  template <class T, int Rank>                                                              \
    requires detail::applies<detail::map_function::name, array<T, Rank>>                    \
  [[nodiscard]] auto name(const array<T, Rank>& a, const place& at = current_place(),       \
                          source_line line = source_line()) {                               \
    return detail::apply_typed<detail::map_function::name>(at, line, a);                    \
  }                                                                                         \
  template <class T, int Rank, class Out, int OutRank>                                      \
    requires detail::applies_into<detail::map_function::name, Out, OutRank, array<T, Rank>> \
  void name_into(const array<Out, OutRank>& out, const array<T, Rank>& a,                   \
                 const place& at = current_place(), source_line line = source_line()) {     \
    detail::apply_typed_into<detail::map_function::name>(out, at, line, a);                 \
  }

#define TWIN_FUNCTION_OF_2(name, name_into)                                                    \
  template <class A, class B>                                                                  \
    requires detail::applies<detail::map_function::name, A, B>                                 \
  [[nodiscard]] auto name(const A& a, const B& b, const place& at = current_place(),           \
                          source_line line = source_line()) {                                  \
    return detail::apply_typed<detail::map_function::name>(at, line, a, b);                    \
  }                                                                                            \
  template <class Out, int Rank, class A, class B>                                             \
    requires detail::applies_into<detail::map_function::name, Out, Rank, A, B>                 \
  void name_into(const array<Out, Rank>& out, A&& a, B&& b, const place& at = current_place(), \
                 source_line line = source_line()) {                                           \
    detail::apply_typed_into<detail::map_function::name>(out, at, line, std::forward<A>(a),    \
                                                         std::forward<B>(b));                  \
  }

#define TWIN_FUNCTION_OF_3(name, name_into)                                                      \
  template <class A, class B, class C>                                                           \
    requires detail::applies<detail::map_function::name, A, B, C>                                \
  [[nodiscard]] auto name(const A& a, const B& b, const C& c, const place& at = current_place(), \
                          source_line line = source_line()) {                                    \
    return detail::apply_typed<detail::map_function::name>(at, line, a, b, c);                   \
  }                                                                                              \
  template <class Out, int Rank, class A, class B, class C>                                      \
    requires detail::applies_into<detail::map_function::name, Out, Rank, A, B, C>                \
  void name_into(const array<Out, Rank>& out, const A& a, const B& b, const C& c,                \
                 const place& at = current_place(), source_line line = source_line()) {          \
    detail::apply_typed_into<detail::map_function::name>(out, at, line, a, b, c);                \
  }

#define TWIN_FUNCTION(number, name, constant, numpy, operands, ...) \
  TWIN_FUNCTION_OF_##operands(name, name##_into)
#include <twin/detail/functions.inc>
#undef TWIN_FUNCTION
#undef TWIN_FUNCTION_OF_1
#undef TWIN_FUNCTION_OF_2
#undef TWIN_FUNCTION_OF_3

}  // namespace twin
