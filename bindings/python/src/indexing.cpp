// Reading and writing by arrays of indices, and by masks.

#include <twin/detail/indexing_core.hpp>

#include "calls.hpp"

namespace twin::python {

void add_indexing(nb::module_& core) {
  nb::enum_<index_mode>(core, "IndexMode")
      .value("check", index_mode::check)
      .value("wrap", index_mode::wrap)
      .value("clip", index_mode::clip);

  add_operation(
      core, "twin::take",
      +[](const op_call& how, const array_ref& a, const array_list& lists, std::optional<int> axis,
          index_mode mode) { return detail::take(a, {lists, axis, mode}, how); });
  add_operation(
      core, "twin::take_along_axis",
      +[](const op_call& how, const array_ref& a, const array_ref& indices, int axis,
          index_mode mode) { return detail::take_along_axis(a, indices, axis, mode, how); });
  add_operation(
      core, "twin::put",
      +[](const op_call& how, const array_handle& a, const array_list& lists,
          std::optional<int> axis, index_mode mode,
          const argument& values) { detail::put(a.output(), {lists, axis, mode}, values, how); });
  add_operation(
      core, "twin::add_at",
      +[](const op_call& how, const array_handle& a, const array_list& lists,
          std::optional<int> axis, index_mode mode, const argument& values) {
        detail::add_at(a.output(), {lists, axis, mode}, values, how);
      });
  add_operation(
      core, "twin::combine_at",
      +[](const op_call& how, const detail::function_row& by, const array_handle& a,
          const array_list& lists, std::optional<int> axis, index_mode mode,
          const argument& values) {
        detail::combine_at(by.function, a.output(), {lists, axis, mode}, values, how);
      });
  add_operation(
      core, "twin::masked_select",
      +[](const op_call& how, const array_ref& a, const array_ref& mask) {
        return detail::masked_select(a, mask, how);
      });
  add_operation(
      core, "twin::masked_assign",
      +[](const op_call& how, const array_handle& a, const array_ref& mask,
          const argument& values) { detail::masked_assign(a.output(), mask, values, how); });
  add_operation(
      core, "twin::nonzero",
      +[](const op_call& how, const array_ref& a) { return detail::nonzero(a, how); });
}

}  // namespace twin::python
