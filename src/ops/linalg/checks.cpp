#include "ops/linalg/checks.hpp"

#include <twin/detail/numbers.hpp>

#include "array/operation.hpp"
#include "base/text.hpp"
#include "ops/linalg/numbers.hpp"

namespace twin::detail::linalg {

void require_number(const array_ref& array, const op_call& how) {
  const element_type type = array->type;
  if (is_number(type)) return;
  fail<shape_error>("{}: expected int32, int64, floating or complex elements, but {} holds {}",
                    how.operation, name_of(array), name_of(type));
}

void require_floating(const array_ref& array, const op_call& how) {
  if (is_number(array->type) && !is_integer(array->type)) return;
  fail<shape_error>("{}: expected floating or complex elements, but {} holds {}", how.operation,
                    name_of(array), name_of(array->type));
}

void require_same_type(const array_ref& a, const array_ref& b, const op_call& how) {
  if (a->type == b->type) return;
  fail<shape_error>("{}: element types differ: {} holds {}, {} holds {}", how.operation, name_of(a),
                    name_of(a->type), name_of(b), name_of(b->type));
}

}  // namespace twin::detail::linalg
