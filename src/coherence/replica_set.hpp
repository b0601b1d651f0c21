#pragma once

#include <algorithm>
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "coherence/replica_memory.hpp"
#include "coherence/residents.hpp"
#include "coherence/storage_context.hpp"

namespace twin::detail {

/// A storage's copy of its elements on the host or on one device. The record stays, with its bit,
/// when its memory is freed. A device has one for the whole storage, and perhaps some windows.
struct replica {
  device_state* device = nullptr;  ///< Null for the host.
  replica_mask bit = host_replica;
  std::unique_ptr<replica_memory> memory;
  bool allocating = false;
  bool written_back = false;  ///< Whether it was saved in expectation of its eviction.
  int holds = 0;              ///< While there are any, its memory keeps its address.
  std::uint64_t last_used = 0;
  bool is_window = false;
  box window{};                 ///< The only elements that a window can hold.
  std::vector<box> held_parts;  ///< Those of the holds that keep only some of its pages.

  [[nodiscard]] bool is_paged() const noexcept { return memory && memory->pages() != nullptr; }
  [[nodiscard]] bool is_partial() const noexcept { return is_window || is_paged(); }
  [[nodiscard]] bool is_held_whole() const noexcept { return holds > std::ssize(held_parts); }
  [[nodiscard]] bool is_lost() const noexcept {
    return device != nullptr && device->driver().is_lost();
  }
  [[nodiscard]] bool is_wrapped() const noexcept { return memory && memory->is_foreign(); }
};

/// Memory that is no replica's yet, or no more. It is freed with the lock open, as that may wait.
class spare_memory {
 public:
  explicit spare_memory(access_gate::lock& held) noexcept : held_(&held) {}
  ~spare_memory() {
    if (!memory) return;
    const access_gate::unlocked meanwhile(*held_);
    memory.reset();
  }

  spare_memory(const spare_memory&) = delete;
  spare_memory& operator=(const spare_memory&) = delete;

  std::unique_ptr<replica_memory> memory;

 private:
  access_gate::lock* held_;
};

/// The replicas of one storage. It alone allocates, replaces and frees their memory, and it tells
/// the coherence state when one goes. Members need the storage's lock unless they say otherwise,
/// and those that are given it may open it.
class replica_set {
 public:
  using lock = access_gate::lock;

  explicit replica_set(storage_context& context) : context_(&context), replicas_(1) {}

  replica_set(const replica_set&) = delete;
  replica_set& operator=(const replica_set&) = delete;

  /// The host's first.
  [[nodiscard]] const std::list<replica>& all() const noexcept { return replicas_; }
  [[nodiscard]] const replica& host() const noexcept { return replicas_.front(); }

  /// The one for the whole storage.
  [[nodiscard]] const replica* find(const device_state* device) const noexcept {
    const auto found = std::ranges::find_if(
        replicas_, [&](const replica& each) { return each.device == device && !each.is_window; });
    return found == replicas_.end() ? nullptr : &*found;
  }
  [[nodiscard]] const replica& with_bit(replica_mask bit) const noexcept {
    return *std::ranges::find(replicas_, bit, &replica::bit);
  }

  /// The replica there, which has no memory if it is new.
  const replica& on(device_state* device) {
    const replica* const known = find(device);
    return known != nullptr ? *known : add(device);
  }

  /// The replica for a use there, if there is no choice to make.
  [[nodiscard]] const replica* only_choice(device_state* device, const box& region) {
    const replica& whole = on(device);
    const bool is_plain =
        window_count_ == 0 && (whole.memory ? !whole.is_paged() : region == context_->everything());
    return is_plain || device == nullptr ? &whole : nullptr;
  }

  /// A window for `region`, with no memory yet. If the storage has its most, it evicts one instead
  /// and gives null. Throws out_of_memory if all are in use.
  const replica* free_window(lock& held, device_state& device, const box& region);

  /// The bits of the replicas there.
  [[nodiscard]] replica_mask bits_on(const device_state* device) const noexcept;

  /// Those of the other replicas that are not lost, the zeros among them.
  [[nodiscard]] replica_mask usable_besides(const replica& which) const noexcept;

  /// For one that is paged.
  [[nodiscard]] page_layout layout_of(const replica& which) const noexcept {
    return {context_->shape(), context_->element_size(),
            which.memory->pages()->block->page_bytes()};
  }

