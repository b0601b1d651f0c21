// Ranges, identity matrices and random numbers.

#include <twin/detail/creation_core.hpp>

#include "calls.hpp"

namespace twin::python {

namespace {

/// Each fills `out` from a position in the stream of a seed, and gives the position after it.
void add_random(nb::module_& core) {
  add_operation(
      core, "twin::uniform",
      +[](const op_call& how, const array_handle& out, std::uint64_t seed, std::uint64_t position,
          double low, double high) {
        detail::random_state state{seed, position};
        detail::fill_uniform(out.output(), state, low, high, how);
        return state.counter;
      });
  add_operation(
      core, "twin::normal",
      +[](const op_call& how, const array_handle& out, std::uint64_t seed, std::uint64_t position,
          double mean, double deviation) {
        detail::random_state state{seed, position};
        detail::fill_normal(out.output(), state, mean, deviation, how);
        return state.counter;
      });
  add_operation(
      core, "twin::integers",
      +[](const op_call& how, const array_handle& out, std::uint64_t seed, std::uint64_t position,
          const argument& low, const argument& high) {
        detail::random_state state{seed, position};
        detail::fill_integers(out.output(), state, low, high, how);
        return state.counter;
      });
}

}  // namespace

void add_creation(nb::module_& core) {
  add_operation(
      core, "twin::arange",
      +[](const op_call& how, element_type type, const argument& start, const argument& stop,
          const argument& step) { return detail::arange(type, start, stop, step, how); });
  add_operation(
      core, "twin::linspace",
      +[](const op_call& how, element_type type, const argument& start, const argument& stop,
          index count,
          bool with_stop) { return detail::linspace(type, start, stop, count, with_stop, how); });
  add_operation(
      core, "twin::eye",
      +[](const op_call& how, element_type type, index rows, index columns, index offset,
          bool column_major) {
        return detail::eye(type, rows, columns, offset, layout_of(column_major), how);
      });
  add_random(core);
}

}  // namespace twin::python
