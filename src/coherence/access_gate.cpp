#include "coherence/access_gate.hpp"

#include <algorithm>
#include <utility>

namespace twin::detail {

access_gate::claim::claim(access_gate& gate, const box& region, extent how_much) noexcept
    : gate_(&gate),
      region_(region),
      whole_(how_much == extent::whole_storage),
      next_(std::exchange(gate.claims_, this)) {
  if (whole_) gate.all_claimed_ = true;
}

access_gate::claim::~claim() {
  claim** link = &gate_->claims_;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  if (whole_) gate_->all_claimed_ = false;
  gate_->changed_.notify_all();
}

void access_gate::await_turn(lock& held, std::span<const reservation::part> parts) {
  const auto is_taken = [&](const reservation::part& each) {
    return is_reserved(*each.region, each.writes);
  };
  while (all_claimed_ || std::ranges::any_of(parts, is_taken)) await_change(held);
}

bool access_gate::is_reserved(const box& region, bool writes) noexcept {
  for (const reservation* each = reservations(); each != nullptr; each = each->next_) {
    if (each->thread_ == this_thread_key()) continue;
    for (const reservation::part& part : each->parts_) {
      if ((writes || part.writes) && part.region->overlaps(region)) return true;
    }
  }
  return false;
}

bool access_gate::is_claimed(const box& region) const noexcept {
  for (const claim* each = claims_; each != nullptr; each = each->next_) {
    if (each->whole_ || each->region_.overlaps(region)) return true;
  }
  return false;
}

[[gnu::noinline]] bool access_gate::is_in_the_way(const scope_entry& request) noexcept {
  return is_claimed(request.region) || (is_reserved(request.region, request.writes()) &&
                                        scopes_.conflict_with(request) == nullptr);
}

void access_gate::await_whole_claim(lock& held) {
  while (all_claimed_) await_change(held);
}

void access_gate::await_quiet(lock& held) {
  while (!is_quiet()) await_change(held);
}

void access_gate::await_idle(lock& held) {
  const auto is_reserved_by_another = [&] {
    const reservation* each = reservations();
    while (each != nullptr && each->thread_ == this_thread_key()) each = each->next_;
    return each != nullptr;
  };
  while (!is_quiet() || (scopes_.empty() && is_reserved_by_another())) await_change(held);
}

}  // namespace twin::detail