  [[nodiscard]] bool has_memory(const replica& which, const box& region) const noexcept {
    if (!which.is_paged()) return which.memory != nullptr;
    return which.memory->pages()->table.has_all(layout_of(which).span_of(region));
  }

  /// The usable replica that holds most of `region`, or null if none holds any.
  [[nodiscard]] const replica* fullest(const box& region, const device_state* preferred) const;

  /// One of `holders`, which must all be on devices; a lost one only if there is no other.
  [[nodiscard]] const replica& best_of(replica_mask holders) const noexcept;

  /// A validity map with only the elements that would be lost with `which`.
  [[nodiscard]] region_map held_only_by(const replica& which) const;

  /// Throws access_error if a scope or a hold uses `which`, or any replica if that is null.
  void require_unused(const char* operation, source_line location, const replica* which) const;

  void note_use(const replica& which, const box& region) noexcept {
    edit(which).last_used = residents::now();
    if (which.is_paged()) note_use_of_pages(which, region);
  }

  /// Gives `which` memory for `region`, which it keeps until `let_go`. With no region it is all.
  void hold(lock& held, const replica& which, const queue* on, first_use use, const box* region);
  void let_go(const replica& which, const box* region) noexcept;

  /// Gives `which` memory for `region`, or for all, unless it has it. May evict. A scope, a hold or
  /// a claim must keep the pages of that region.
  void allocate(lock& held, const replica& which, const queue* on, first_use use,
                const box* region = nullptr);

  /// Later allocations are at least this large.
  void reserve(index bytes) noexcept { reserved_bytes_ = std::max(reserved_bytes_, bytes); }

  /// Memory for `replace_memory`. The lock must be open. May evict.
  [[nodiscard]] std::unique_ptr<replica_memory> new_memory(device_state* device, const queue* on,
                                                           index bytes,
                                                           first_use use = first_use::sparse);

  /// These three need a claim on the whole storage. `drop` gives the point where the memory is
  /// free.
  void replace_memory(const replica& which, spare_memory& fresh) noexcept {
    std::swap(edit(which).memory, fresh.memory);
  }
  fence drop(lock& held, const replica& which);

  /// Saves on the host what only `which` holds, and drops it.
  void vacate(lock& held, const replica& which, source_line location, motive why);

  [[nodiscard]] bool is_seeking_room() const noexcept { return seeking_room_ > 0; }

  // For `residents`, whose lock keeps the storage alive. These take the storage's lock themselves.

  /// What it would take to evict its best victim on `device`. Empty if it has no memory there.
  [[nodiscard]] std::optional<eviction_offer> offer(const device_state& device,
                                                    const demand& need) const;

  /// Saves on the host what only that victim holds, and frees it. It opens `list_lock` as soon as
  /// a claim keeps the storage alive. Empty, with nothing done, if all has to stay.
  std::optional<eviction> try_evict(const device_state& device, const demand& need,
                                    std::unique_lock<std::mutex>& list_lock);

  /// The same for a whole replica, but it only starts the saving.
  void try_write_back(const device_state& device, std::unique_lock<std::mutex>& list_lock);

  [[nodiscard]] std::string name() const { return context_->stats.name(); }

  /// No eviction begins after this. The storage's lock must be open.
  void stop_evictions() noexcept;

 private:
  [[nodiscard]] static replica& edit(const replica& which) noexcept {
    return const_cast<replica&>(which);
  }
  const replica& add(device_state* device);
  void note_use_of_pages(const replica& which, const box& region) const noexcept;
  [[nodiscard]] std::unique_ptr<replica_memory> first_memory(lock& held, const replica& which,
                                                             const queue* on, first_use use,
                                                             const box& region);
  void map_pages(lock& held, const replica& which, const queue* on, const box& region);

  /// These need a claim on the part's bounds.
  fence evict_window(lock& held, const replica& window);
  void evict_page(lock& held, const replica& which, index page);

  storage_context* context_;
  std::list<replica> replicas_;
  index reserved_bytes_ = 0;
  int window_count_ = 0;

  /// Threads that are allocating device memory for it. Eviction must not wait for them, as they may
  /// be waiting for eviction.
  std::atomic<int> seeking_room_{0};
  residents::membership membership_;
};

}  // namespace twin::detail
