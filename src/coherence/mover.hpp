#pragma once

#include <memory>
#include <vector>

#include "coherence/replica_set.hpp"

namespace twin::detail {

/// Who a move is for, and on which stream it runs.
struct transfer_request {
  source_line location;
  /// A stream of the target's device; if null, the library picks one.
  const queue* on = nullptr;
  bool host_waits = false;  ///< Whether the host will wait for the data straight away.
  motive why = motive::need;
  bool is_for_writer = false;  ///< Whether `on` then writes the region, so later uses follow that.
};

/// Runs the planner's copies between a storage's replicas, and delivers its logged writes. It owns
/// nothing: it reports each step to the coherence state and to the use lists once it is enqueued,
/// so a failure leaves them true. Every member needs the lock, and may open it.
class mover {
 public:
  using lock = access_gate::lock;

  mover(storage_context& context, replica_set& replicas) noexcept
      : context_(context), replicas_(replicas) {}

  /// Makes `region` current in `target`, which must have memory, under a claim of its own. A device
  /// also gets its logged writes.
  void make_current(lock& held, const box& region, const replica& target,
                    const transfer_request& request) const;

  /// Brings to `target` what `validity` says that it lacks. The caller has claimed `region`.
  void run_moves(lock& held, const region_map& validity, const box& region, const replica& target,
                 const transfer_request& request, wanted which = wanted::stale) const;

  /// Saves in `spill_target` what only `from` holds. The caller has claimed the whole storage, or
  /// the box of a window.
  void spill(lock& held, const replica& from, const replica& spill_target, source_line location,
             motive why = motive::making_room) const;

  /// Saves on the host what only `from` holds of some boxes, which the caller has claimed.
  void spill_parts(lock& held, const replica& from, std::span<const box> parts) const;

  /// Copies what `kept` says that `which` holds to `fresh`, which is to replace its memory. The
  /// caller has claimed the whole storage.
  void relocate(lock& held, const replica& which, const region_map& kept, replica_memory& fresh,
                source_line location) const;

  /// Gathers the storage in one replica to make the validity map smaller, unless another thread has
  /// brought it below `most_pieces` meanwhile. Returns whether it did.
  bool defragment(lock& held, index most_pieces, source_line location) const;

  /// Stores in the host's replica the logged writes that it is owed in `region`.
  void deliver_to_host(lock& held, const box& region, source_line location) const;

  /// Empties the write log.
  void deliver_all(lock& held, source_line location) const;

  void wait_on_host(lock& held, const fence_set& fences, source_line location) const;

  /// If very many streams have used the memory, has one of the library's follow the oldest, and
  /// stand for them. A scope or a claim must keep the memory.
  void bound_uses(lock& held, replica_memory& memory) const noexcept;

 private:
  /// If large parts of `region` are still being written one after another, brings each to the host
  /// as soon as it is done, while the device works on the next.
  void download_in_parts(lock& held, const box& region, const transfer_request& request) const;
  void copy_boxes(lock& held, const planned_move& move, replica_memory& source,
                  replica_memory& target, const transfer_request& request) const;
  void zero_boxes(lock& held, const planned_move& move, replica_memory& target,
                  const transfer_request& request) const;
  /// The replica that holds most, or the host's if that one cannot hold all. Null if none has any.
  [[nodiscard]] const replica* gathering_place() const;
  void deliver_to_device(lock& held, const box& region, const replica& target,
                         const transfer_request& request) const;

  /// The replicas that `target` can be filled from, the cheapest first.
  [[nodiscard]] std::vector<replica_mask> sources_for(lock& held, const replica& target) const;

  storage_context& context_;
  replica_set& replicas_;
};

/// The stream of `device` on which to read what `earlier` writes. The lock must be open.
std::shared_ptr<queue> queue_to_read(device_state& device, const fence_set& earlier,
                                     bool host_waits);

}  // namespace twin::detail
