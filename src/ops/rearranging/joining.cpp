// concatenate and stack.

#include <twin/detail/shape_core.hpp>
#include <vector>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "array/views.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "ops/common/op_call.hpp"

namespace twin::detail {

namespace {

/// Checks that the parts have one shape, but for the extent of the `free` axis, and gives their
/// type.
element_type joined_type(const op_call& call, std::span<const array_ref> parts, int free) {
  const array_ref& first = parts.front();
  element_type type = first->type;
  for (const array_ref& part : parts) {
    bool fits = part->elements.rank == first->elements.rank;
    for (int d = 0; d < first->elements.rank && fits; ++d) {
      fits = d == free || part->elements.extents[d] == first->elements.extents[d];
    }
    if (!fits) {
      fail<shape_error>("{}: shapes differ: {}, {}", call.operation, described(first),
                        described(part));
    }
    if (part->type == type) continue;
    if (!is_numeric(type) || !is_numeric(part->type)) {
      fail<shape_error>("{}: element types differ: {} holds {}, {} holds {}", call.operation,
                        name_of(first), name_of(first->type), name_of(part), name_of(part->type));
    }
    type = promoted(type, part->type);
  }
  return type;
}

void require_parts(const op_call& call, std::span<const array_ref> parts) {
  if (parts.empty()) fail<shape_error>("{}: there is no array to join", call.operation);
}

}  // namespace

array_ref concatenate(std::span<const array_ref> parts, int axis, const op_call& how) {
  const operand_reservation reserved(reading_all(parts, {}));
  require_parts(how, parts);
  geometry shape = parts.front()->elements;
  axis = checked_axis(how.operation, axis, shape.rank);
  const element_type type = joined_type(how, parts, axis);
  index& total = shape.extents[axis] = 0;
  for (const array_ref& part : parts) {
    total = checked_product(total + part->elements.extents[axis], 1, how.operation);
  }

  array_ref out = new_array(how, type, shape.dimensions(), parts.front()->layout);
  index next = 0;
  for (const array_ref& part : parts) {
    const index first = std::exchange(next, next + part->elements.extents[axis]);
    assign(slice_along(out, axis, range(first, next)), argument::of_array(part), how);
  }
  return out;
}

array_ref stack(std::span<const array_ref> parts, int axis, const op_call& how) {
  const operand_reservation reserved(reading_all(parts, {}));
  require_parts(how, parts);
  const auto each = parts.front()->elements.dimensions();
  axis = checked_axis(how.operation, axis, static_cast<int>(each.size()) + 1);
  const element_type type = joined_type(how, parts, -1);
  std::vector<index> extents(each.begin(), each.end());
  extents.insert(extents.begin() + axis, std::ssize(parts));

  array_ref out = new_array(how, type, extents, parts.front()->layout);
  for (index i = 0; i < std::ssize(parts); ++i) {
    assign(slice_along(out, axis, i), argument::of_array(parts[unsigned_size(i)]), how);
  }
  return out;
}

}  // namespace twin::detail
