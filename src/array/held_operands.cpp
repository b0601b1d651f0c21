#include "array/held_operands.hpp"

#include <algorithm>

namespace twin::detail {

std::vector<operand_box> boxes_of(std::span<const operand> operands) {
  std::vector<operand_box> boxes;
  for (const operand& each : operands) {
    if (each.array->elements.size() == 0) continue;
    const storage_view& view = view_of(*each.array);
    operand_box next{view.owner, view.cover, view.type.size,
                     each.mode != access_mode::overwrite || !view.fills_cover,
                     each.mode != access_mode::read};
    const auto overlaps = [&](const operand_box& other) {
      return other.owner == next.owner && other.region.overlaps(next.region);
    };
    for (auto other = boxes.begin();
         (other = std::ranges::find_if(boxes, overlaps)) != boxes.end();) {
      next.region.cover(other->region);
      next.is_read = next.is_read || other->is_read;
      next.is_written = next.is_written || other->is_written;
      boxes.erase(other);
    }
    boxes.push_back(next);
  }
  return boxes;
}

void held_operands::hold(std::span<const operand> operands, const place& at) {
  const std::vector<operand_box> boxes = boxes_of(operands);
  held_.reserve(held_.size() + boxes.size());
  for (const operand_box& each : boxes) {
    held_.emplace_back(each, &each.owner->scopes().hold(each.region, !each.is_read, at));
  }
}

}  // namespace twin::detail
