// Views along axes, and new arrays made of the elements of others.

#include <twin/detail/shape_core.hpp>

#include "calls.hpp"

namespace twin::python {

namespace {

void add_axis_views(nb::module_& core) {
  core.def("permute", [](const array_handle& a, const axis_numbers& axes) {
    return view_of(a, [&] { return detail::permute(a.ref, axes); });
  });
  core.def("flip", [](const array_handle& a, const axis_numbers& axes) {
    return view_of(a, [&] { return detail::flip(a.ref, axes); });
  });
  core.def("diagonal", [](const array_handle& a, index offset, int first, int second) {
    return view_of(a, [&] { return detail::diagonal(a.ref, offset, first, second); });
  });
  core.def("expand_dims", [](const array_handle& a, const axis_numbers& axes) {
    return view_of(a, [&] { return detail::expand_dims(a.ref, axes); });
  });
  core.def("squeeze", [](const array_handle& a, const axis_numbers& axes) {
    return view_of(a, [&] { return detail::squeeze(a.ref, axes); });
  });
  core.def("broadcast_to", [](const array_handle& a, const index_list& extents) {
    return to_python(
        run_unlocked([&](source_line) { return detail::broadcast_to(a.ref, extents); }), false);
  });
}

void add_rearranging(nb::module_& core) {
  nb::enum_<pad_mode>(core, "PadMode")
      .value("constant", pad_mode::constant)
      .value("edge", pad_mode::edge)
      .value("wrap", pad_mode::wrap)
      .value("reflect", pad_mode::reflect)
      .value("symmetric", pad_mode::symmetric);

  add_operation(
      core, "twin::concatenate", +[](const op_call& how, const array_list& parts, int axis) {
        return detail::concatenate(parts, axis, how);
      });
  add_operation(
      core, "twin::stack", +[](const op_call& how, const array_list& parts, int axis) {
        return detail::stack(parts, axis, how);
      });
  add_operation(
      core, "twin::roll",
      +[](const op_call& how, const array_ref& a, const index_list& shifts,
          const std::optional<axis_numbers>& axes) {
        return detail::roll(a, shifts, axes_in(axes), how);
      });
  add_operation(
      core, "twin::pad",
      +[](const op_call& how, const array_ref& a, const index_list& before, const index_list& after,
          pad_mode mode,
          const argument& value) { return detail::pad(a, before, after, mode, value, how); });
  add_operation(
      core, "twin::tile", +[](const op_call& how, const array_ref& a, const index_list& repeats) {
        return detail::tile(a, repeats, how);
      });
  add_operation(
      core, "twin::repeat",
      +[](const op_call& how, const array_ref& a, const argument& counts, int axis) {
        return detail::repeat(a, counts, axis, how);
      });
  add_operation(
      core, "twin::triu", +[](const op_call& how, const array_ref& a, index offset) {
        return detail::triu(a, offset, how);
      });
  add_operation(
      core, "twin::tril", +[](const op_call& how, const array_ref& a, index offset) {
        return detail::tril(a, offset, how);
      });
}

}  // namespace

void add_shapes(nb::module_& core) {
  add_axis_views(core);
  add_rearranging(core);
}

}  // namespace twin::python
