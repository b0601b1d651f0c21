// The untyped members of twin::array that need no copy.

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <twin/detail/array_core.hpp>
#include <twin/detail/value_list.hpp>

#include "array/reservation.hpp"
#include "array/view_lifetime.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "coherence/storage.hpp"
#include "device/recording.hpp"

namespace twin::detail {

namespace {

storage& owner_of(const array_ref& array) noexcept { return *view_of(*array).owner; }

/// The storage, for a question that must see deferred work as done. An operation that asks has
/// started what it needs, and may start no more: that work could not reserve its own operands.
storage& settled(const array_ref& array) {
  if (!operand_reservation::is_held()) owner_of(array).settle_deferred();
  return owner_of(array);
}

/// A replay repeats work alone, so this would happen once, at the capture.
void forbid_in_graph() {
  recording::forbid("a change to where an array's memory is, or to its size");
}

storage& whole_storage(const array_ref& array, const char* operation, source_line where) {
  forbid_in_graph();
  if (array.get() != &owner_of(array).whole()) {
    fail<access_error>("{} at {}: memory stands for a whole array, but this is a view of {}",
                       operation, line_text(where), owner_of(array).stats().name());
  }
  return owner_of(array);
}

/// The layout that the caller's strides are nearest to. Throws shape_error unless each stride
/// clears all the smaller ones, which is what shows that no two elements share an address.
layout layout_of_strides(std::span<const index> extents, const index* strides) {
  std::vector<std::size_t> order;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    if (extents[d] == 0) return layout::row_major;
    checked_product(strides[d], 1, "twin::wrap");
    if (extents[d] > 1) order.push_back(d);
  }
  std::ranges::sort(order, {}, [&](std::size_t d) { return std::abs(strides[d]); });
  index spanned = 1;
  for (const std::size_t d : order) {
    if (std::abs(strides[d]) < spanned) {
      fail<shape_error>(
          "twin::wrap: with shape {}, the stride {} of dimension {} lets elements overlap",
          shape_text(extents), strides[d], d);
    }
    spanned += checked_product(std::abs(strides[d]), extents[d] - 1, "twin::wrap");
  }
  // With a single long dimension, only the strides of the others can tell, unless they are zero.
  const bool by_columns = order.size() > 1
                              ? std::ranges::is_sorted(order)
                              : extents.size() > 1 && strides[0] != 0 &&
                                    std::abs(strides[0]) < std::abs(strides[extents.size() - 1]);
  return by_columns ? layout::column_major : layout::row_major;
}

}  // namespace

void throw_moved_from() { fail<access_error>("twin: this array handle was moved from"); }

void throw_ragged(int dimension, index expected, index found) {
  fail<shape_error>("twin::array::from: the lists of dimension {} differ in length: {} and {}",
                    dimension, expected, found);
}

array_ref make_array(element_type type, std::span<const index> extents, layout order,
                     source_line where) {
  array_ref made = adopt_storage(std::make_unique<storage>(type, extents, order, where));
  if (recording* const graph = recording::current()) graph->note_new(made);
  return made;
}

array_ref wrap(element_type type, std::span<const index> extents, layout order,
               foreign_memory memory, const place& at, source_line where) {
  // The graph would go on using it after the step had dropped its handle.
  if (!memory.owner) recording::forbid("a new array on the caller's memory");
  if (memory.strides != nullptr) order = layout_of_strides(extents, memory.strides);
  array_ref array = make_array(type, extents, order, where);
  owner_of(array).attach(std::move(memory), at, contents::current, where);
  return array;
}

void attach(const array_ref& array, void* data, const place& at, contents holds,
            source_line where) {
  whole_storage(array, "twin::attach", where).attach({data}, at, holds, where);
}

void adopt(const array_ref& array, void* data, const place& at, std::function<void()> release,
           source_line where) {
  const std::shared_ptr<void> owner(data, adoption());
  whole_storage(array, "twin::adopt", where)
      .attach({.data = data, .owner = owner}, at, contents::current, where);
  std::get_deleter<adoption>(owner)->release = std::move(release);
}

void substitute(const array_ref& array, void* data, const place& at, source_line where) {
  whole_storage(array, "twin::substitute", where).substitute(data, at, where);
}

void revert(const array_ref& array, source_line where) {
  whole_storage(array, "twin::revert", where).revert(where);
}

void detach(const array_ref& array, const place& at, source_line where) {
  forbid_in_graph();
  owner_of(array).detach(at, where);
}

array_ref slice(const array_ref& array, std::span<const selector> selectors) {
  return make_view(array, [&](const geometry& whole) { return sliced(whole, selectors); });
}

array_ref transposed(const array_ref& array) {
  return make_view(array, [](const geometry& whole) { return transposed(whole); });
}

array_ref reshape(const array_ref& array, std::span<const index> extents) {
  if (owner_of(array).has_strided_memory()) {
    fail<shape_error>("twin::reshape: {} wraps memory that has gaps; clone it first",
                      owner_of(array).stats().name());
  }
  return make_view(array, [&](const geometry& whole) { return reshaped(whole, extents); });
}

void resize(const array_ref& array, index extent, source_line where) {
  forbid_in_graph();
  owner_of(array).resize(view_of(*array), extent, false, where);
}

void reserve(const array_ref& array, index extent, source_line where) {
  forbid_in_graph();
  owner_of(array).resize(view_of(*array), extent, true, where);
}

void set_element(const array_state& array, const index* at, const void* value, source_line where) {
  view_of(array).owner->elements().set(view_of(array), at, value, where);
}

void exchange_element(const array_state& array, const index* at, const void* value, void* old,
                      source_line where) {
  view_of(array).owner->elements().exchange(view_of(array), at, value, old, where);
}

std::uint64_t stamp_element(const array_state& array, const index* at) {
  return view_of(array).owner->elements().stamp(view_of(array), at);
}

bool has_gaps(const array_ref& array) noexcept { return !view_of(*array).fills_cover; }

place home_of(const array_ref& array) {
  return settled(array).find(view_of(*array)).home.value_or(current_place());
}

status status_of(const array_ref& array, const place& at) {
  return settled(array).status_at(view_of(*array), at);
}

array_info info_of(const array_ref& array) { return settled(array).info(view_of(*array)); }
transfer_stats stats_of(const array_ref& array) { return settled(array).stats().stats(); }
std::string label_of(const array_ref& array) { return owner_of(array).stats().label(); }

void set_label(const array_ref& array, std::string label) {
  owner_of(array).stats().set_label(std::move(label));
}

void prefetch(const array_ref& array, const place& at, source_line where) {
  forbid_in_graph();
  settled(array).scopes().prefetch(view_of(*array), at, wanted::stale, where);
}

void force_copy_to(const array_ref& array, const place& at, source_line where) {
  forbid_in_graph();
  settled(array).scopes().prefetch(view_of(*array), at, wanted::all, where);
}

bool pin(const array_ref& array, const place& at) { return owner_of(array).pin(at); }

void release(const array_ref& array, const place& at, source_line where) {
  forbid_in_graph();
  settled(array).release(at, where);
}

std::shared_ptr<void> keep_address(const array_ref& array, const place& at) {
  owner_of(array).hold(at);
  std::shared_ptr<void> kept{
      nullptr, [array, device = memory_owner(at)](void*) { owner_of(array).let_go(device); }};
  // This waits for calls that have not seen the hold, and starts what they and others deferred.
  const array_ref whole = whole_of(array);
  const operand_reservation reserved{writing(whole)};
  return kept;
}

}  // namespace twin::detail
