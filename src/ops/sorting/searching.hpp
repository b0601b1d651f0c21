#pragma once

#include <twin/detail/array_core.hpp>
#include <twin/detail/op_call.hpp>

namespace twin::detail {

/// A sorted vector in the type that `expression::search` compares some values with it in.
struct searched_table {
  searched_table(const op_call& call, const array_ref& sorted, element_type values);

  element_type type;
  array_ref array;
};

}  // namespace twin::detail
