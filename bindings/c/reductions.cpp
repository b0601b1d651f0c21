// The reductions of the table, and the running ones.

#include <optional>
#include <string_view>
#include <twin/detail/reduction_core.hpp>

#include "arguments.hpp"
#include "handles.hpp"
#include "maths_call.hpp"

using namespace twin::c;
using twin::detail::op_call;
using twin::detail::reduction_row;

namespace {

const reduction_row& reduction_from(const call& from, twin_reduction number) {
  for (const reduction_row& row : twin::detail::reduction_table) {
    if (static_cast<twin_reduction>(row.which) == number) return row;
  }
  from.fail("{} is not a twin_reduction", number);
}

std::optional<twin::detail::element_type> wanted_type(const call& from, twin_type type) {
  if (type == 0) return std::nullopt;
  return type_from(from, type);
}

twin::detail::reduction_options options_from(const call& from, twin_reduction number,
                                             const twin_reduce_options* given) {
  if (given == nullptr) return {};
  if (given->correction != 0 && number != TWIN_REDUCE_VARIANCE && number != TWIN_REDUCE_STDDEV) {
    from.fail("{} takes no correction", name_in_table(reduction_from(from, number).operation));
  }
  const std::span<const int> axes = axes_from(from, given->axis_count, given->axes, "axes");
  return {given->axes != nullptr ? std::optional(axes) : std::nullopt, given->keep_dims != 0,
          wanted_type(from, given->type), given->correction};
}

}  // namespace

twin_result twin_reduction_named(const char* name, twin_reduction* reduction) {
  return guarded(__func__, [&](const call& from) {
    const std::string_view wanted = from.required(name, "name");
    from.required(reduction, "reduction");
    for (const reduction_row& row : twin::detail::reduction_table) {
      if (name_in_table(row.operation) != wanted) continue;
      *reduction = static_cast<twin_reduction>(row.which);
      return;
    }
    from.fail("no reduction is called \"{}\"", wanted);
  });
}

twin_result twin_reduction_info(twin_reduction reduction, twin_reduction_properties* info) {
  return guarded(__func__, [&](const call& from) {
    const reduction_row& row = reduction_from(from, reduction);
    *from.required(info, "info") = {name_in_table(row.operation), row.description,
                                    row.result == twin::detail::reduction_rule::position ? 1 : 0};
  });
}

twin_result twin_reduce(twin_reduction reduction, const twin_array* a,
                        const twin_reduce_options* options, const twin_place* place,
                        twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    const reduction_row& row = reduction_from(from, reduction);
    return twin::detail::reduce(row.which, input(from, a, "a"),
                                options_from(from, reduction, options),
                                {row.operation, how.at, how.where});
  });
}

twin_result twin_reduce_into(twin_array* out, twin_reduction reduction, const twin_array* a,
                             const twin_reduce_options* options, const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    const reduction_row& row = reduction_from(from, reduction);
    twin::detail::reduce_into(row.which, output(from, out, "out"), input(from, a, "a"),
                              options_from(from, reduction, options),
                              {row.operation, how.at, how.where});
  });
}

twin_result twin_accumulate(twin_reduction reduction, const twin_array* a, int32_t axis,
                            twin_type type, const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::accumulate(reduction_from(from, reduction).which, input(from, a, "a"),
                                    axis, wanted_type(from, type), how);
  });
}

twin_result twin_accumulate_into(twin_array* out, twin_reduction reduction, const twin_array* a,
                                 int32_t axis, const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    twin::detail::accumulate_into(reduction_from(from, reduction).which, output(from, out, "out"),
                                  input(from, a, "a"), axis, how);
  });
}
