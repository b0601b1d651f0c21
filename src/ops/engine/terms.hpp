#pragma once

// Operators on the terms of an expression, so that an operation reads as its formula. A number
// beside a term takes the term's type.

#include "ops/engine/expression.hpp"

namespace twin::detail {

template <class T>
  requires std::is_arithmetic_v<T>
term like(term model, T value) {
  return model.owner->constant(model.type, converted_value(type_of<T>, &value, model.type).bytes);
}
inline term like(term /*model*/, term value) noexcept { return value; }

inline term as(term value, element_type type) { return value.owner->convert(value, type); }

template <class... Others>
term term_of(map_function function, term first, const Others&... others) {
  return first.owner->apply(function, {first, like(first, others)...});
}

template <class T>
concept term_or_number = std::same_as<T, term> || std::is_arithmetic_v<T>;

#define TWIN_TERM_OPERATOR(op, function)                 \
  template <term_or_number T>                            \
  term operator op(term left, const T& right) {          \
    return term_of(map_function::function, left, right); \
  }
TWIN_TERM_OPERATOR(+, add)
TWIN_TERM_OPERATOR(-, subtract)
TWIN_TERM_OPERATOR(*, multiply)
TWIN_TERM_OPERATOR(/, divide)
TWIN_TERM_OPERATOR(%, remainder)
TWIN_TERM_OPERATOR(&, bitwise_and)
TWIN_TERM_OPERATOR(|, bitwise_or)
TWIN_TERM_OPERATOR(^, bitwise_xor)
TWIN_TERM_OPERATOR(>>, bitwise_right_shift)
TWIN_TERM_OPERATOR(==, equal)
TWIN_TERM_OPERATOR(!=, not_equal)
TWIN_TERM_OPERATOR(<, less)
TWIN_TERM_OPERATOR(<=, less_equal)
TWIN_TERM_OPERATOR(>, greater)
TWIN_TERM_OPERATOR(>=, greater_equal)
#undef TWIN_TERM_OPERATOR

/// `first` where `condition` holds, and `second` elsewhere.
template <term_or_number T>
term either(term condition, term first, const T& second) {
  return term_of(map_function::where, condition, first, like(first, second));
}

}  // namespace twin::detail
