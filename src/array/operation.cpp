#include "array/operation.hpp"

#include <algorithm>
#include <cassert>
#include <optional>
#include <vector>

#include "array/reservation.hpp"
#include "coherence/storage.hpp"

namespace twin::detail {

namespace {

/// Allocates for operands, and keeps one from being evicted to make room for the next.
class held_operands {
 public:
  held_operands(std::span<const operand> operands, const place& at) noexcept
      : operands_(operands), device_(memory_owner(at)) {}

  void hold_all(const place& at) {
    for (; held_ < operands_.size(); ++held_) {
      if (!needs_memory(held_)) continue;
      const auto& [array, mode, named_at] = operands_[held_];
      view_of(*array).owner->hold(at, mode == access_mode::overwrite ? array->elements.size() : 0);
    }
  }

  ~held_operands() {
    for (std::size_t i = 0; i < held_; ++i) {
      if (needs_memory(i)) view_of(*operands_[i].array).owner->let_go(device_);
    }
  }

  held_operands(const held_operands&) = delete;
  held_operands& operator=(const held_operands&) = delete;

 private:
  [[nodiscard]] bool needs_memory(std::size_t i) const noexcept {
    return operands_[i].array->elements.size() > 0;
  }

  std::span<const operand> operands_;
  const device_state* device_;
  std::size_t held_ = 0;
};

}  // namespace

void run_operation(const char* name, std::span<const operand> operands, const place& at,
                   source_line where, const std::function<void(std::span<const access>)>& enqueue,
                   pass_kind kind) {
  assert(operand_reservation::is_held());
  std::vector<std::optional<access>> opening(operands.size());
  std::vector<access> scopes;
  scopes.reserve(operands.size());
  try {
    {
      held_operands held(operands, at);
      if (operands.size() > 1 && memory_owner(at) != nullptr) held.hold_all(at);
      for (const bool outputs : {false, true}) {
        for (std::size_t i = 0; i < operands.size(); ++i) {
          // An output that does not fill its box is read too, so it opens with the inputs.
          const auto& [array, mode, named_at] = operands[i];
          if (outputs == (mode == access_mode::overwrite && view_of(*array).fills_cover)) {
            opening[i].emplace(array, mode, at, named_at != nullptr ? *named_at : where, name);
          }
        }
      }
    }
    for (std::optional<access>& scope : opening) scopes.push_back(std::move(scope.value()));
    enqueue(scopes);
  } catch (...) {
    for (auto it = opening.rbegin(); it != opening.rend(); ++it) {
      if (*it) (*it)->abandon();
    }
    for (auto it = scopes.rbegin(); it != scopes.rend(); ++it) it->abandon();
    throw;
  }
  if (kind == pass_kind::maths) record_launch(where);
}

bool may_alias(const array_ref& a, const array_ref& b) noexcept {
  return view_of(*a).owner == view_of(*b).owner && view_of(*a).cover.overlaps(view_of(*b).cover);
}

bool same_view(const array_ref& a, const array_ref& b) noexcept {
  const geometry& x = a->elements;
  const geometry& y = b->elements;
  if (view_of(*a).owner != view_of(*b).owner || x.offset != y.offset ||
      !std::ranges::equal(x.dimensions(), y.dimensions())) {
    return false;
  }
  for (int d = 0; d < x.rank; ++d) {
    if (x.extents[d] > 1 && x.strides[d] != y.strides[d]) return false;
  }
  return true;
}

std::string name_of(const array_ref& array) { return view_of(*array).owner->stats().name(); }

}  // namespace twin::detail
