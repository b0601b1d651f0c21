#include "coherence/checked_scopes.hpp"

#include "base/text.hpp"

namespace twin::detail {

namespace {

void guard_stale_host_pages(const storage_context& context, replica_memory& memory,
                            const scope_entry& writer) {
  // A move under way, or a check of an open host scope, may touch pages whose elements are stale.
  const auto on_host = [](const scope_entry& open) { return open.replica == host_replica; };
  if (!memory.checks->stale_pages || context.gate.has_claims() ||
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

}  // namespace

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
  auto check = std::make_shared<scope_check>(scope_check::subject{
      text, scope.location, scope.mode, view.type, context.whole.layout, context.shape(),
      view.elements, scope.region, memory.is_dense() ? memory.data() : nullptr, memory.margin(),
      on != nullptr ? memory_space{memory_kind::device, target.device}
                    : memory_space{memory_kind::pageable}});
  context.gate.scopes().for_each([&](const scope_entry& open) {
    if (&open != &scope && open.replica == scope.replica && open.writes()) {
      check->exempt(open.region, nullptr);
    }
  });
  context.gate.for_each_claim([&](const box& moving) { check->exempt(moving, nullptr); });
  for (const box& written : memory.uses.unfinished_writes(on ? on->timeline().get() : nullptr)) {
    check->exempt(written, nullptr);
  }
  memory.checks->watch(check);
  return check;
}

[[gnu::noinline]] void start_check(access_gate::lock& held, storage_context& context,
                                   const replica_set& replicas, const access_gate::scope& token,
                                   const std::shared_ptr<scope_check>& check,
                                   const queue* on) noexcept {
  const scope_entry& scope = token.entry();
  try {
    if (scope.writes() && on != nullptr && replicas.host().memory) {
      guard_stale_host_pages(context, *replicas.host().memory, scope);
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it only misses a mistake
  }
  if (!check) return;
  // Poison would spoil what another scope there reads.
  const bool alone = context.gate.scopes().find([&](const scope_entry& open) {
    return &open != &scope && open.replica == scope.replica && open.region.overlaps(scope.region);
  }) == nullptr;
  token.check() = check;
  const access_gate::unlocked meanwhile(held);
  check->begin(on != nullptr ? *on : host_queue(), alone);
}

[[gnu::noinline]] void finish_check(storage_context& context, int ticket,
                                    const queue* on) noexcept {
  std::shared_ptr<scope_check> check;
  {
    const access_gate::lock held = context.gate.enter();
    access_gate::scope token(context.gate, ticket);
    check = std::move(token.check());
    static_cast<void>(token.keep());
  }
  if (check) scope_check::end(check, on != nullptr ? *on : host_queue());
}

}  // namespace twin::detail
