// Checks the operands of a reduction, running sum or sort, opens them, and hands a job to the
// device.

#include <array>
#include <twin/detail/numbers.hpp>
#include <twin/detail/reduction_core.hpp>
#include <twin/error.hpp>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "base/text.hpp"
#include "ops/reductions/jobs.hpp"

namespace twin::detail {

namespace {

const char* title_of(reduction which) {
  switch (which) {
    case reduction::sum:
      return "twin::sum";
    case reduction::abs_sum:
      return "twin::abs_sum";
    case reduction::norm:
      return "twin::norm";
    case reduction::min:
      return "twin::min";
    case reduction::max:
      return "twin::max";
    case reduction::argmin:
      return "twin::argmin";
    case reduction::argmax:
      return "twin::argmax";
    case reduction::abs_argmax:
      return "twin::abs_argmax";
  }
  throw error("twin: this program needs a later version of the library, for a newer reduction");
}

/// Below this size, a strided search beats transposing a column-major input first.
constexpr index fewest_to_transpose = 1 << 18;

const reduction_kernel_set& kernels_for(const op_call& call) {
  static constexpr reduction_kernel_set on_cpu{reduce_on_cpu, cumsum_on_cpu, sort_on_cpu};
  return reduction_kernels::find(call, on_cpu);
}

bool picks_an_element(reduction which) {
  return which == reduction::min || which == reduction::max || gives_position(which);
}

element_type result_type(reduction which, element_type input) {
  if (gives_position(which)) return type_of<index>;
  if (which == reduction::norm && input.kind == element_kind::signed_integer) {
    return type_of<double>;
  }
  if (which == reduction::sum || input.kind != element_kind::complex) return input;
  return {element_kind::real, input.size / 2};
}

}  // namespace

void reduce_into(reduction which, const array_ref& out, const array_ref& a, const place& at,
                 source_line where) {
  const operand_reservation reserved{writing(out), reading(a)};
  const op_call call{title_of(which), at, where};
  const bool needs_order = picks_an_element(which) && which != reduction::abs_argmax;
  if (!is_number(a->type) || (needs_order && a->type.kind == element_kind::complex)) {
    call.refuse_type(a);
  }
  call.require_output(out, result_type(which, a->type), {});
  const index count = a->elements.size();
  if (count == 0 && picks_an_element(which)) {
    fail<shape_error>("{}: there is no element to pick: {} is {}", call.name, name_of(a),
                      shape_text(a->elements.dimensions()));
  }

  // The order comes from the array, not from one memory's strides, so that the devices agree.
  layout order = natural_order(a->elements);
  array_ref input = a;
  if (gives_position(which) && order != layout::row_major) {
    order = layout::row_major;
    if (count >= fewest_to_transpose) input = call.packed(a, order);
  }
  const std::array operands{operand{std::move(input)}, operand{out, access_mode::overwrite}};
  run_operation(call.name, operands, at, where, [&](std::span<const access> scopes) {
    const reduce_job job{which, a->type, walk_of({&scopes[0].elements(), 1}, order),
                         scopes[0].data(), scopes[1].data()};
    kernels_for(call).reduce(call, job);
  });
}

array_ref reduce(reduction which, const array_ref& a, const place& at, source_line where) {
  array_ref out = make_array(result_type(which, a->type), {}, layout::row_major, where);
  reduce_into(which, out, a, at, where);
  return out;
}

void sweep_into(vector_sweep which, const array_ref& out, const array_ref& a, const place& at,
                source_line where) {
  const operand_reservation reserved{writing(out), reading(a)};
  const bool sorting = which == vector_sweep::sort;
  const op_call call{sorting ? "twin::sort" : "twin::cumsum", at, where};
  if (!is_number(a->type) || (sorting && a->type.kind == element_kind::complex)) {
    call.refuse_type(a);
  }
  if (a->elements.rank != 1) {
    fail<shape_error>("{}: expected a vector, but {} is {}", call.name, name_of(a),
                      shape_text(a->elements.dimensions()));
  }
  call.require_output(out, a->type, a->elements.dimensions());
  const index count = a->elements.size();
  if (count < 2) {
    call.copy(a, out);
    return;
  }

  const std::array operands{operand{call.apart_from(out, a)}, operand{out, access_mode::overwrite}};
  run_operation(call.name, operands, at, where, [&](std::span<const access> scopes) {
    const auto vector_of = [](const access& scope) {
      return strided_vector{scope.data(), scope.elements().strides[0]};
    };
    const sweep_job job{a->type, count, vector_of(scopes[0]), vector_of(scopes[1])};
    const reduction_kernel_set& kernels = kernels_for(call);
    (sorting ? kernels.sort : kernels.cumsum)(call, job);
  });
}

array_ref sweep(vector_sweep which, const array_ref& a, const place& at, source_line where) {
  const operand_reservation reserved{reading(a)};
  array_ref out = make_array(a->type, a->elements.dimensions(), layout::row_major, where);
  sweep_into(which, out, a, at, where);
  return out;
}

}  // namespace twin::detail
