// Ranges, identity matrices and random numbers.

#include <twin/detail/creation_core.hpp>

#include "arguments.hpp"
#include "handles.hpp"
#include "maths_call.hpp"

using namespace twin::c;
using twin::detail::op_call;

namespace {

/// Runs `fill(out, state, op_call)`, and moves the generator only if that succeeds.
template <class Fill>
twin_result draw(const char* function, twin_array* out, twin_generator* generator,
                 const twin_place* place, const Fill& fill) {
  return run_maths(function, place, [&](const call& from, const op_call& how) {
    from.required(generator, "generator");
    twin::detail::random_state state{generator->seed, generator->position};
    fill(output(from, out, "out"), state, how);
    generator->position = state.counter;
  });
}

}  // namespace

twin_result twin_arange(twin_type type, const twin_operand* start, const twin_operand* stop,
                        const twin_operand* step, const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::arange(type_from(from, type), operand_from(from, start, "start"),
                                operand_from(from, stop, "stop"), operand_from(from, step, "step"),
                                how);
  });
}

twin_result twin_linspace(twin_type type, const twin_operand* start, const twin_operand* stop,
                          int64_t count, int32_t with_stop, const twin_place* place,
                          twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::linspace(type_from(from, type), operand_from(from, start, "start"),
                                  operand_from(from, stop, "stop"), count, with_stop != 0, how);
  });
}

twin_result twin_eye(twin_type type, int64_t rows, int64_t columns, int64_t offset,
                     twin_layout layout, const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::eye(type_from(from, type), rows, columns, offset,
                             layout_from(from, layout), how);
  });
}

twin_result twin_random_uniform(twin_array* out, twin_generator* generator, double low, double high,
                                const twin_place* place) {
  return draw(__func__, out, generator, place, [&](const auto& to, auto& state, const auto& how) {
    twin::detail::fill_uniform(to, state, low, high, how);
  });
}

twin_result twin_random_normal(twin_array* out, twin_generator* generator, double mean,
                               double deviation, const twin_place* place) {
  return draw(__func__, out, generator, place, [&](const auto& to, auto& state, const auto& how) {
    twin::detail::fill_normal(to, state, mean, deviation, how);
  });
}

twin_result twin_random_integers(twin_array* out, twin_generator* generator, int64_t low,
                                 int64_t high, const twin_place* place) {
  using twin::detail::argument;
  return draw(__func__, out, generator, place, [&](const auto& to, auto& state, const auto& how) {
    twin::detail::fill_integers(to, state, argument::of_value(low), argument::of_value(high), how);
  });
}
