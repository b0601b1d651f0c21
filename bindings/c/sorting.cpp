// Sorting, searching and counting.

#include <optional>
#include <twin/detail/sorting_core.hpp>

#include "arguments.hpp"
#include "handles.hpp"
#include "maths_call.hpp"

using namespace twin::c;
using twin::detail::op_call;

namespace {

twin::sort_order order_from(const call& from, int order) {
  return choice_from(from, order, twin::descending, "order", "TWIN_ASCENDING or TWIN_DESCENDING");
}

twin::detail::array_ref weights_from(const call& from, const twin_array* weights) {
  return weights != nullptr ? input(from, weights, "weights") : nullptr;
}

}  // namespace

twin_result twin_sort(const twin_array* a, int32_t axis, int32_t order, const twin_place* place,
                      twin_array** sorted) {
  return give_maths(__func__, place, sorted, [&](const call& from, const op_call& how) {
    return twin::detail::sort(input(from, a, "a"), axis, order_from(from, order), how);
  });
}

twin_result twin_sort_into(twin_array* out, const twin_array* a, int32_t axis, int32_t order,
                           const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    twin::detail::sort_into(output(from, out, "out"), input(from, a, "a"), axis,
                            order_from(from, order), how);
  });
}

twin_result twin_argsort(const twin_array* a, int32_t axis, int32_t order, const twin_place* place,
                         twin_array** positions) {
  return give_maths(__func__, place, positions, [&](const call& from, const op_call& how) {
    return twin::detail::argsort(input(from, a, "a"), axis, order_from(from, order), how);
  });
}

twin_result twin_searchsorted(const twin_array* sorted, const twin_operand* values, int32_t side,
                              const twin_place* place, twin_array** positions) {
  return give_maths(__func__, place, positions, [&](const call& from, const op_call& how) {
    twin::detail::argument sought = operand_from(from, values, "values");
    sought.value_type.weak = false;
    return twin::detail::searchsorted(input(from, sorted, "sorted"), sought,
                                      choice_from(from, side, twin::search_side::right, "side",
                                                  "TWIN_SIDE_LEFT or TWIN_SIDE_RIGHT"),
                                      how);
  });
}

twin_result twin_unique(const twin_array* a, const twin_place* place, twin_array** values,
                        twin_array** indices, twin_array** inverse, twin_array** counts) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    from.required(values, "values");
    const bool with_all = indices != nullptr || inverse != nullptr || counts != nullptr;
    const auto found = twin::detail::unique(input(from, a, "a"), with_all, how);
    give_all({{values, found.values},
              {indices, found.indices},
              {inverse, found.inverse},
              {counts, found.counts}});
  });
}

twin_result twin_histogram(const twin_array* a, int64_t bins, const double* range,
                           const twin_array* weights, const twin_place* place, twin_array** counts,
                           twin_array** edges) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    from.required(counts, "counts");
    std::optional<twin::detail::interval> ends;
    if (range != nullptr) ends = {range[0], range[1]};
    const auto made =
        twin::detail::histogram(input(from, a, "a"), bins, ends, weights_from(from, weights), how);
    give_all({{counts, made.counts}, {edges, made.edges}});
  });
}

twin_result twin_histogram_between(const twin_array* a, const twin_array* edges,
                                   const twin_array* weights, const twin_place* place,
                                   twin_array** counts) {
  return give_maths(__func__, place, counts, [&](const call& from, const op_call& how) {
    return twin::detail::histogram(input(from, a, "a"), input(from, edges, "edges"),
                                   weights_from(from, weights), how);
  });
}

twin_result twin_bincount(const twin_array* a, int64_t least_bins, const twin_array* weights,
                          const twin_place* place, twin_array** counts) {
  return give_maths(__func__, place, counts, [&](const call& from, const op_call& how) {
    return twin::detail::bincount(input(from, a, "a"), least_bins, weights_from(from, weights),
                                  how);
  });
}
