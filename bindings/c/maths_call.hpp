#pragma once

// What the functions of twin/maths.h do with their calls, operands, axes and choices.

#include <initializer_list>
#include <span>
#include <string_view>
#include <twin/detail/elementwise_core.hpp>

#include "boundary.hpp"
#include "handles.hpp"

namespace twin::c {

/// Runs `body(call, op_call)`.
template <class Body>
twin_result run_maths(const char* function, const twin_place* handle, const Body& body) {
  return guarded_at_line(function, [&](const call& from) {
    body(from, detail::op_call{from.name, place_of(from, handle), from.where});
  });
}

/// The same, and stores a handle to the array that it returns.
template <class Make>
twin_result give_maths(const char* function, const twin_place* handle, twin_array** result,
                       const Make& make) {
  return run_maths(function, handle, [&](const call& from, const detail::op_call& how) {
    give(from, result, [&] { return make(from, how); });
  });
}

/// One of a function's several results, which the caller does not want if `handle` is null.
struct wanted_array {
  twin_array** handle;
  detail::array_ref array;
};

/// Stores all the handles that are wanted, or none.
void give_all(std::initializer_list<wanted_array> results);

/// A host value is weak. An array is referred to through its handle, which must stay live.
detail::argument operand_from(const call& from, const twin_operand* operand, const char* parameter);

/// `count` axes. The pointer may be null if there are none.
std::span<const int> axes_from(const call& from, int count, const int* axes, const char* parameter);

/// The enumerator with this number, where those from 0 to `last` are C's constants called `names`.
template <class Enum>
Enum choice_from(const call& from, int number, Enum last, const char* parameter,
                 const char* names) {
  if (number < 0 || number > static_cast<int>(last)) {
    from.fail("`{}` is {}, not {}", parameter, number, names);
  }
  return static_cast<Enum>(number);
}

/// A row of a table without its "twin::".
inline const char* name_in_table(const char* operation) noexcept {
  return operation + std::string_view("twin::").size();
}

}  // namespace twin::c
