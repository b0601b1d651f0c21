#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "coherence/element_io.hpp"
#include "coherence/placement.hpp"
#include "coherence/scope_io.hpp"
#include "coherence/wrapping.hpp"

namespace twin::detail {

/// The elements behind an array and its slices. It owns the shape and the parts that do the work,
/// and is the only way to them from outside this folder. Every member is safe on any thread.
class storage {
 public:
  /// Throws shape_error.
  storage(element_type type, std::span<const index> extents, layout order, source_line made_at);

  /// Writes back to the caller's memory, and waits if there is any.
  ~storage();

  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;

  [[nodiscard]] const storage_view& whole() const noexcept { return whole_; }
  [[nodiscard]] account& stats() noexcept { return context_.stats; }
  [[nodiscard]] scope_io& scopes() noexcept { return scopes_; }
  [[nodiscard]] element_io& elements() noexcept { return elements_; }

  /// Holds parts of the storage for an operation, against other threads. It may wait for theirs.
  template <class Tokens>
  void reserve(std::span<const access_gate::reservation::part> parts, Tokens& tokens) {
    tokens.emplace_back(context_.gate, parts);
  }

  /// Of the whole storage. The caller must have reserved a part of it.
  [[nodiscard]] index bytes() const noexcept { return context_.bytes(); }

  /// Notes that an operation, whose writing scope on a view of one element is open on `device`, has
  /// enqueued a kernel that sends the value.
  void expect_value(const storage_view& view, const device_state& device,
                    std::uint64_t ticket) noexcept {
    const lock held = context_.gate.enter();
    context_.state.sending({view.elements.offset, replicas_.find(&device)->bit, ticket});
  }

  // Deferred work. `deferrals` says what each is.

  [[nodiscard]] std::shared_ptr<deferred_work> deferred();
  void set_deferred(std::shared_ptr<deferred_work> work) noexcept;
  void set_deferred_running_here(bool is_running) noexcept;
  void add_readers(std::span<deferrals::reader> entries) noexcept;
  void remove_readers(std::span<deferrals::reader> entries) noexcept;

  /// Counts the handles of slices that deferred work holds. Once that work has started, they go as
  /// soon as the last thread that looked at it lets go, so `resize` waits for them.
  void count_deferred_slices(int change) noexcept { deferred_slices_ += change; }

  /// These two are for a view that the caller has reserved. The first takes no lock.
  [[nodiscard]] bool may_be_deferred_before(bool writes,
                                            const deferred_work* expected) const noexcept {
    // Its own work is never replaced by other work.
    return writes ? context_.deferred.any() : expected == nullptr && context_.deferred.is_pending();
  }
  [[nodiscard]] deferrals::obstacle deferred_before(const storage_view& view, bool writes,
                                                    const deferred_work* expected) noexcept {
    const lock held = context_.gate.enter();
    return context_.deferred.before(&view.cover, writes, expected);
  }

  /// Starts its own work, or that of its readers, so that a question sees it as done.
  void settle_deferred();

  /// Why work may not put off reading a view that the caller has reserved.
  [[nodiscard]] std::optional<unfused> obstacle_to_deferring(const storage_view& view);
  [[nodiscard]] bool has_memory_on(const device_state* device);
  [[nodiscard]] bool has_lost_replica();

  /// Makes a view, which must be handed to `drop_view` when it goes. `derive` gets the elements of
  /// `parent`, and gives those of the view.
  storage_view add_view(const storage_view& parent,
                        const std::function<geometry(const geometry&)>& derive);
  void drop_view() noexcept { --views_; }

  void resize(const storage_view& view, index extent, bool only_reserve, source_line location);

  /// Allocates the replica at `at`, and keeps it at its address until as many calls to `let_go`.
  void hold(const place& at);
  void let_go(const device_state* device) noexcept;

  /// Whether a view, which is not empty, could use a window. Nothing may resize the storage
  /// meanwhile.
  [[nodiscard]] bool may_pack(const storage_view& view) const noexcept {
    return is_lattice(context_.shape(), view.elements);
  }

  [[nodiscard]] residency_cost cost_on(const device_state& device, const box& region);

  /// The bytes of a box that the host holds and `device` lacks.
  [[nodiscard]] index bytes_to_upload(const device_state& device, const box& region);

  bool pin(const place& at);
  /// Releases the storage's memory there, unless something uses it. Says whether it did.
  bool try_vacate(const device_state& device, source_line location);
  void release(const place& at, source_line location);
  void attach(foreign_memory memory, const place& at, contents holds, source_line location);
  void detach(const place& at, source_line location);
  void substitute(void* data, const place& at, source_line location);
  void revert(source_line location);

  /// Whether any of the memory is the caller's.
  [[nodiscard]] bool wraps_memory();
  /// Whether the memory is the caller's and has gaps, so that flat offsets do not hold in it.
  [[nodiscard]] bool has_strided_memory();
  /// Whether a scope is open on any of a view's box, and whether one that writes is.
  [[nodiscard]] bool is_open(const storage_view& view);
  [[nodiscard]] bool is_being_written(const storage_view& view);

  [[nodiscard]] status status_at(const storage_view& view, const place& at);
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

  struct read_plan {
    device_state* source;  ///< Null for the host.
    index extra_bytes;     ///< What would move beyond the view's own elements; may be negative.
  };

  /// The replica from which a copy of a view to memory on `target` moves least.
  [[nodiscard]] read_plan cheapest_read(const storage_view& view, device_state* target);

 private:
  using lock = access_gate::lock;

  void write_back_at_end(lock& held) noexcept;
  [[nodiscard]] status status_of(const storage_view& view, const device_state* device) const;

  storage_view whole_;
  storage_context context_;
  replica_set replicas_{context_};
  scope_io scopes_{context_, replicas_};
  element_io elements_{context_, replicas_};
  std::unique_ptr<set_aside> own_;  ///< While it is substituted.
  std::atomic<int> views_{0};
  std::atomic<int> deferred_slices_{0};
  bool has_grown_ = false;  ///< Whether `resize` has had to move it before.
};

}  // namespace twin::detail
