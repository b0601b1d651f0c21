#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <twin/detail/access.hpp>
#include <vector>

#include "base/ledger.hpp"
#include "base/spin_mutex.hpp"
#include "coherence/backing.hpp"
#include "coherence/open_scopes.hpp"
#include "coherence/pending_writes.hpp"
#include "coherence/planner.hpp"
#include "coherence/probe_list.hpp"
#include "coherence/read_ahead.hpp"
#include "coherence/waste_watch.hpp"

namespace twin::detail {

class residents;
class storage;

/// What an array handle points to: some elements of a storage, and the box that covers them.
struct storage_view : array_state {
  storage* owner = nullptr;
  box cover;
  bool fills_cover = true;
};

inline const storage_view& view_of(const array_state& array) noexcept {
  return static_cast<const storage_view&>(array);
}

/// The elements behind an array and its slices: a copy in each memory that has been used, and the
/// one record of where each element is current.
///
/// One mutex guards all of it, and is never held across an allocation, a copy or a wait. Instead
/// the thread that moves data *claims* the box, and other threads that need the box wait for the
/// claim. Every element is current somewhere, if only in `zero_memory`. Its value is that of its
/// pending write if it has one, else that of any current copy once the copy's earlier writers are
/// done.
class storage {
 public:
  /// Past this many pieces, the validity map is tidied at the cost of moving more than was asked
  /// for.
  static constexpr index most_pieces = 16384;

  /// Throws shape_error.
  storage(element_type type, std::span<const index> extents, layout order, source_line made_at);

  /// Writes back to the caller's memory, and waits if there is any.
  ~storage();

  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;

  [[nodiscard]] const storage_view& whole() const noexcept { return whole_; }
  [[nodiscard]] account& books() noexcept { return account_; }

  /// Makes a view, which must be handed to `drop_view` when it goes. `derive` gets the elements of
  /// `parent`, and gives those of the view.
  storage_view add_view(const storage_view& parent,
                        const std::function<geometry(const geometry&)>& derive);
  void drop_view() noexcept { --views_; }

  /// Whether the memory is the caller's and has gaps, so that flat offsets do not hold in it.
  [[nodiscard]] bool has_strided_memory();

  // Scopes: storage_scopes.cpp.

  struct opened {
    int ticket = -1;
    std::byte* data = nullptr;
  };

  /// Gives the view's extents and strides in the memory of `at` through `elements`.
  opened open(const storage_view& view, access_mode mode, const place& at, source_line where,
              const char* operation, geometry& elements);
  void close(int ticket, const place& at, bool abandoned) noexcept;

  // Elements: storage_elements.cpp.

  /// When a proxy was made, and whether it has had a name since.
  struct proxy_age {
    std::uint64_t stamp;
    bool named;
  };

  [[nodiscard]] std::uint64_t stamp() const noexcept { return stamp_; }
  void get(const storage_view& view, const index* at, void* value, source_line where,
           const proxy_age* age);
  void set(const storage_view& view, const index* at, const void* value, source_line where);
  void exchange(const storage_view& view, const index* at, const void* value, void* old,
                source_line where);

  /// The flat offset of an element. Throws shape_error out of bounds.
  index locate(const storage_view& view, const index* at) {
    index offset = view.elements.offset;
    for (int d = 0; d < view.elements.rank; ++d) {
      if (at[d] < 0 || at[d] >= view.elements.extents[d]) fail_out_of_bounds(view, at);
      offset += at[d] * view.elements.strides[d];
    }
    return offset;
  }

  // Moving data: storage_moves.cpp.

  void prefetch(const storage_view& view, const place& at, wanted which, source_line where);

  // Memory: storage_memory.cpp, storage_wrapping.cpp and storage_resize.cpp.

  /// Allocates the copy at `at`, and keeps it at its address until as many calls to `let_go`.
  void hold(const place& at);
  void let_go(const device_state* device) noexcept;

  bool pin(const place& at);
  void release(const place& at, source_line where);
  void attach(foreign_memory memory, const place& at, contents holds, source_line where);
  void detach(const place& at, source_line where);
  void resize(const storage_view& view, index extent, bool only_reserve, source_line where);

  // Questions: storage.cpp.

  [[nodiscard]] status status_at(const storage_view& view, const place& at);
  [[nodiscard]] bool has_open_scopes();
  [[nodiscard]] array_info info(const storage_view& view);

  /// Where a view's values are, for a call that was given no place.
  struct whereabouts {
    /// The place that holds most of them. Empty if they are all unwritten zeros.
    std::optional<place> home;
    bool all_at_home = false;
    bool some_on_host = false;
    bool all_on_host = false;
  };
  [[nodiscard]] whereabouts find(const storage_view& view, const device_state* preferred = nullptr);

 private:
  friend class residents;

  using lock_type = std::unique_lock<spin_mutex>;

