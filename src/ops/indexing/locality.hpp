#pragma once

// Where an operation on a few elements of a large array runs, so that only they move.

#include <optional>

#include "coherence/storage.hpp"
#include "ops/common/op_call.hpp"

namespace twin::detail {

inline bool are_few(index touched, const array_ref& array) noexcept {
  return touched <= std::min<index>(array->elements.size() / 16, 65536);
}

/// Whether the host can read or write them one by one, at up to a transfer's latency each.
inline bool suit_element_access(index touched, const array_ref& array) {
  return touched <= 4096 && are_few(touched, array) &&
         !view_of(*array).owner->is_open(view_of(*array));
}

/// A place that has all of the array: the call's if it can be. There is none if it is spread out.
inline std::optional<place> place_holding(const op_call& call, const array_ref& array) {
  const storage::whereabouts found =
      view_of(*array).owner->find(view_of(*array), memory_owner(call.at));
  if (!found.home || (found.all_on_host && memory_owner(call.at) == nullptr)) return call.at;
  if (!found.all_at_home) return std::nullopt;
  return memory_owner(*found.home) == memory_owner(call.at) ? call.at : *found.home;
}

}  // namespace twin::detail
