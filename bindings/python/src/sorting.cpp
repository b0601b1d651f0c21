// Sorting, searching and counting.

#include <nanobind/stl/pair.h>

#include <twin/detail/sorting_core.hpp>
#include <utility>

#include "calls.hpp"

namespace twin::python {

namespace {

sort_order order_of(bool falls) noexcept { return falls ? descending : ascending; }

array_list unique_parts(const op_call& how, const array_ref& a, bool with_all) {
  const detail::unique_arrays found = detail::unique(a, with_all, how);
  if (!with_all) return {found.values};
  return {found.values, found.indices, found.inverse, found.counts};
}

array_list even_histogram(const op_call& how, const array_ref& a, index bins,
                          std::optional<std::pair<double, double>> ends,
                          const std::optional<array_ref>& weights) {
  std::optional<detail::interval> range;
  if (ends) range = {ends->first, ends->second};
  const auto [counts, edges] = detail::histogram(a, bins, range, weights.value_or(nullptr), how);
  return {counts, edges};
}

}  // namespace

void add_sorting(nb::module_& core) {
  add_operation(
      core, "twin::sort", +[](const op_call& how, const array_ref& a, int axis, bool falls) {
        return detail::sort(a, axis, order_of(falls), how);
      });
  add_operation(
      core, "twin::sort_into",
      +[](const op_call& how, const array_handle& out, const array_ref& a, int axis, bool falls) {
        detail::sort_into(out.output(), a, axis, order_of(falls), how);
      });
  add_operation(
      core, "twin::argsort", +[](const op_call& how, const array_ref& a, int axis, bool falls) {
        return detail::argsort(a, axis, order_of(falls), how);
      });
  add_operation(
      core, "twin::searchsorted",
      +[](const op_call& how, const array_ref& sorted, const argument& values, bool right) {
        return detail::searchsorted(sorted, values, right ? search_side::right : search_side::left,
                                    how);
      });
  add_operation(core, "twin::unique", unique_parts);
  add_operation(core, "twin::histogram", even_histogram);
  add_operation(
      core, "twin::histogram",
      +[](const op_call& how, const array_ref& a, const array_ref& edges,
          const std::optional<array_ref>& weights) {
        return detail::histogram(a, edges, weights.value_or(nullptr), how);
      });
  add_operation(
      core, "twin::bincount",
      +[](const op_call& how, const array_ref& a, index least_bins,
          const std::optional<array_ref>& weights) {
        return detail::bincount(a, least_bins, weights.value_or(nullptr), how);
      });
}

}  // namespace twin::python
