// New arrays from the elements of others.

#include <optional>
#include <twin/detail/shape_core.hpp>
#include <vector>

#include "arguments.hpp"
#include "handles.hpp"
#include "maths_call.hpp"

using namespace twin::c;
using twin::detail::op_call;

namespace {

std::vector<twin::detail::array_ref> parts_from(const call& from, int count,
                                                const twin_array* const* parts) {
  if (count < 0) from.fail<twin::shape_error>("there cannot be {} arrays to join", count);
  std::vector<twin::detail::array_ref> arrays;
  arrays.reserve(count);
  for (int i = 0; i < count; ++i) {
    arrays.push_back(input(from, from.required(parts, "parts")[i], "parts[i]"));
  }
  return arrays;
}

}  // namespace

twin_result twin_concatenate(int32_t count, const twin_array* const* parts, int32_t axis,
                             const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::concatenate(parts_from(from, count, parts), axis, how);
  });
}

twin_result twin_stack(int32_t count, const twin_array* const* parts, int32_t axis,
                       const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::stack(parts_from(from, count, parts), axis, how);
  });
}

twin_result twin_roll(const twin_array* a, int32_t count, const int64_t* shifts,
                      const int32_t* axes, const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    std::optional<std::span<const int>> along;
    if (axes != nullptr) along = axes_from(from, count, axes, "axes");
    return twin::detail::roll(input(from, a, "a"), list_from(from, count, shifts, "shifts"), along,
                              how);
  });
}

twin_result twin_pad(const twin_array* a, int32_t rank, const int64_t* before, const int64_t* after,
                     int32_t mode, const twin_operand* value, const twin_place* place,
                     twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    const twin::pad_mode ends =
        choice_from(from, mode, twin::pad_mode::symmetric, "mode", "a TWIN_PAD_ constant");
    if (value != nullptr && ends != twin::pad_mode::constant) {
      from.fail("only TWIN_PAD_CONSTANT takes a value");
    }
    const twin_operand zero = twin_bool_operand(0);
    return twin::detail::pad(input(from, a, "a"), list_from(from, rank, before, "before"),
                             list_from(from, rank, after, "after"), ends,
                             operand_from(from, value != nullptr ? value : &zero, "value"), how);
  });
}

twin_result twin_tile(const twin_array* a, int32_t rank, const int64_t* repeats,
                      const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::tile(input(from, a, "a"), list_from(from, rank, repeats, "repeats"), how);
  });
}

twin_result twin_repeat(const twin_array* a, const twin_operand* counts, int32_t axis,
                        const twin_place* place, twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::repeat(input(from, a, "a"), operand_from(from, counts, "counts"), axis,
                                how);
  });
}

twin_result twin_triu(const twin_array* a, int64_t offset, const twin_place* place,
                      twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::triu(input(from, a, "a"), offset, how);
  });
}

twin_result twin_tril(const twin_array* a, int64_t offset, const twin_place* place,
                      twin_array** result) {
  return give_maths(__func__, place, result, [&](const call& from, const op_call& how) {
    return twin::detail::tril(input(from, a, "a"), offset, how);
  });
}
