// The entry points that programs of release 0.1.0 call, in terms of today's.

#include <twin/detail/elementwise_core.hpp>
#include <twin/detail/reduction_core.hpp>
#include <twin/detail/sorting_core.hpp>

#include "array/reservation.hpp"
#include "base/text.hpp"
#include "ops/common/op_call.hpp"

namespace twin::detail {

namespace {

/// A host value came as the bytes of one element of `type`.
std::array<argument, 2> arguments_of(const map_operand& a, const map_operand& b,
                                     element_type type) {
  return {argument{a.array, {type}, a.value}, argument{b.array, {type}, b.value}};
}

reduction_options whole_array(reduction which, const array_ref& a) {
  return {.type = cpp_result_type(row_of(which).result, a->type)};
}

}  // namespace

array_ref map(map_function function, const map_operand& a, const map_operand& b, const place& at,
              source_line where) {
  const function_row& row = row_of(function);
  const array_ref* const leader = a.array != nullptr ? a.array : b.array;
  if (leader == nullptr) fail<error>("{}: no operand is an array", row.operation);
  const auto both = arguments_of(a, b, (*leader)->type);
  return apply(function, std::span(both).first(row.operands == 1 ? 1 : 2),
               {row.operation, at, where});
}

void map_into(map_function function, const array_ref& out, const map_operand& a,
              const map_operand& b, const place& at, source_line where) {
  const auto both = arguments_of(a, b, out->type);
  if (function == map_function::cast) {
    assign(out, both[0], {"twin::cast", at, where});
    return;
  }
  const function_row& row = row_of(function);
  const bool is_unary = row.operands == 1;
  apply_into(function, out, std::span(both).first(is_unary ? 1 : 2), {row.operation, at, where},
             is_unary ? std::nullopt : std::optional(out->type));
}

array_ref reduce(reduction which, const array_ref& a, const place& at, source_line where) {
  return reduce(which, a, whole_array(which, a), {row_of(which).operation, at, where});
}

void reduce_into(reduction which, const array_ref& out, const array_ref& a, const place& at,
                 source_line where) {
  reduce_into(which, out, a, whole_array(which, a), {row_of(which).operation, at, where});
}

void sweep_into(vector_sweep which, const array_ref& out, const array_ref& a, const place& at,
                source_line where) {
  if (which == vector_sweep::sort) {
    sort_into(out, a, 0, ascending, {"twin::sort", at, where});
  } else {
    accumulate_into(reduction::sum, out, a, 0, {"twin::cumsum", at, where});
  }
}

array_ref sweep(vector_sweep which, const array_ref& a, const place& at, source_line where) {
  const operand_reservation reserved{reading(a)};
  array_ref out = make_array(a->type, a->elements.dimensions(), layout::row_major, where);
  sweep_into(which, out, a, at, where);
  return out;
}

}  // namespace twin::detail
