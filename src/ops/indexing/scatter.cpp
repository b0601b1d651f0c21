// put, add_at and combine_at.

#include <map>

#include "array/reservation.hpp"
#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"
#include "ops/common/broadcasting.hpp"
#include "ops/engine/cpu/table_loops.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/indexing/locality.hpp"
#include "ops/indexing/selection.hpp"

namespace twin::detail {

namespace {

/// The function that combines a value with its element. With none, the value replaces it.
using scatter_kind = std::optional<map_function>;

void combine_element(map_function by, element_type type, constant_bytes& total,
                     const std::byte* more) {
  with_type(number_of(type), [&]<class T>(T term) {
    T before;
    std::memcpy(&before, total.bytes, sizeof before);
    std::memcpy(&term, more, sizeof term);
    const T after = combined_by(by, before, term);
    std::memcpy(total.bytes, &after, sizeof after);
  });
}

/// As element writes, which leave every copy of the array current.
void scatter_by_elements(const op_call& call, scatter_kind combines, const selection& picked,
                         const argument& values) {
  const array_ref& a = picked.array();
  const std::size_t size = unsigned_size(a->type.size);
  const place here = host;
  const array_ref spread = new_array(call, a->type, picked.shape());
  assign(spread, values, {call.operation, here, call.where});
  const std::vector<indices> points = picked.points(call);
  std::vector<std::byte> given(points.size() * size);
  read_values(spread, given.data(), call.where);

  std::map<indices, constant_bytes> results;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [entry, is_new] = results.try_emplace(points[i]);
    if (!combines) {
      std::memcpy(entry->second.bytes, &given[i * size], size);
      continue;
    }
    if (is_new) get_element(*a, points[i].data(), entry->second.bytes, call.where);
    combine_element(*combines, a->type, entry->second, &given[i * size]);
  }
  // Once one element has changed, a full heap must not stop the rest.
  for (auto next = results.begin(); next != results.end(); ++next) {
    for (int attempt = 0;; ++attempt) {
      try {
        set_element(*a, next->first.data(), next->second.bytes, call.where);
        break;
      } catch (const std::bad_alloc&) {
        if (next == results.begin()) throw;
        relieve_heap(attempt);
      }
    }
  }
}

void scatter(const op_call& call, scatter_kind combines, const array_ref& a,
             const index_lists& indices, const argument& values) {
  const operand_reservation reserved(
      reading_all(indices.lists, {writing(a), reading(values.array)}));
  selection picked(call, a, indices);
  require_assignable(call, values, a, picked.shape());
  const bool needs_distinct = !combines && picked.could_conflict(values);
  const bool may_conflict = !picked.inspect(call, needs_distinct) && needs_distinct;
  if (picked.size() == 0) return;

  const std::optional<place> home = are_few(picked.size(), a) ? place_holding(call, a) : call.at;
  if (suit_element_access(picked.size(), a)) {
    const bool needs_no_wait = picked.is_known_on_host() &&
                               (values.array == nullptr || is_on_host(*values.array)) &&
                               (!combines || is_on_host(a));
    if (needs_no_wait || !home) {
      scatter_by_elements(call, combines, picked, values);
      return;
    }
  }

  const op_call there{call.operation, home ? *home : call.at, call.where};
  if (may_conflict) picked.drop_repeats(there, values);
  expression work(picked.shape());
  const auto [value, enabled] = picked.values_in(work, values);
  const expression::table table = work.open(picked.array(), access_mode::read_write);
  const term offset = picked.offset_in(work, table);
  if (combines) {
    work.combine(*combines, table, offset, value, enabled);
  } else {
    work.scatter(table, offset, value, enabled);
  }
  evaluate(there, work);
}

}  // namespace

void put(const array_ref& a, const index_lists& indices, const argument& values,
         const op_call& how) {
  scatter(how, std::nullopt, a, indices, values);
}

void add_at(const array_ref& a, const index_lists& indices, const argument& values,
            const op_call& how) {
  scatter(how, map_function::add, a, indices, values);
}

void combine_at(map_function by, const array_ref& a, const index_lists& indices,
                const argument& values, const op_call& how) {
  if (by != map_function::add) require_ordered(how, a);
  scatter(how, by, a, indices, values);
}

}  // namespace twin::detail
