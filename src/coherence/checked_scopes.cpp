#include "coherence/checked_scopes.hpp"

#include "base/heap_reserve.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

void guard_stale_host_pages(const storage_context& context, replica_memory& memory,
                            const scope_entry& writer) {
  // A move under way, or a check of an open host scope, may touch pages whose elements are stale.
  const auto on_host = [](const scope_entry& open) { return open.replica == host_replica; };
  if (!memory.checks->stale_pages || memory.checks->being_copied > 0 || context.gate.has_claims() ||
      context.gate.scopes().find(on_host) != nullptr) {
    return;
  }
  const std::string& pointer_from = memory.checks->last_scope;
  std::string mistake = fmt::format(
      "host code used {} after {} at {} had made it stale; open a host scope to get current values",
      pointer_from.empty() ? "the host memory of " + context.stats.name()
                           : "the pointer from " + pointer_from + ", now closed,",
      context.text_of(writer), line_text(writer.location));

  const index size = context.element_size();
  const index margin = memory.margin();
  page_guard& pages = *memory.checks->stale_pages;
  const index first = context.shape().offset_of(writer.region.lo);
  if ((context.state.validity().summarize(context.everything()).somewhere & host_replica) == 0) {
    pages.close(memory.data() - margin, memory.capacity_bytes() + 2 * margin, std::move(mistake));
  } else if (context.shape().is_dense(writer.region)) {
    pages.close(memory.data() + first * size, writer.region.volume() * size, std::move(mistake));
  }
}

memory_space space_of(const replica& which) noexcept {
  return which.device != nullptr ? memory_space{memory_kind::device, which.device}
                                 : memory_space{memory_kind::pageable};
}

/// Has `check` watch `which`, but for what others than `scope` may write there now or later.
void enlist(const storage_context& context, const scope_entry& scope, const replica& which,
            const queue* on, const std::shared_ptr<scope_check>& check) {
  context.gate.scopes().for_each([&](const scope_entry& open) {
    if (&open != &scope && open.replica == which.bit && open.writes()) {
      check->exempt(open.region, nullptr);
    }
  });
  context.gate.for_each_claim([&](const box& moving) { check->exempt(moving, nullptr); });
  for (const box& written :
       which.memory->uses.unfinished_writes(on ? on->timeline().get() : nullptr)) {
    check->exempt(written, nullptr);
  }
  which.memory->checks->watch(check);
}

template <class Copy>
void copy_unlocked(access_gate::lock& held, const replica_memory& memory, const Copy& copy) {
  memory.before_read();
  ++memory.checks->being_copied;
  {
    const access_gate::unlocked meanwhile(held);
    copy();
  }
  --memory.checks->being_copied;
}

/// Starts to watch the region of `scope` in `which`, until the next scope.
void begin_idle_watch(access_gate::lock& held, const storage_context& context,
                      const scope_entry& scope, const replica& which, const queue* on,
                      const char* if_changed) noexcept try {
  const replica_memory& memory = *which.memory;
  if (!memory.is_dense() || which.is_paged()) return;
  auto check = std::make_shared<scope_check>(scope_check::subject{
      fmt::format("{} at {}", context.text_of(scope), line_text(scope.location)), scope.location,
      access_mode::read, context.whole.type, context.whole.layout, context.shape(),
      context.whole.elements, scope.region, memory.data(), 0, space_of(which), if_changed});
  enlist(context, scope, which, on, check);
  const std::uint64_t stamp = context.state.stamp();
  copy_unlocked(held, memory, [&] { check->begin(on != nullptr ? *on : host_queue(), false); });
  // A writer that opened meanwhile may yet guard the host's pages.
  if (stamp == context.state.stamp()) std::swap(memory.checks->idle, check);
  const access_gate::unlocked meanwhile(held);
  check.reset();
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it only misses a mistake
}

/// A kernel now reads a copy of host memory that the program has a pointer to.
bool has_copied_exposed_memory(const storage_context& context, const replica& on_host,
                               const scope_entry& scope) noexcept {
  return !scope.writes() && on_host.memory &&
         (on_host.is_wrapped() || !on_host.memory->checks->last_scope.empty()) &&
         context.state.is_current(context.everything(), host_replica);
}

}  // namespace

