#include "array/operation.hpp"

#include <algorithm>
#include <cassert>

#include "array/held_operands.hpp"
#include "array/reservation.hpp"
#include "base/finally.hpp"
#include "base/short_list.hpp"
#include "base/text.hpp"
#include "coherence/storage.hpp"
#include "device/recording.hpp"

namespace twin::detail {

namespace {

/// Whether the budget has room for every operand, even if none is there yet.
bool surely_fit(std::span<const operand> operands, const device_state& device) noexcept {
  index room = device.budget - device.bytes_in_use;
  return std::ranges::all_of(operands, [&](const operand& each) {
    return (room -= view_of(*each.array).owner->bytes()) >= 0;
  });
}

/// Whether an output overlaps another operand's box in part, so that they must get one memory.
bool must_share(std::span<const operand> operands) noexcept {
  return std::ranges::any_of(operands, [&](const operand& out) {
    return out.mode != access_mode::read &&
           std::ranges::any_of(operands, [&](const operand& other) {
             return &out != &other && may_alias(out.array, other.array) &&
                    view_of(*out.array).cover != view_of(*other.array).cover;
           });
  });
}

[[noreturn]] void refuse_gaps(const array_ref& array, source_line where) {
  fail<shape_error>(
      "twin::call at {}: a pointer needs elements that are dense in the array's layout, but those "
      "given of {} are not; make the parameter a twin::view, or pass a clone",
      line_text(where), name_of(array));
}

/// With no name, the scopes are the user's own.
template <class Enqueue>
void run_in(const char* name, std::span<const operand> operands, const place& at, source_line where,
            const Enqueue& enqueue) {
  short_list<access, most_operands> scopes(operands.size());
  try {
    {
      held_operands held;
      const device_state* const device = memory_owner(at);
      if (operands.size() > 1 && device != nullptr &&
          (!surely_fit(operands, *device) || must_share(operands)) &&
          recording::current() == nullptr) {
        held.hold(operands, at);
      }
      for (const bool outputs : {false, true}) {
        for (const operand& each : operands) {
          if (is_input(each) == outputs) continue;
          const source_line line = each.named_at ? *each.named_at : where;
          if (name != nullptr) {
            scopes.emplace_back(each.array, each.mode, at, line, name);
          } else {
            scopes.emplace_back(access::abandonable(), each.array, each.mode, at, line);
          }
          access* const own = scopes.begin() + (&each - operands.data());
          if (outputs && own != scopes.end() - 1) std::rotate(own, scopes.end() - 1, scopes.end());
        }
      }
    }
    enqueue(scopes);
  } catch (...) {
    for (access* each = scopes.end(); each != scopes.begin();) (--each)->abandon();
    throw;
  }
}

}  // namespace

void run_operation(const char* name, std::span<const operand> operands, const place& at,
                   source_line where, const enqueue_kernel& enqueue, pass_kind kind) {
  assert(operand_reservation::is_held());
  run_in(name, operands, at, where, enqueue);
  if (kind == pass_kind::maths) record_launch(where);
}

void run_in_users_scopes(std::span<const operand> operands, const place& at, source_line where,
                         const enqueue_kernel& enqueue) {
  run_in(nullptr, operands, at, where, [&](auto& scopes) {
    for (access& each : scopes) each.commit();
    // Checked mode would take back what a scope that is abandoned has written.
    const finally done([&] { std::ranges::for_each(scopes, &access::close); });
    enqueue(scopes);
  });
}

void require_admission(std::span<const operand> operands, const place& at, source_line where,
                       const char* name) {
  for (const operand& each : operands) {
    const storage_view& view = view_of(*each.array);
    view.owner->scopes().require_admission(view, each.mode, at, where, name);
  }
}

void run_in_scopes(std::span<const kernel_operand> operands, const place& at, source_line where,
                   const enqueue_kernel& enqueue) {
  const auto enqueue_if_dense = [&](std::span<const access> scopes) {
    for (std::size_t i = 0; i < scopes.size(); ++i) {
      // Wrapped memory can have gaps of its own.
      const array_ref& array = *operands[i].array;
      if (operands[i].as_pointer && !is_dense(scopes[i].elements(), array->layout)) {
        refuse_gaps(array, where);
      }
    }
    enqueue(scopes);
  };
  short_list<operand, most_operands> list(operands.size());
  short_list<operand_reservation::use, most_operands> uses(operands.size());
  for (const auto& [array, mode, as_pointer] : operands) {
    if (as_pointer && !is_dense((*array)->elements, (*array)->layout)) refuse_gaps(*array, where);
    list.emplace_back(uncounted(*array), mode);
    uses.emplace_back(array->get(), mode != access_mode::read);
  }
  // Abandoning a scope would otherwise undo what another thread had written at the same place.
  const operand_reservation reserved(uses);
  run_in(nullptr, list, at, where, enqueue_if_dense);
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
