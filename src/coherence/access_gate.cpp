#include "coherence/access_gate.hpp"

#include <algorithm>
#include <utility>

#include "base/process.hpp"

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

access_gate::reservation::reservation(access_gate& gate, std::span<const part> parts)
    : gate_(&gate), parts_(parts) {
  lock held = gate.enter();
  const auto is_taken = [&](const part& each) {
    return gate.is_reserved(*each.region, each.writes);
  };
  while (gate.all_claimed_ || std::ranges::any_of(parts, is_taken)) gate.await_change(held);
  next_ = std::exchange(gate.reservations_, this);
}

access_gate::reservation::~reservation() {
  const lock held = gate_->enter();
  reservation** link = &gate_->reservations_;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  gate_->changed_.notify_all();
}

const access_gate::reservation* access_gate::reservations() noexcept {
  // A forked child lacks the threads that made them.
  const int now = process_generation();
  if (std::exchange(generation_, now) != now) reservations_ = nullptr;
  return reservations_;
}

bool access_gate::is_reserved(const box& region, bool writes) noexcept {
  for (const reservation* each = reservations(); each != nullptr; each = each->next_) {
    if (each->thread_ == pthread_self()) continue;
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
    while (each != nullptr && each->thread_ == pthread_self()) each = each->next_;
    return each != nullptr;
  };
  while (!is_quiet() || (scopes_.empty() && is_reserved_by_another())) await_change(held);
}

}  // namespace twin::detail
