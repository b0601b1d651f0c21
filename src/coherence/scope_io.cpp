// `open` and `close` are each compiled into one function, with the steps that few scopes take kept
// out of line.

#include "coherence/scope_io.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "coherence/checked_scopes.hpp"
#include "coherence/placement.hpp"

namespace twin::detail {

namespace {

use_kind use_of(const scope_entry& scope) noexcept {
  return scope.writes() ? use_kind::writes : use_kind::reads;
}

first_use first_use_by(const scope_entry& scope, const grid& shape) noexcept {
  const index volume = scope.region.volume();
  if (scope.writes() && volume == shape.size()) return first_use::write_all;
  return 2 * volume >= shape.size() ? first_use::dense : first_use::sparse;
}

/// Where a view's first element is in `memory`, and its strides there.
index place_view(const grid& shape, const replica_memory& memory, geometry& elements) noexcept {
  const index flat = std::exchange(elements.offset, 0);
  const index first = memory.offset_of(shape, flat);
  if (memory.is_dense()) return first;
  for (int d = 0; d < elements.rank; ++d) {
    if (elements.extents[d] > 1) {
      elements.strides[d] = memory.offset_of(shape, flat + elements.strides[d]) - first;
    }
  }
  return first;
}

}  // namespace

[[gnu::noinline]] void scope_io::defragment(lock& held, source_line location) {
  if (moves().defragment(held, defragment_at_, location)) {
    defragment_at_ = std::max(most_pieces, 2 * context_.state.validity().size());
  }
}

[[gnu::noinline]] const replica* scope_io::choose(lock& held, const storage_view& view,
                                                  device_state& device, const scope_entry& scope,
                                                  bool is_librarys) {
  // A program may count on the strides of a storage that fits.
  const bool may_pack = (is_librarys || context_.bytes() > capacity_of(device)) &&
                        view.cover.volume() > 0 && is_lattice(context_.shape(), view.elements);
  return choose_replica(held, context_, replicas_, device, scope, may_pack);
}

template <class Check>
const replica& scope_io::admit(lock& held, const storage_view& view, device_state* device,
                               scope_entry& scope, bool is_librarys, const Check& check) {
  for (;; scope.region = view.cover) {  // It may have been resized while the lock was open.
    if (context_.yield_to_others(held, scope)) continue;
    const replica* target = replicas_.only_choice(device, scope.region);
    check();
    if (target == nullptr) target = choose(held, view, *device, scope, is_librarys);
    if (target == nullptr) continue;
    scope.replica = target->bit;
    return *target;
  }
}

[[gnu::flatten]] scope_io::opened scope_io::open(const storage_view& view, access_mode mode,
                                                 const place& at, source_line location,
                                                 const char* operation, bool may_be_abandoned,
                                                 geometry& elements) {
  device_state* const device = memory_owner(at);
  const queue* const on = device != nullptr ? at.queue().get() : nullptr;
  if (on != nullptr) on->begin_work();
  const bool reads_view = mode != access_mode::overwrite;
  if (!reads_view && !view.fills_cover) mode = access_mode::read_write;

  lock held = context_.gate.enter();
  if (context_.state.validity().size() > defragment_at_) defragment(held, location);
  scope_entry scope{view.cover, mode, place_key::of(at), location, operation};
  const replica& target = admit(held, view, device, scope, may_be_abandoned,
                                [&] { context_.require_no_conflict(scope); });

  // The token keeps others off the region from here. Validity changes last, when nothing can fail.
  access_gate::scope token(context_.gate, scope);
  elements = view.elements;
  if (scope.region.volume() == 0) return {token.keep(), nullptr};
  const index moved_before = context_.watch.bytes_moved();
  if (context_.checked) {
    end_idle_watches(held, context_, replicas_, target, on);
    // That opens the lock. An undo record must not count on a page that has begun to leave.
    if (scope.writes()) context_.gate.await_claims(held, scope.region);
  }
  if (on == nullptr && operation == nullptr && (!target.memory || target.memory->parts())) {
    lend_to_program(held, token, target);
  }
  if (!is_ready(scope, target, on)) make_ready(held, token, target, on);
  std::shared_ptr<scope_check> check;
  if (context_.checked) check = prepare_check(context_, token.entry(), view, target, on);
  if (scope.writes()) take_ownership(token, target, may_be_abandoned);

  context_.watch.opened(scope);
  if (!view.fills_cover) {
    const index needed = reads_view ? view.elements.size() * view.type.size : 0;
    context_.watch.widened(moved_before, needed, location);
  }
  replicas_.note_use(target, scope.region);
  if (context_.checked) start_check(held, context_, replicas_, token, check, on);
  context_.report_waste(held);
  const index first = place_view(context_.shape(), *target.memory, elements);
  return {token.keep(), target.memory->data() + first * view.type.size};
}

void scope_io::require_admission(const storage_view& view, access_mode mode, const place& at,
                                 source_line location, const char* operation) {
  const lock held = context_.gate.enter();
  if (mode == access_mode::overwrite && !view.fills_cover) mode = access_mode::read_write;
  context_.require_no_conflict({view.cover, mode, place_key::of(at), location, operation});
}

std::byte* scope_io::locate(const storage_view& view, const device_state* device,
                            geometry& elements) {
  const lock held = context_.gate.enter();
  elements = view.elements;
  if (view.cover.volume() == 0) return nullptr;
  const replica_memory& memory = *replicas_.find(device)->memory;
  return memory.data() + place_view(context_.shape(), memory, elements) * view.type.size;
}

bool scope_io::is_ready(const scope_entry& scope, const replica& target,
                        const queue* on) const noexcept {
  return replicas_.has_memory(target, scope.region) && !context_.state.log().may_owe(target.bit) &&
         context_.state.is_current(scope.region, target.bit) &&
         target.memory->is_ordered_on(on != nullptr ? on->timeline().get() : nullptr);
}

[[gnu::noinline]] void scope_io::lend_to_program(lock& held, const access_gate::scope& token,
                                                 const replica& host) {
  const scope_entry scope = token.entry();
  const grid& shape = context_.shape();
  std::optional<access_gate::transit> unsettled;
  if (scope.writes()) unsettled.emplace(context_.gate);
  if (!host.memory) replicas_.allocate(held, host, nullptr, first_use_by(scope, shape));
  pinned_parts* const parts = host.memory->parts();
  if (parts == nullptr) return;
  const index size = context_.element_size();
  index elements = 1;
  for (int d = 0; d < shape.rank(); ++d) {
    elements += (scope.region.extent(d) - 1) * shape.strides()[d];
  }
  const std::byte* const first = host.memory->data() + shape.offset_of(scope.region.lo) * size;
  std::shared_ptr<void> loan;
  {
    const access_gate::unlocked meanwhile(held);
    loan = parts->lend({first, elements * size});
  }
  token.keep_loan(std::move(loan));
  if (scope.writes()) context_.gate.await_claims(held, scope.region);
}

[[gnu::noinline]] void scope_io::make_ready(lock& held, const access_gate::scope& token,
                                            const replica& target, const queue* on) {
  const scope_entry scope = token.entry();  // The list may move while the lock is open.
  std::optional<access_gate::transit> unsettled;
  if (scope.writes()) unsettled.emplace(context_.gate);
  if (!replicas_.has_memory(target, scope.region)) {
    replicas_.allocate(held, target, on, first_use_by(scope, context_.shape()), &scope.region);
  }
  if (scope.writes()) {
    // From here no eviction may start a copy that the scope's writes would have to follow.
    token.rely_on(~replica_mask{0});
    context_.gate.await_claims(held, scope.region);
  }
  if (scope.mode != access_mode::overwrite) {
    moves().make_current(held, scope.region, target,
                         {scope.location, on, on == nullptr, motive::need, scope.writes()});
  }
  order_after_uses(held, scope, target, on);
  // A reader on this stream may have begun an upload meanwhile.
  if (scope.writes()) context_.gate.await_claims(held, scope.region);
  token.rely_on(0);
}

void scope_io::order_after_uses(lock& held, const scope_entry& scope, const replica& target,
                                const queue* on) {
  fence_set earlier;
  target.memory->conflicts(scope.region, use_of(scope), on ? on->timeline().get() : nullptr,
                           earlier);
  if (on == nullptr) {
    moves().wait_on_host(held, earlier, scope.location);
    if (scope.mode == access_mode::overwrite) return;
    if (!earlier.empty()) target.memory->uses.require_written(scope.region);
    moves().deliver_to_host(held, scope.region, scope.location);
  } else if (!earlier.empty()) {
    const access_gate::unlocked meanwhile(held);
    for (const fence& each : earlier.all()) on->follow(each);
  }
}

[[gnu::noinline]] void scope_io::prepare_undo(access_gate::scope& token) const {
  const box& region = token.entry().region;
  token.set_undo(context_.state.snapshot(region));
  token.rely_on(context_.state.validity().summarize(region).somewhere);
}

void scope_io::take_ownership(access_gate::scope& token, const replica& target,
                              bool may_be_abandoned) {
  const scope_entry& scope = token.entry();
  coherence_state& state = context_.state;
  if (may_be_abandoned && scope.mode == access_mode::overwrite &&
      (state.validity().summarize(scope.region).somewhere != target.bit || !state.log().empty())) {
    prepare_undo(token);
  }
  state.wrote(scope.region, target.bit);
  if (target.device == nullptr) target.memory->uses.supersede(scope.region);
}

void scope_io::commit(int ticket) noexcept {
  const lock held = context_.gate.enter();
  access_gate::scope token(context_.gate, ticket);
  token.drop_undo();
  static_cast<void>(token.keep());
}

[[gnu::flatten]] void scope_io::close(int ticket, const place& at, bool abandoned) noexcept {
  const queue* const on = memory_owner(at) != nullptr ? at.queue().get() : nullptr;
  if (context_.checked) finish_check(context_, replicas_, ticket, on, abandoned);
  const std::uint64_t tick = on != nullptr ? on->tick() : 0;

  lock held = context_.gate.enter();
  const access_gate::scope token(context_.gate, ticket);
  const scope_entry& scope = token.entry();
  if (scope.writes()) context_.state.finished_writing();
  if (scope.region.volume() == 0) return;
  replica_memory& memory = *replicas_.with_bit(scope.replica).memory;
  if (abandoned && token.undo() != nullptr) {
    context_.state.restored(*token.undo(), scope.replica);
    memory.holds_initial_zeros = false;
  }
  if (on == nullptr) return;
  if (scope.writes()) memory.uses.supersede(scope.region, on->timeline().get(), tick);
  memory.uses.add(scope.region, use_of(scope), on->timeline(), tick);
  if (memory.uses.has_excess()) moves().bound_uses(held, memory);
}

void scope_io::prefetch(const storage_view& view, const place& at, wanted which,
                        source_line location, motive why) {
  device_state* const device = memory_owner(at);
  const queue* const on = device != nullptr ? at.queue().get() : nullptr;
  if (on != nullptr) on->begin_work();
  const bool forced = which == wanted::all;
  access_gate& gate = context_.gate;

  lock held = gate.enter();
  if (context_.state.validity().size() > defragment_at_) defragment(held, location);
  scope_entry scope{view.cover, access_mode::read, place_key::of(at), location,
                    forced ? "twin::force_copy_to" : "twin::prefetch"};
  const replica& target = admit(held, view, device, scope, why != motive::request, [&] {
    const scope_entry* const writer = gate.scopes().find([&](const scope_entry& open) {
      return open.writes() && open.region.overlaps(scope.region);
    });
    if (writer != nullptr) {
      fail<access_error>("twin: {} at {} overlaps {}, open since {}", context_.text_of(scope),
                         line_text(location), context_.text_of(*writer),
                         line_text(writer->location));
    }
  });
  if (scope.region.volume() == 0) return;
  if (!forced && on != nullptr && is_ready(scope, target, on)) {
    replicas_.note_use(target, scope.region);
    return;
  }

  const transfer_request request{location, on, forced && on == nullptr, why};
  const index moved_before = context_.watch.bytes_moved();
  const access_gate::scope token(gate, scope);
  replicas_.allocate(held, target, on, first_use_by(scope, context_.shape()), &scope.region);
  if (forced && !target.memory->is_read_only()) {
    gate.await_claims(held, scope.region);
    const access_gate::claim mine(gate, scope.region);
    // A copy could take a logged write back out from under a reader there.
    region_map validity = context_.state.validity();
    gate.scopes().for_each([&](const scope_entry& open) {
      if (open.replica != target.bit || &open == &token.entry()) return;
      validity.update(open.region, [&](replica_mask holders) {
        return (holders & target.bit) != 0 ? target.bit : holders;
      });
    });
    moves().run_moves(held, validity, scope.region, target, request, which);
  }
  moves().make_current(held, scope.region, target, request);
  if (request.host_waits) order_after_uses(held, scope, target, nullptr);
  if (!view.fills_cover) {
    context_.watch.widened(moved_before, view.elements.size() * view.type.size, location);
  }
  replicas_.note_use(target, scope.region);
  context_.report_waste(held);
}

const replica& scope_io::hold(const box& region, bool overwrites, bool may_pack, const place& at) {
  device_state& device = *memory_owner(at);
  at.queue()->begin_work();
  lock held = context_.gate.enter();
  const scope_entry request{region, access_mode::read, place_key::of(at), source_line()};
  const replica* which = nullptr;
  while (which == nullptr) {
    context_.gate.await_claims(held, region);
    which = choose_replica(held, context_, replicas_, device, request, may_pack);
  }
  const bool all = overwrites && region == context_.everything();
  replicas_.hold(held, *which, at.queue().get(), all ? first_use::write_all : first_use::dense,
                 &region);
  return *which;
}

void scope_io::let_go(const replica& which, const box& region) noexcept {
  const lock held = context_.gate.enter();
  replicas_.let_go(which, &region);
}

}  // namespace twin::detail