[[gnu::noinline]] void end_idle_watches(access_gate::lock& held, storage_context& context,
                                        const replica_set& replicas, const replica& target,
                                        const queue* on) noexcept {
  const auto end = [&](const replica& which, const queue& stream) {
    if (!which.memory || !which.memory->checks->idle) return;
    std::shared_ptr<scope_check> check = std::move(which.memory->checks->idle);
    copy_unlocked(held, *which.memory, [&] {
      if (check->has_begun_for(stream)) scope_check::end(check, stream);
      check.reset();
    });
    if (!stream.timeline()) return;
    finish_despite_bad_alloc([&] {
      fence_set& copies = which.memory->checks->idle_copies;
      fence_set unfinished;
      for (const fence& each : copies.all()) unfinished.add(each);
      unfinished.add({stream.timeline(), stream.timeline()->last_tick()});
      copies = std::move(unfinished);
    });
  };
  const access_gate::transit keeps_the_hosts_memory(context.gate);
  end(replicas.host(), host_queue());
  if (on != nullptr) end(target, *on);
}

[[gnu::noinline]] std::shared_ptr<scope_check> prepare_check(storage_context& context,
                                                             const scope_entry& scope,
                                                             const storage_view& view,
                                                             const replica& target,
                                                             const queue* on) {
  replica_memory& memory = *target.memory;
  memory.before_read();
  if (scope.writes()) memory.before_write(scope.region, on);
  if (scope.operation != nullptr) return nullptr;

  const std::string text =
      fmt::format("{} at {}", context.text_of(scope), line_text(scope.location));
  if (on == nullptr) {
    memory.checks->last_scope = text;
  } else if (!memory.is_foreign()) {
    page_guard::describe(memory.data(), "host code used the device pointer from " + text +
                                            "; only kernels may, so open a host scope");
  }

  // The gaps in the caller's strided memory are not the array's, so such memory is not compared.
  // Nor are the gaps of a box in paged memory, as their pages could go before the last copy.
  const bool compares =
      memory.is_dense() && (!target.is_paged() || context.shape().is_dense(scope.region));
  auto check = std::make_shared<scope_check>(scope_check::subject{
      text, scope.location, scope.mode, view.type, context.whole.layout, context.shape(),
      view.elements, scope.region, compares ? memory.data() : nullptr, memory.margin(),
      space_of(target), nullptr, target.is_paged() ? memory.pages()->block->page_bytes() : 0});
  enlist(context, scope, target, on, check);
  return check;
}

[[gnu::noinline]] void start_check(access_gate::lock& held, storage_context& context,
                                   const replica_set& replicas, const access_gate::scope& token,
                                   const std::shared_ptr<scope_check>& check,
                                   const queue* on) noexcept {
  const scope_entry scope = token.entry();  // The list may move while the lock is open.
  try {
    if (scope.writes() && on != nullptr && replicas.host().memory) {
      guard_stale_host_pages(context, *replicas.host().memory, scope);
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it only misses a mistake
  }
  if (on != nullptr && has_copied_exposed_memory(context, replicas.host(), scope)) {
    const access_gate::transit keeps_the_hosts_memory(context.gate);
    begin_idle_watch(held, context, scope, replicas.host(), nullptr,
                     " then changed on the host with no scope open, so the device has its old "
                     "value; write it under a host scope");
  }
  if (!check) return;
  // Poison would spoil what another scope there reads.
  const bool alone = context.gate.scopes().find([&](const scope_entry& open) {
    return &open != &token.entry() && open.replica == scope.replica &&
           open.region.overlaps(scope.region);
  }) == nullptr;
  token.check() = check;
  const access_gate::unlocked meanwhile(held);
  check->begin(on != nullptr ? *on : host_queue(), alone);
}

[[gnu::noinline]] void finish_check(storage_context& context, const replica_set& replicas,
                                    int ticket, const queue* on, bool abandoned) noexcept {
  access_gate::lock held = context.gate.enter();
  access_gate::scope token(context.gate, ticket);
  std::shared_ptr<scope_check> check = std::move(token.check());
  if (abandoned && replicas.host().memory) replicas.host().memory->before_read();
  if (check && !abandoned && on != nullptr && !on->is_blocked()) {
    begin_idle_watch(held, context, token.entry(), replicas.with_bit(token.entry().replica), on,
                     " changed after the scope had closed; its work ran on another stream than the "
                     "scope's, or its pointer was used with no scope");
  }
  static_cast<void>(token.keep());
  held.unlock();
  if (!check) return;
  const queue& stream = on != nullptr ? *on : host_queue();
  abandoned ? check->abandon(stream) : scope_check::end(check, stream);
}

}  // namespace twin::detail
