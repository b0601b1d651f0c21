#pragma once

#include <cstdint>
#include <vector>

#include "base/process.hpp"
#include "coherence/read_cache.hpp"
#include "coherence/write_log.hpp"
#include "region/grid.hpp"
#include "region/region_map.hpp"

namespace twin::detail {

/// What an operation's `overwrite` destroys when it opens, in case its work is never enqueued.
struct undo_record {
  region_map::piece first;  ///< Apart, as most regions have one piece.
  std::vector<region_map::piece> others;
  write_log::batch writes;
};

/// An element's value that a kernel sends to the host, as it stores it in a replica.
struct sent_value {
  index offset = 0;
  replica_mask replica = 0;
  std::uint64_t ticket = 0;  ///< In the `result_ring` of that replica's device.
};

/// The one record of where each element of a storage is current: the validity map, the write log
/// and the read cache, with a stamp that every write changes. It knows replicas only as bits, calls
/// no device and takes no lock. Nothing changes it but the verbs below, which report what has
/// already happened to the data, and so cannot fail unless they say so.
///
/// Invariants:
/// - Every element is current in some replica, if only in `zero_replica`.
/// - An element's value is that of its logged write if it has one, else that of any replica where
///   it is current, once the work that writes that replica is done.
/// - A logged write is owed only to replicas where its element is current.
/// - The read cache holds only current values.
class coherence_state {
 public:
  coherence_state(const grid& shape, index element_size) noexcept;

  [[nodiscard]] const grid& shape() const noexcept { return shape_; }
  [[nodiscard]] const region_map& validity() const noexcept { return validity_; }
  [[nodiscard]] const write_log& log() const noexcept { return log_; }
  [[nodiscard]] const read_cache& cache() const noexcept { return cache_; }
  [[nodiscard]] std::uint64_t stamp() const noexcept { return stamp_; }
  [[nodiscard]] bool was_last_written_by_this_thread() const noexcept {
    return last_writer_ == this_thread_key();
  }

  [[nodiscard]] replica_mask holders_of(index offset) const noexcept {
    return validity_.size() == 1 ? validity_.summarize(shape_.whole()).everywhere
                                 : validity_.at(shape_.point_at(offset));
  }

  [[nodiscard]] bool is_current(const box& region, replica_mask replica) const noexcept {
    return validity_.everywhere(region, replica) != 0;
  }

  /// The element's value if the log or the cache has it, else null.
  [[nodiscard]] const std::byte* known_value(index offset) const noexcept {
    const std::byte* const logged = log_.empty() ? nullptr : log_.find(offset);
    return logged != nullptr ? logged : cache_.find(offset);
  }

  /// The ticket for the element's value from `replica`, if nothing has been written since; else 0.
  [[nodiscard]] std::uint64_t ticket_for(index offset, replica_mask replica) const noexcept {
    const bool holds = sent_at_ == stamp_ && sent_.offset == offset && sent_.replica == replica;
    return holds ? sent_.ticket : 0;
  }

  /// The logged writes in `region` that are owed to any of `replicas`.
  [[nodiscard]] write_log::batch owed_writes(const box& region, replica_mask replicas) const {
    return log_.select(shape_, region, replicas);
  }

  /// An empty vector to fetch `bytes` into, for `fetched`.
  [[nodiscard]] std::vector<std::byte> room_to_fetch(index bytes) noexcept {
    return cache_.take_room(bytes);
  }

  /// What `restored` needs to take back a `wrote` of `region`.
  [[nodiscard]] undo_record snapshot(const box& region) const;

  /// `region` is being written in `replica`, and is stale everywhere else.
  void wrote(const box& region, replica_mask replica) noexcept;

  /// The writing that `wrote` announced is over, or enqueued. Only the stamp changes.
  void finished_writing() noexcept {
    ++stamp_;
    last_writer_ = this_thread_key();
  }

  /// The writing that the next `finished_writing` ends also sends its value.
  void sending(const sent_value& value) noexcept {
    sent_ = value;
    sent_at_ = stamp_ + 1;
  }

  /// An element has a new value, which its holders in `owed` have yet to receive. Throws
  /// std::bad_alloc before it changes anything.
  void wrote_element(index offset, const void* value, replica_mask owed) {
    log_.put(offset, value, owed);
    cache_.update(offset, value);
    finished_writing();
  }

  /// A `wrote` in `replica` was given up, perhaps after some of its elements were stored.
  void restored(const undo_record& undo, replica_mask replica) noexcept;

  /// `region` of `source` was copied to `target`, without the writes that `source` is owed.
  void copied(const box& region, replica_mask source, replica_mask target) noexcept;

  /// `replica` has received the writes that it was owed in `region`.
  void delivered(const box& region, replica_mask replica) noexcept {
    log_.discard(shape_, region, replica);
  }

  /// Elements were read from a replica that lacked the writes `owed`, when the stamp was `stamp`.
  /// They are cached unless something has been written since, or the heap is full.
  void fetched(read_cache::window values, const write_log::batch& owed,
               std::uint64_t stamp) noexcept;

  /// `replicas` no longer hold `region`. Others must.
  void dropped(const box& region, replica_mask replicas) noexcept;

  /// The same, but only for the elements that `keeper` holds.
  void dropped_duplicates(const box& region, replica_mask replicas, replica_mask keeper) noexcept;

  void dropped_cache() noexcept { cache_.invalidate(shape_.whole()); }

  /// The slowest extent has changed. New elements are zeros.
  void resized(const grid& shape) noexcept;

 private:
  grid shape_;
  index element_size_;
  region_map validity_;
  write_log log_;
  read_cache cache_;
  std::uint64_t stamp_ = 0;
  thread_key last_writer_{};
  sent_value sent_;
  std::uint64_t sent_at_ = 0;
};

}  // namespace twin::detail
