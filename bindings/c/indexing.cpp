// Indexing by arrays and by masks.

#include <optional>
#include <twin/detail/indexing_core.hpp>
#include <vector>

#include "arguments.hpp"
#include "handles.hpp"
#include "maths_call.hpp"

using namespace twin::c;
using twin::detail::op_call;

namespace {

twin::index_mode mode_from(const call& from, int mode) {
  return choice_from(from, mode, twin::index_mode::clip, "mode",
                     "TWIN_INDEX_CHECK, TWIN_INDEX_WRAP or TWIN_INDEX_CLIP");
}

class checked_indices {
 public:
  checked_indices(const call& from, const twin_indices* given)
      : mode_(mode_from(from, from.required(given, "indices")->mode)) {
    if (given->count < 1 || given->count > TWIN_MAX_RANK) {
      from.fail<twin::shape_error>("there must be 1 to {} arrays of indices, but there are {}",
                                   twin::max_rank, given->count);
    }
    if (given->axis != TWIN_FLAT) axis_ = given->axis;
    for (const twin_array* each : std::span(given->arrays).first(given->count)) {
      arrays_.push_back(input(from, each, "indices->arrays"));
    }
  }

  [[nodiscard]] twin::detail::index_lists lists() const { return {arrays_, axis_, mode_}; }

 private:
  std::vector<twin::detail::array_ref> arrays_;
  std::optional<int> axis_;
  twin::index_mode mode_;
};

}  // namespace

twin_result twin_take(const twin_array* a, const twin_indices* indices, const twin_place* place,
                      twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::take(input(from, a, "a"), checked_indices(from, indices).lists(), how);
  });
}

twin_result twin_put(twin_array* a, const twin_indices* indices, const twin_operand* values,
                     const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    twin::detail::put(output(from, a, "a"), checked_indices(from, indices).lists(),
                      operand_from(from, values, "values"), how);
  });
}

twin_result twin_add_at(twin_array* a, const twin_indices* indices, const twin_operand* values,
                        const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    twin::detail::add_at(output(from, a, "a"), checked_indices(from, indices).lists(),
                         operand_from(from, values, "values"), how);
  });
}

twin_result twin_take_along_axis(const twin_array* a, const twin_array* indices, int32_t axis,
                                 int32_t mode, const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::take_along_axis(input(from, a, "a"), input(from, indices, "indices"), axis,
                                         mode_from(from, mode), how);
  });
}

twin_result twin_masked_select(const twin_array* a, const twin_array* mask, const twin_place* place,
                               twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::masked_select(input(from, a, "a"), input(from, mask, "mask"), how);
  });
}

twin_result twin_masked_assign(twin_array* a, const twin_array* mask, const twin_operand* values,
                               const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    twin::detail::masked_assign(output(from, a, "a"), input(from, mask, "mask"),
                                operand_from(from, values, "values"), how);
  });
}

twin_result twin_nonzero(const twin_array* a, const twin_place* place, twin_array** indices) {
  return give_maths(__func__, place, indices, [&](const call& from, const op_call& how) {
    return twin::detail::nonzero(input(from, a, "a"), how);
  });
}