  /// One memory's copy. It stays, with its bit, when its memory is released.
  struct replica {
    device_state* device = nullptr;  ///< Null for the host.
    memory_set bit = host_memory;
    std::unique_ptr<backing> memory;
    bool allocating = false;
    bool cleaned = false;  ///< Whether it was written back in expectation of its eviction.
    int holds = 0;
    std::uint64_t last_used = 0;
  };

  /// Reserves a box for the thread that moves its data, until the end of a block. It is made and
  /// destroyed with the lock held, and there must be no claim on the box yet.
  class claim {
   public:
    claim(storage& owner, const box& where);

    /// The whole storage, even an empty one.
    explicit claim(storage& owner);
    ~claim();

    claim(const claim&) = delete;
    claim& operator=(const claim&) = delete;

   private:
    storage* owner_;
    box where_;
    bool whole_ = false;
  };

  /// Releases the lock for a block.
  class unlocked {
   public:
    explicit unlocked(lock_type& lock) : lock_(&lock) { lock.unlock(); }
    ~unlocked() { lock_->lock(); }

    unlocked(const unlocked&) = delete;
    unlocked& operator=(const unlocked&) = delete;

   private:
    lock_type* lock_;
  };

  /// Counts the thread among the `visitors_` for a block. It is made and destroyed with the lock
  /// held.
  class visit {
   public:
    explicit visit(storage& owner) noexcept : owner_(&owner) { ++owner.visitors_; }
    ~visit() { owner_->end_visit(); }

    visit(const visit&) = delete;
    visit& operator=(const visit&) = delete;

   private:
    storage* owner_;
  };

  /// Who a move is for, and on which stream it runs.
  struct errand {
    source_line where;
    /// A stream of the target's device; if null, the library picks one.
    const queue* on = nullptr;
    bool host_waits = false;  ///< Whether the host will wait for the data straight away.
    motive why = motive::need;
  };

  /// What a read that misses brings down: one run that starts at its element, or that element and
  /// other single ones.
  struct fetch_plan {
    std::vector<progression> runs;
    box bounds;
    index count;
  };

  // storage.cpp
  replica& host() noexcept { return replicas_.front(); }
  replica* find_replica(const device_state* device) noexcept;
  replica& replica_on(device_state* device) {
    replica* const known = find_replica(device);
    return known != nullptr ? *known : add_replica(device);
  }
  replica& add_replica(device_state* device);
  replica& replica_with(memory_set bit) noexcept;
  void await_claims(lock_type& lock, const box& where) {
    if (!claims_.empty()) await_claims_slowly(lock, where);
  }
  void await_claims_slowly(lock_type& lock, const box& where);
  [[nodiscard]] bool is_quiet() const noexcept;
  void await_quiet(lock_type& lock);
  void end_visit() noexcept {
    if (--visitors_ == 0) changed_.notify_all();
  }
  void note_write() noexcept;
  [[nodiscard]] origin charge(source_line where) noexcept { return {where, &account_}; }
  [[nodiscard]] std::string text_of(const scope_entry& scope) const;
  [[nodiscard]] status status_of(const storage_view& view, const replica* copy);
  [[nodiscard]] replica* fullest_replica(const box& where, const device_state* preferred);

  // storage_scopes.cpp
  void require_no_conflict(const scope_entry& request) const;
  [[noreturn]] void fail_conflict(const scope_entry& request, const scope_entry& open) const;
  /// Whether the scope needs no memory, no move and no wait, as most do not.
  [[nodiscard]] bool is_ready(const scope_entry& scope, const replica& copy,
                              const queue* on) const noexcept;
  void make_ready(lock_type& lock, const scope_entry& scope, replica& copy, const queue* on);
  void order_after_uses(lock_type& lock, const scope_entry& scope, replica& copy, const queue* on);
  void prepare_undo(int ticket);
  void take_ownership(int ticket, replica& copy);
  void roll_back(const scope_entry& scope, const undo_record& undo);
  void bound_uses(lock_type& lock, backing& memory);

  // storage_moves.cpp
  void make_current(lock_type& lock, const box& where, replica& target, const errand& task);
  /// If large parts of `where` are still being written one after another, brings each to the host
  /// as soon as it is done, while the device works on the next.
  void download_in_parts(lock_type& lock, const box& where, const errand& task);
  void run_moves(lock_type& lock, const region_map& validity, const box& where, replica& target,
                 const errand& task, wanted which = wanted::stale);
  void copy_boxes(lock_type& lock, const planned_move& move, backing& source, backing& target,
                  const errand& task);
  void zero_boxes(lock_type& lock, const planned_move& move, backing& target, const errand& task);
  void wait_on_host(lock_type& lock, const fence_set& fences, source_line where);
  void tidy(lock_type& lock, source_line where);
  [[nodiscard]] std::vector<memory_set> sources_for(const replica& target);
  [[nodiscard]] static std::shared_ptr<queue> queue_to_read(device_state& device,
                                                            const fence_set& earlier,
                                                            bool host_waits);

