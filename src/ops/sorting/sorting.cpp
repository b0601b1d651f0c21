// sort and argsort.

#include <twin/detail/sorting_core.hpp>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "array/views.hpp"
#include "base/text.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/engine/terms.hpp"
#include "ops/indexing/selection.hpp"
#include "ops/sorting/sort_kernels.hpp"

namespace twin::detail {

namespace {

const sort_kernel_set& sort_kernels_for(const op_call& call) {
  static constexpr sort_kernel_set on_cpu;
  return sort_kernels::find(call, on_cpu);
}

/// The order along the last axis, as a new row-major array.
array_ref order_of_rows(const op_call& call, const array_ref& a, sort_order direction) {
  const geometry& shape = a->elements;
  const index length = shape.extents[shape.rank - 1];
  if (length > argsort_job::longest_row) {
    fail<shape_error>("{}: it sorts at most {} elements along an axis, but {}", call.operation,
                      argsort_job::longest_row, described(a));
  }
  array_ref order = new_array(call, type_of<index>, shape.dimensions());
  if (shape.size() == 0 || length == 1) return order;

  expression work(shape.dimensions());
  term value = work.load(a);
  if (is_short_float(value.type)) value = as(value, type_of<float>);
  const auto bits = static_cast<int>(8 * value.type.size);
  const array_ref keys =
      new_array(call, {element_kind::unsigned_integer, std::max<index>(value.type.size, 4)},
                shape.dimensions());
  const term key = work.call(private_function::sort_key, keys->type, {value});
  work.store(keys, direction == descending ? key ^ ~std::uint64_t{0} >> (64 - bits) : key);
  evaluate(call, work);

  const std::array<operand, 2> operands{
      {{keys, access_mode::read_write}, {order, access_mode::overwrite}}};
  run_operation(call.operation, operands, call.at, call.where, [&](std::span<const access> open) {
    sort_kernels_for(call).argsort(
        call, {open[0].data(), keys->type.size, bits, shape.size() / length, length,
               reinterpret_cast<index*>(open[1].data())});
  });
  return order;
}

/// This sorts the values themselves, which moves less than finding their order first.
void sort_vector(const op_call& call, const array_ref& out, const array_ref& a) {
  const index count = a->elements.size();
  if (count < 2) {
    copy(call, a, out);
    return;
  }
  const bool overlaps = may_alias(out, a) && !same_view(out, a);
  const std::array operands{operand{overlaps ? packed(call, a, layout::row_major) : a},
                            operand{out, access_mode::overwrite}};
  run_operation(call.operation, operands, call.at, call.where, [&](std::span<const access> scopes) {
    const auto vector_of = [](const access& scope) {
      return strided_vector{scope.data(), scope.elements().strides[0]};
    };
    sort_kernels_for(call).sort(call, {a->type, count, vector_of(scopes[0]), vector_of(scopes[1])});
  });
}

}  // namespace

void sort_into(const array_ref& out, const array_ref& a, int axis, sort_order order,
               const op_call& how) {
  const operand_reservation reserved{writing(out), reading(a)};
  require_ordered(how, a);
  const int last = a->elements.rank - 1;
  axis = checked_axis(how.operation, axis, a->elements.rank);
  require_output(how, out, a->type, a->elements.dimensions());
  if (last == 0 && order == ascending && is_number(a->type)) {
    sort_vector(how, out, a);
  } else if (a->elements.size() > 0) {
    const array_ref rows = with_axis_moved(a, axis, last);
    gather(how, {how, rows, order_of_rows(how, rows, order), last, index_mode::clip},
           with_axis_moved(out, axis, last));
  }
}

array_ref sort(const array_ref& a, int axis, sort_order order, const op_call& how) {
  const operand_reservation reserved{reading(a)};
  array_ref out = new_array(how, a->type, a->elements.dimensions(),
                            a->elements.rank > 1 ? a->layout : layout::row_major);
  sort_into(out, a, axis, order, how);
  return out;
}

array_ref argsort(const array_ref& a, int axis, sort_order order, const op_call& how) {
  const operand_reservation reserved{reading(a)};
  require_ordered(how, a);
  const int last = a->elements.rank - 1;
  axis = checked_axis(how.operation, axis, a->elements.rank);
  array_ref found = order_of_rows(how, with_axis_moved(a, axis, last), order);
  if (last == 0 || (axis == last && a->layout == layout::row_major)) return found;
  return packed(how, with_axis_moved(found, last, axis), a->layout);
}

}  // namespace twin::detail
