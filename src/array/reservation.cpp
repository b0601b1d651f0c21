#include "array/reservation.hpp"

#include <algorithm>
#include <functional>

namespace twin::detail {

namespace {

constinit thread_local const operand_reservation* outermost = nullptr;

}  // namespace

operand_reservation::operand_reservation(std::span<const use> uses)
    : parts_(uses.size()), held_(uses.size()) {
  if (outermost != nullptr) return;
  for (;;) {
    take(uses);
    deferrals::obstacle found;
    for (const use& each : uses) {
      if (each.array == nullptr) continue;
      const storage_view& view = view_of(*each.array);
      if (!view.owner->may_be_deferred_before(each.writes, each.expected)) continue;
      found = view.owner->deferred_before(view, each.writes, each.expected);
      if (found) break;
    }
    if (!found) break;
    // That work reserves other storages, so it would break their order to hold these meanwhile.
    held_.clear();
    parts_.clear();
    found.clear(unfused::needed_whole);
  }
  outermost = this;
}

void operand_reservation::take(std::span<const use> uses) {
  struct owned_part {
    storage* owner;
    access_gate::reservation::part part;
  };
  short_list<owned_part, usual_uses> ordered(uses.size());
  for (const auto& [array, writes, expected] : uses) {
    if (array == nullptr) continue;
    ordered.emplace_back(owned_part{view_of(*array).owner, {&view_of(*array).cover, writes}});
  }
  // Storages are taken in the order of their addresses, so two operations cannot deadlock.
  std::ranges::sort(ordered, std::less(), &owned_part::owner);
  for (const owned_part* next = ordered.begin(); next != ordered.end();) {
    storage* const owner = next->owner;
    auto* const first = parts_.end();
    for (; next != ordered.end() && next->owner == owner; ++next) parts_.emplace_back(next->part);
    owner->reserve({first, parts_.end()}, held_);
  }
}

operand_reservation::~operand_reservation() {
  if (outermost == this) outermost = nullptr;
}

bool operand_reservation::is_held() noexcept { return outermost != nullptr; }

}  // namespace twin::detail
