#pragma once

#include "coherence/mover.hpp"

namespace twin::detail {

/// Opens and closes a storage's scopes, and prefetches for them. It asks the gate, has the mover
/// bring the data, orders the stream, and only then tells the coherence state of a write. Its
/// members take the lock themselves.
class scope_io {
 public:
  /// Past this many pieces, the validity map is defragmented, at the cost of moving more than was
  /// asked for.
  static constexpr index most_pieces = 16384;

  struct opened {
    int ticket = -1;
    std::byte* data = nullptr;
  };

  scope_io(storage_context& context, replica_set& replicas) noexcept
      : context_(context), replicas_(replicas) {}

  /// Gives the view's extents and strides in the replica at `at` through `elements`.
  opened open(const storage_view& view, access_mode mode, const place& at, source_line location,
              const char* operation, bool may_be_abandoned, geometry& elements);

  /// Throws access_error if an open scope would refuse this one.
  void require_admission(const storage_view& view, access_mode mode, const place& at,
                         source_line location, const char* operation);

  /// What `open` would give for a replica that is held, with no scope.
  std::byte* locate(const storage_view& view, const device_state* device, geometry& elements);

  /// Drops what `close` would need to give the old values back.
  void commit(int ticket) noexcept;

  /// An `overwrite` that is `abandoned` gives the old values back.
  void close(int ticket, const place& at, bool abandoned) noexcept;

  void prefetch(const storage_view& view, const place& at, wanted which, source_line location,
                motive why = motive::request);

  /// Allocates for a box at `at` ahead of a scope on it, and keeps that memory until `let_go`.
  [[nodiscard]] const replica& hold(const box& region, bool overwrites, bool may_pack,
                                    const place& at);
  void let_go(const replica& which, const box& region) noexcept;

 private:
  using lock = access_gate::lock;

  [[nodiscard]] mover moves() const noexcept { return {context_, replicas_}; }
  void defragment(lock& held, source_line location);

  /// Waits until the scope may open, calls `check`, and picks its replica.
  template <class Check>
  const replica& admit(lock& held, const storage_view& view, device_state* device,
                       scope_entry& scope, bool is_librarys, const Check& check);
  const replica* choose(lock& held, const storage_view& view, device_state& device,
                        const scope_entry& scope, bool is_librarys);

  /// Whether the scope needs no memory, no move and no wait, as most do not.
  [[nodiscard]] bool is_ready(const scope_entry& scope, const replica& target,
                              const queue* on) const noexcept;
  /// Lets the program make its own copies of a host scope's memory, if that is pinned in parts.
  void lend_to_program(lock& held, const access_gate::scope& token, const replica& host);
  void make_ready(lock& held, const access_gate::scope& token, const replica& target,
                  const queue* on);
  void order_after_uses(lock& held, const scope_entry& scope, const replica& target,
                        const queue* on);
  void take_ownership(access_gate::scope& token, const replica& target, bool may_be_abandoned);
  void prepare_undo(access_gate::scope& token) const;

  storage_context& context_;
  replica_set& replicas_;
  index defragment_at_ = most_pieces;
};

}  // namespace twin::detail
