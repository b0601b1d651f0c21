// take and take_along_axis.

#include "array/reservation.hpp"
#include "base/sizes.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/indexing/locality.hpp"
#include "ops/indexing/selection.hpp"

namespace twin::detail {

namespace {

void gather_by_elements(const op_call& call, const selection& picked, const array_ref& out) {
  const std::size_t size = unsigned_size(out->type.size);
  const std::vector<indices> points = picked.points(call);
  std::vector<std::byte> values(points.size() * size);
  for (std::size_t i = 0; i < points.size(); ++i) {
    get_element(*picked.array(), points[i].data(), &values[i * size], call.where);
  }
  const place here = host;
  copy({call.operation, here, call.where},
       make_array_from(out->type, picked.shape(), values.data(), picked.size(), here, call.where),
       out);
}

array_ref take_selection(const op_call& call, const selection& picked, layout order) {
  const array_ref& a = picked.array();
  picked.require_in_range(call);
  array_ref out = new_array(call, a->type, picked.shape(), order);
  if (picked.size() == 0) return out;
  const std::optional<place> at = are_few(picked.size(), a) ? place_holding(call, a) : call.at;
  if (!at && suit_element_access(picked.size(), a)) {
    gather_by_elements(call, picked, out);
  } else {
    gather({call.operation, at ? *at : call.at, call.where}, picked, out);
  }
  return out;
}

}  // namespace

void gather(const op_call& call, const selection& picked, const array_ref& out) {
  expression work(picked.shape());
  const expression::table table = work.open(picked.array());
  work.store(out, work.gather(table, picked.offset_in(work, table)));
  evaluate(call, work);
}

array_ref take(const array_ref& a, const index_lists& indices, const op_call& how) {
  const operand_reservation reserved(reading_all(indices.lists, {reading(a)}));
  return take_selection(how, selection(how, a, indices), a->layout);
}

array_ref take_along_axis(const array_ref& a, const array_ref& indices, int axis, index_mode mode,
                          const op_call& how) {
  const operand_reservation reserved{reading(a), reading(indices)};
  return take_selection(how, selection(how, a, indices, axis, mode), a->layout);
}

}  // namespace twin::detail