  // storage_elements.cpp
  [[noreturn]] void fail_out_of_bounds(const storage_view& view, const index* at) const;
  [[noreturn]] void fail_old_proxy(source_line where) const;
  [[nodiscard]] bool is_out_of_date(const proxy_age& age) const noexcept;
  [[nodiscard]] memory_set holders_of(index offset) const noexcept {
    return validity_.size() == 1 ? validity_.summarize(shape_.whole()).everywhere
                                 : validity_.at(shape_.point_at(offset));
  }
  void admit_element(lock_type& lock, const storage_view& view, const index* at, access_mode mode,
                     source_line where);
  /// These two return false if they had to wait, so that the caller must look again. The write
  /// takes the host out of `owed` if it could store the value now.
  bool try_read(lock_type& lock, const storage_view& view, index offset, void* value,
                source_line where);
  bool try_write_mirror(lock_type& lock, index offset, const void* value, memory_set& owed,
                        source_line where);

  // storage_fetch.cpp
  void fetch(lock_type& lock, const storage_view& view, index offset, void* value,
             source_line where);
  void exchange_on_device(lock_type& lock, index offset, const void* value, void* old,
                          source_line where);
  /// Calls `read`, which waits for a few bytes, with a stream that follows `earlier`. Unlocked.
  template <class Read>
  void read_after(const fence_set& earlier, device_state& device, index bytes, source_line where,
                  const Read& read);
  [[nodiscard]] bool may_read_ahead(const box& bounds, index needed, const replica& source) const;
  [[nodiscard]] progression widest_safe(progression wish, const storage_view& view,
                                        const replica& source) const;
  [[nodiscard]] fetch_plan plan_fetch(const storage_view& view, index offset,
                                      const replica& source);
  /// Unlocked. It gives up the claim once the copies are enqueued, and then waits for them.
  std::vector<std::byte> fetch_by_copies(const fetch_plan& plan, backing& memory,
                                         const fence_set& writers, std::optional<claim>& mine,
                                         source_line where);

  // storage_delivery.cpp
  void deliver_to_device(lock_type& lock, const box& where, replica& target, const errand& task);
  void deliver_to_host(lock_type& lock, const box& where, source_line line);
  void deliver_all(lock_type& lock, source_line where);

  // storage_memory.cpp
  void allocate(lock_type& lock, replica& copy, const queue* on, bool dense_use);
  [[nodiscard]] std::unique_ptr<backing> new_backing(device_state* device, const queue* on,
                                                     index bytes);
  [[nodiscard]] region_map held_only_by(const replica& copy) const;
  void save_elsewhere(lock_type& lock, replica& copy, replica& refuge, source_line where,
                      motive why = motive::making_room);
  fence drop(lock_type& lock, replica& copy);
  void relocate(lock_type& lock, replica& copy, const region_map& kept, backing& fresh,
                source_line where);
  void replace_memory(lock_type& lock, replica& copy, std::unique_ptr<backing> fresh);
  void require_unused(const char* operation, source_line where, const replica* copy) const;

  // storage_wrapping.cpp
  void write_back(lock_type& lock, replica& copy, source_line where);
  void await_written_back(lock_type& lock, const device_state* device, const char* operation,
                          source_line where);
  void keep_only_unique(lock_type& lock, replica& copy, backing& fresh, source_line where);

  // storage_checks.cpp
  void check_opened(lock_type& lock, int ticket, const storage_view& view, const queue* on);
  void check_closing(int ticket, const queue* on) noexcept;
  void guard_stale_host_pages(const scope_entry& writer);

  // storage_resize.cpp
  void make_room(lock_type& lock, index bytes, index headroom, source_line where);

  spin_mutex mutex_;
  storage_view whole_;
  grid shape_;
  index reserved_bytes_ = 0;
  bool checked_ = is_checking();
  account account_;
  waste_watch watch_{account_};
  source_line made_at_;

  std::list<replica> replicas_;  ///< The host's first.
  region_map validity_;
  index tidy_at_ = most_pieces;
  open_scopes scopes_;
  pending_writes pending_;
  read_ahead cache_;
  probe_list probes_;

  spin_condition changed_;
  std::vector<const box*> claims_;
  bool all_claimed_ = false;

  /// Threads that rely on the state across an unlocked step without a claim: writers that are still
  /// opening or may yet be undone, element reads that wait for a device, and allocations.
  int visitors_ = 0;

  /// Threads that are allocating device memory for it. Eviction must not wait for them, as they may
  /// be waiting for eviction.
  std::atomic<int> seeking_room_{0};

  std::atomic<int> views_{0};
  std::atomic<std::uint64_t> stamp_{0};
  pthread_t last_writer_{};
  const residents* resident_of_ = nullptr;  ///< Its lock guards these two.
  std::list<storage*>::iterator resident_entry_;
};

}  // namespace twin::detail
