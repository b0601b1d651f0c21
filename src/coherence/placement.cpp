#include "coherence/placement.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace twin::detail {

namespace {

/// The page size that the storage has on `device`, or would get for `region`; else 0.
index page_bytes_there(const storage_context& context, const replica* whole,
                       const device_state& device, const box& region) {
  if (whole == nullptr || !whole->memory) return page_bytes_for(context, device, region);
  return whole->is_paged() ? whole->memory->pages()->block->page_bytes() : 0;
}

/// The replica of the open scopes that must see the same memory as `request`, if there are any.
const replica* shared_replica(const storage_context& context, const replica_set& replicas,
                              const device_state& device, const scope_entry& request,
                              bool may_pack) {
  const replica* shared = nullptr;
  context.gate.scopes().for_each([&](const scope_entry& open) {
    if (open.replica == 0 || !(open.writes() || request.writes())) return;
    const replica& its = replicas.with_bit(open.replica);
    if (its.device != &device || !open.region.overlaps(request.region)) return;
    const bool holds_it = !its.is_window || (may_pack && its.window.contains(request.region));
    if (!holds_it || (shared != nullptr && shared != &its)) {
      fail<access_error>(
          "twin: {} at {} overlaps {}, open since {}, whose elements are packed apart from the "
          "rest of the array; close that scope, or open one that covers both first",
          context.text_of(request), line_text(request.location), context.text_of(open),
          line_text(open.location));
    }
    shared = &its;
  });
  return shared;
}

}  // namespace

index page_bytes_for(const storage_context& context, const device_state& device,
                     const box& region) {
  // An array takes memory that it was not asked to only if that leaves as much again.
  if (region == context.everything() || region.volume() == 0 ||
      context.bytes() <= (capacity_of(device) - device.bytes_in_use) / 2) {
    return 0;
  }
  const index page = page_bytes_on(device);
  return context.bytes() > 2 * page ? page : 0;
}

[[gnu::noinline]] const replica* choose_replica(access_gate::lock& held, storage_context& context,
                                                replica_set& replicas, device_state& device,
                                                const scope_entry& request, bool may_pack) {
  const box& region = request.region;
  const replica& whole = replicas.on(&device);
  if (region.volume() == 0) return &whole;
  if (const replica* shared = shared_replica(context, replicas, device, request, may_pack)) {
    return shared;
  }
  // An operation has chosen for all its operands at once.
  const auto covers = [&](const box& part) { return part.contains(region); };
  for (const replica& each : replicas.all()) {
    if (each.device == &device && (may_pack || !each.is_window) && !whole.is_held_whole() &&
        std::ranges::any_of(each.held_parts, covers)) {
      return &each;
    }
  }
  const index page = page_bytes_there(context, &whole, device, region);
  if (page == 0 || whole.is_held_whole() || !may_pack ||
      !page_layout{context.shape(), context.element_size(), page}.is_thin(region) ||
      replicas.has_memory(whole, region)) {
    return &whole;
  }
  for (const replica& each : replicas.all()) {
    if (each.device == &device && each.is_window && each.memory && each.window.contains(region)) {
      return &each;
    }
  }
  return replicas.free_window(held, device, region);
}

residency_cost cost_of_use(const storage_context& context, const replica_set& replicas,
                           const device_state& device, const box& region) {
  const replica* const whole = replicas.find(&device);
  if (region.volume() == 0 || (whole != nullptr && whole->is_wrapped())) return {};
  const index page = page_bytes_there(context, whole, device, region);
  if (page == 0) {
    const bool is_there = whole != nullptr && whole->memory;
    return {is_there ? whole->memory->capacity_bytes() : context.bytes(), is_there};
  }
  const page_layout layout{context.shape(), context.element_size(), page};
  return {
      layout.is_thin(region) ? region.volume() * context.element_size() : layout.bytes_for(region),
      false, true};
}

}  // namespace twin::detail
