#pragma once

#include <atomic>
#include <string>
#include <twin/detail/access.hpp>

#include "base/ledger.hpp"
#include "coherence/access_gate.hpp"
#include "coherence/coherence_state.hpp"
#include "coherence/deferrals.hpp"
#include "coherence/waste_watch.hpp"

namespace twin::detail {

class storage;

/// What keeps a view alive. A copy of a view starts afresh.
struct view_keepers {
  view_keepers() = default;
  view_keepers(const view_keepers& /*other*/) noexcept {}
  view_keepers& operator=(const view_keepers&) = delete;
  ~view_keepers() = default;

  std::atomic<int> owners{1};  ///< All the handles count as one, and so does each copied proxy.
  std::atomic<bool> was_lent{false};
};

/// What an array handle points to: some elements of a storage, and the box that covers them.
struct storage_view : array_state {
  storage* owner = nullptr;
  box cover;
  bool fills_cover = true;
  mutable view_keepers keepers;
};

inline const storage_view& view_of(const array_state& array) noexcept {
  return static_cast<const storage_view&>(array);
}

/// The records of one storage that its parts work on. Each guards its own invariants; the gate's
/// lock must be held for all but `stats`.
struct storage_context {
  using lock = access_gate::lock;

  storage_context(const storage_view& all, source_line location);

  [[nodiscard]] const grid& shape() const noexcept { return state.shape(); }
  [[nodiscard]] const box& everything() const noexcept { return shape().whole(); }
  [[nodiscard]] index element_size() const noexcept { return whole.type.size; }
  [[nodiscard]] index bytes() const noexcept { return shape().size() * element_size(); }
  [[nodiscard]] origin charge(source_line location) noexcept { return {location, &stats}; }

  [[nodiscard]] access_gate::claim claim_all() noexcept {
    return {gate, everything(), access_gate::claim::extent::whole_storage};
  }

  /// `read(host) of "grid"[0:64, :]`
  [[nodiscard]] std::string text_of(const scope_entry& scope) const;

  /// Throws access_error if an open scope forbids `request`.
  void require_no_conflict(const scope_entry& request) const {
    if (const scope_entry* open = gate.scopes().conflict_with(request)) {
      fail_conflict(request, *open);
    }
  }
  [[noreturn]] void fail_conflict(const scope_entry& request, const scope_entry& open) const;

  /// Waits for a claim or a reservation, or starts deferred work, that stands before a use. It says
  /// whether there was any, in which case the lock was opened and the caller must ask again.
  [[nodiscard]] bool yield_to_others(lock& held, const scope_entry& request) {
    if (!gate.must_wait(request)) {
      return deferred.any() && start_deferred(held, &request.region, request.writes());
    }
    gate.await_change(held);
    return true;
  }

  /// The second half of that. A null region is the whole storage.
  [[nodiscard]] bool start_deferred(lock& held, const box* region, bool writes) const;

  /// As the gate's, and until no deferred work concerns the storage.
  void await_idle(lock& held);

  /// Hands what the watch has found to the ledger. If there is any, it opens the lock meanwhile.
  void report_waste(lock& held) noexcept {
    if (watch.has_findings()) report_findings(held);
  }

  const storage_view& whole;
  access_gate gate;
  coherence_state state;
  deferrals deferred;
  const bool checked;
  const source_line made_at;
  account stats;
  waste_watch watch{stats};

 private:
  void report_findings(lock& held) noexcept;
};

}  // namespace twin::detail
