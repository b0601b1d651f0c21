// Checks the operands of an elementwise function, opens them, and hands a job to the device.

#include <algorithm>
#include <array>
#include <cstring>
#include <twin/detail/array_core.hpp>
#include <twin/detail/elementwise_core.hpp>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "base/text.hpp"
#include "ops/elementwise/map_job.hpp"

namespace twin::detail {

namespace {

/// Below this size, strided reads beat transposing the input first.
constexpr index fewest_to_transpose = 1 << 18;

int rank_of(const map_operand& x) { return x.array ? (*x.array)->elements.rank : -1; }

bool is_component(element_type part, element_type whole) {
  return whole.kind == element_kind::complex &&
         part == element_type{element_kind::real, whole.size / 2};
}

/// The operand that gives the result its shape, layout and type; null if both are host values.
const array_ref* leader_of(const map_operand& a, const map_operand& b) {
  if (rank_of(a) == 0 && rank_of(b) == 0 && is_component((*a.array)->type, (*b.array)->type)) {
    return b.array;
  }
  return rank_of(a) >= rank_of(b) ? a.array : b.array;
}

element_type result_type(map_function function, element_type input) {
  using enum map_function;
  const bool takes_a_part = function == abs || function == real || function == imag;
  if (!takes_a_part || input.kind != element_kind::complex) return input;
  return {element_kind::real, input.size / 2};
}

void require_matching(const op_call& call, const array_ref& leader, const map_operand& other) {
  if (other.array == nullptr) return;
  const array_ref& array = *other.array;
  const bool is_scalar = array->elements.rank == 0;
  if (array->type != leader->type && !(is_scalar && is_component(array->type, leader->type))) {
    fail<shape_error>("{}: element types differ: {} holds {}, {} holds {}", call.name,
                      name_of(leader), name_of(leader->type), name_of(array), name_of(array->type));
  }
  if (!is_scalar &&
      !std::ranges::equal(array->elements.dimensions(), leader->elements.dimensions())) {
    fail<shape_error>("{}: shapes differ: {} is {}, {} is {}", call.name, name_of(leader),
                      shape_text(leader->elements.dimensions()), name_of(array),
                      shape_text(array->elements.dimensions()));
  }
}

void require_valid(const op_call& call, map_function function, const array_ref& out,
                   const array_ref& leader, const map_operand& a, const map_operand& b) {
  const element_type type = leader->type;
  if (!is_number(type) || !takes(function, type.kind)) call.refuse_type(leader);
  require_matching(call, leader, a);
  require_matching(call, leader, b);
  const bool is_cast = function == map_function::cast;
  if (is_cast && (!is_number(out->type) ||
                  (type.kind == element_kind::complex && out->type.kind != type.kind))) {
    fail<shape_error>("twin::cast: {} holds {}, which cannot become {}", name_of(leader),
                      name_of(type), name_of(out->type));
  }
  const geometry& shape = (leader->elements.rank == 0 ? out : leader)->elements;
  call.require_output(out, is_cast ? out->type : result_type(function, type), shape.dimensions());
}

/// An input as a kernel wants it: of `type`, safe from writes to `out`, and laid out much as that
/// is.
array_ref prepared(const op_call& call, const array_ref& input, element_type type,
                   const array_ref& out) {
  if (input->type != type) return cast(input, type, call.at, call.where);
  const layout order = natural_order(out->elements);
  if (input->elements.size() >= fewest_to_transpose && natural_order(input->elements) != order) {
    return call.packed(input, order);
  }
  return call.apart_from(out, input);
}

void run(const op_call& call, map_function function, element_type type, const array_ref& out,
         std::span<const map_operand* const> inputs) {
  map_job job{.function = function, .input_type = type, .output_type = out->type};
  std::array<operand, walk::most_views> operands{operand{out, access_mode::overwrite}};
  std::size_t count = 1;
  for (const map_operand* input : inputs) {
    if (input->array) operands[count++] = {prepared(call, *input->array, type, out)};
  }

  const auto enqueue = [&](std::span<const access> scopes) {
    std::array<geometry, walk::most_views> views{scopes[0].elements()};
    job.output = scopes[0].data();
    for (std::size_t i = 0, next = 1; i < inputs.size(); ++i) {
      std::memcpy(job.inputs[i].value, inputs[i]->value.data(), inputs[i]->value.size());
      if (inputs[i]->array == nullptr) continue;
      job.inputs[i].data = scopes[next].data();
      views[i + 1] = scopes[next++].elements();
    }
    job.loops = walk_of(views, natural_order(views[0]));
    map_kernels::find(call, map_on_cpu)(call, job);
  };
  run_operation(call.name, {operands.data(), count}, call.at, call.where, std::cref(enqueue));
}

/// No kernel is compiled for a function that changes nothing, so a scalar that stands for every
/// element is spread by negating it twice.
void run_identity(const op_call& call, const array_ref& out, const map_operand& a) {
  if (a.array == nullptr) {
    fill(out, a.value.data(), &call.at, call.where);
  } else if (rank_of(a) == out->elements.rank) {
    call.copy(*a.array, out);
  } else {
    const array_ref negative = map(map_function::negate, a, {}, call.at, call.where);
    const map_operand operand{&negative};
    run(call, map_function::negate, out->type, out, std::array{&operand});
  }
}

}  // namespace

void map_into(map_function function, const array_ref& out, const map_operand& a,
              const map_operand& b, const place& at, source_line where) {
  const operand_reservation reserved{writing(out), reading(a.array), reading(b.array)};
  const op_call call{row_of(function).name, at, where};
  const array_ref* const found = leader_of(a, b);
  // With scalars alone, the output may be the one complex operand.
  const bool out_leads =
      found == nullptr || (operand_count(function) == 2 && (*found)->elements.rank == 0 &&
                           is_component((*found)->type, out->type));
  const array_ref& leader = out_leads ? out : *found;
  require_valid(call, function, out, leader, a, b);
  if (out->elements.size() == 0) return;

  if (is_identity(function, leader->type.kind) ||
      (function == map_function::cast && leader->type == out->type)) {
    run_identity(call, out, a);
    return;
  }
  const std::array inputs{&a, &b};
  run(call, function, leader->type, out, std::span(inputs).first(operand_count(function)));
}

array_ref map(map_function function, const map_operand& a, const map_operand& b, const place& at,
              source_line where) {
  const operand_reservation reserved{reading(a.array), reading(b.array)};
  const array_ref* const leader = leader_of(a, b);
  if (leader == nullptr) fail<error>("{}: no operand is an array", row_of(function).name);
  const array_state& like = **leader;
  array_ref out =
      make_array(result_type(function, like.type), like.elements.dimensions(), like.layout, where);
  map_into(function, out, a, b, at, where);
  return out;
}

array_ref cast(const array_ref& a, element_type to, const place& at, source_line where) {
  const operand_reservation reserved{reading(a)};
  array_ref out = make_array(to, a->elements.dimensions(), a->layout, where);
  map_into(map_function::cast, out, {&a}, {}, at, where);
  return out;
}

void transpose_into(const array_ref& out, const array_ref& a, const place& at, source_line where) {
  const operand_reservation reserved{writing(out), reading(a)};
  const op_call call{"twin::transpose", at, where};
  const array_ref swapped = transposed(a);
  call.require_output(out, a->type, swapped->elements.dimensions());
  call.copy(swapped, out);
}

array_ref transpose(const array_ref& a, const place& at, source_line where) {
  const operand_reservation reserved{reading(a)};
  return op_call{"twin::transpose", at, where}.packed(transposed(a), a->layout);
}

void throw_value_too_large(const std::string& value, element_type type) {
  fail<error>("twin: the operand {} does not fit the array's type, {}", value, name_of(type));
}

}  // namespace twin::detail
