// searchsorted and unique.

#include "ops/sorting/searching.hpp"

#include <twin/detail/indexing_core.hpp>
#include <twin/detail/reduction_core.hpp>
#include <twin/detail/sorting_core.hpp>

#include "array/reservation.hpp"
#include "base/text.hpp"
#include "ops/common/op_call.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/engine/terms.hpp"

namespace twin::detail {

namespace {

/// Whether each element of a sorted vector differs from the one before.
array_ref starts_of_runs(const op_call& call, const array_ref& sorted) {
  array_ref starts = new_array(call, type_of<bool>, sorted->elements.dimensions());
  expression work(sorted->elements.dimensions());
  const term i = work.coordinate(0);
  const expression::table all = work.open(sorted);
  const term before = work.gather(all, (i - 1) * work.stride(all, 0), i > 0);
  work.store(starts, (i == 0) | (work.load(sorted) != before));
  evaluate(call, work);
  return starts;
}

/// `firsts` are where the runs of `total` elements begin.
array_ref lengths_of_runs(const op_call& call, const array_ref& firsts, index total) {
  array_ref lengths = new_array(call, type_of<index>, firsts->elements.dimensions());
  expression work(firsts->elements.dimensions());
  const term next = work.coordinate(0) + 1;
  const term has_next = next < work.size();
  const term end = either(has_next, work.gather(work.open(firsts), next, has_next), total);
  work.store(lengths, end - work.load(firsts));
  evaluate(call, work);
  return lengths;
}

}  // namespace

searched_table::searched_table(const op_call& call, const array_ref& sorted, element_type values)
    : type(promoted(sorted->type, values)), array(sorted) {
  if (is_short_float(type)) type = type_of<float>;
  if (type != sorted->type) array = cast(sorted, type, call.at, call.where);
}

array_ref searchsorted(const array_ref& sorted, const argument& values, search_side side,
                       const op_call& how) {
  const operand_reservation reserved{reading(sorted), reading(values.array)};
  require_ordered(how, sorted);
  require_rank(how, sorted, 1, 1);
  const element_type type = values.type().type;
  if (values.array != nullptr) require_ordered(how, *values.array);
  if (level_of(type) == 3)
    fail<shape_error>("{} is not defined for {}", how.operation, name_of(type));

  array_ref out = values.array == nullptr
                      ? new_array(how, type_of<index>, {})
                      : new_array(how, type_of<index>, (*values.array)->elements.dimensions(),
                                  (*values.array)->layout);
  if (sorted->elements.size() == 0) return out;
  const searched_table table(how, sorted, type);
  expression work(out->elements.dimensions());
  const term value = work.load(values, table.type);
  work.store(
      out, work.search(work.open(table.array), value,
                       side == search_side::left ? map_function::less : map_function::less_equal));
  evaluate(how, work);
  return out;
}

unique_arrays unique(const array_ref& a, bool with_all, const op_call& how) {
  const operand_reservation reserved{reading(a)};
  require_ordered(how, a);
  const array_ref flat = flattened(how, a);
  if (!with_all) {
    const array_ref sorted = sort(flat, 0, ascending, how);
    return {masked_select(sorted, starts_of_runs(how, sorted), how)};
  }

  const array_ref order = argsort(flat, 0, ascending, how);
  const array_ref sorted = take(flat, {{&order, 1}, 0, index_mode::clip}, how);
  const array_ref starts = starts_of_runs(how, sorted);
  const array_ref firsts = slice_along(nonzero(starts, how), 0, 0);
  const index_lists at_firsts{{&firsts, 1}, 0, index_mode::clip};

  const array_ref inverse = new_array(how, type_of<index>, a->elements.dimensions());
  expression work(flat->elements.dimensions());
  const term run = work.load(accumulate(reduction::sum, starts, 0, std::nullopt, how)) - 1;
  work.scatter(work.open(inverse, access_mode::overwrite), work.load(order), run);
  evaluate(how, work);
  return {take(sorted, at_firsts, how), take(order, at_firsts, how), inverse,
          lengths_of_runs(how, firsts, flat->elements.size())};
}

}  // namespace twin::detail
