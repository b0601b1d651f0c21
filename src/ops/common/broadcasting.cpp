#include "ops/common/broadcasting.hpp"

#include <algorithm>

#include "array/operation.hpp"
#include "base/text.hpp"
#include "ops/common/op_call.hpp"

namespace twin::detail {

void common_shape::include(const array_ref& array, int ignored) {
  const int rank = std::max(array->elements.rank - ignored, 0);
  for (int d = 0; d < rank; ++d) {
    const index extent = array->elements.extents[d];
    const int at = max_rank - rank + d;
    if (extent == 1 || extent == extents_[at]) continue;
    if (extents_[at] != 1) {
      fail<shape_error>("{}: shapes differ: {} is {}, {} is {}, and they do not broadcast",
                        operation_, name_of(*sources_[at]),
                        shape_text((*sources_[at])->elements.dimensions()), name_of(array),
                        shape_text(array->elements.dimensions()));
    }
    extents_[at] = extent;
    sources_[at] = &array;
  }
  if (rank > rank_) order_ = array->layout;
  rank_ = std::max(rank_, rank);
}

bool broadcasts_to(std::span<const index> given, std::span<const index> wanted) noexcept {
  return given.size() <= wanted.size() &&
         std::ranges::equal(given, wanted.last(given.size()),
                            [](index have, index want) { return have == want || have == 1; });
}

void require_assignable(const op_call& call, const argument& values, const array_ref& target,
                        std::span<const index> extents) {
  const element_type type = values.type().type;
  if (!can_cast(type, target->type)) {
    fail<shape_error>("{}: {} {}, which cannot become {}", call.operation,
                      values.array != nullptr ? name_of(*values.array) + " holds" : "the value is",
                      name_of(type), name_of(target->type));
  }
  if (values.array != nullptr && !broadcasts_to((*values.array)->elements.dimensions(), extents)) {
    fail<shape_error>("{}: {}, but the elements of {} that it is for are {}", call.operation,
                      described(*values.array), name_of(target), shape_text(extents));
  }
}

}  // namespace twin::detail
