#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "coherence/memory_checks.hpp"
#include "coherence/page_table.hpp"
#include "coherence/use_list.hpp"
#include "coherence/wrapped_range.hpp"
#include "memory/device_block.hpp"
#include "memory/host_block.hpp"
#include "memory/paged_block.hpp"
#include "memory/pinned_parts.hpp"
#include "memory/touched_pages.hpp"

namespace twin::detail {

/// How much of new memory its first use touches.
enum class first_use : std::uint8_t {
  sparse,
  dense,
  write_all,  ///< On the stream that allocates, so every later use follows that one.
};

/// Device memory that is mapped only where it is used. An element is current in it only while its
/// pages are mapped.
struct paged_memory {
  std::shared_ptr<paged_block> block;
  page_table table;  ///< The storage's lock guards it.
};

/// The memory of one replica, and the device work that uses it. The library's
/// own memory is freed after that work, without waiting for it.
class replica_memory {
 public:
  /// The library's memory, dense: on `on`'s device, or on the host if that is null. May evict.
  replica_memory(const queue* on, const grid& shape, index capacity_bytes, first_use use);

  /// The library's memory for one box alone, packed. `data()` is where the storage's first element
  /// would be, so every element is found by the strides, as in any other memory. May evict.
  replica_memory(const queue& on, const box& window, index element_size);

  /// Addresses for the whole storage, dense, with no memory yet.
  replica_memory(device_state& device, const grid& shape, index bytes, index page_bytes,
                 page_table::stamp now);

  /// The caller's memory. `strides` are in the storage's own order. Throws access_error if it is
  /// not in the memory of `device`, which is null for the host, or if it is wrapped already.
  replica_memory(device_state* device, foreign_memory memory, const grid& shape,
                 const indices& strides, index element_size, source_line location);

  /// Waits if the memory is the caller's.
  ~replica_memory();

  replica_memory(const replica_memory&) = delete;
  replica_memory& operator=(const replica_memory&) = delete;

  /// Null for the host.
  [[nodiscard]] device_state* device() const noexcept { return device_; }
  [[nodiscard]] std::byte* data() const noexcept { return data_; }
  [[nodiscard]] index capacity_bytes() const noexcept { return capacity_bytes_; }
  /// The spare bytes before and after the data, where checked mode looks for stray writes.
  [[nodiscard]] index margin() const noexcept { return margin_; }
  [[nodiscard]] const indices& strides() const noexcept { return strides_; }
  [[nodiscard]] bool is_dense() const noexcept { return dense_; }
  /// Null unless it is paged.
  [[nodiscard]] paged_memory* pages() const noexcept { return pages_.get(); }
  [[nodiscard]] bool is_foreign() const noexcept { return foreign_ != nullptr; }
  [[nodiscard]] bool is_read_only() const noexcept {
    return foreign_ && foreign_->memory.read_only;
  }
  /// What keeps the caller's memory alive. Dropping the last copy runs the caller's code.
  [[nodiscard]] std::shared_ptr<void> foreign_owner() const noexcept {
    return foreign_ ? foreign_->memory.owner : nullptr;
  }

  /// The offset here, in elements, of the element at a flat offset of the storage.
  [[nodiscard]] index offset_of(const grid& shape, index flat) const noexcept {
    return dense_ ? flat : shape.dot(shape.point_at(flat), strides_);
  }

  /// The space that this memory is in as one `end` of a copy with `other`. The library's host
  /// memory is first pinned if its copies have made that worthwhile, or if `pin_now`. May wait.
  /// Memory with `parts` counts as pinned if any of that end is: only `carry_out` may rely on it.
  memory_space space_for(device_state& other, const strided_copy& copy, side end, bool pin_now);

  /// Pins host memory for copies with `device`, and says whether it is pinned. Nothing else pins
  /// the caller's memory: CUDA refuses the program's own copy of a block that is pinned in part.
  bool pin_for(device_state& device);

  /// Null unless it is host memory of the library's that is pinned in parts.
  [[nodiscard]] pinned_parts* parts() const noexcept { return parts_.get(); }

  void expect_dense_use() const noexcept;

  /// Adds what a use of `region` must follow, the allocation included.
  void conflicts(const box& region, use_kind kind, const timeline* own, fence_set& out) const {
    if (born_.timeline.get() != own) out.add(born_);
    uses.conflicts(region, kind, own, out);
  }

  /// Whether work on `stream` is in order already with every use, and with the allocation.
  [[nodiscard]] bool is_ordered_on(const timeline* stream) const noexcept {
    return born_.precedes(stream) && uses.all_precede(stream);
  }

  /// Tells checked mode that the library is about to read the memory, or to write part of it on
  /// `on`.
  void before_read() const noexcept {
    if (checks && checks->stale_pages) checks->stale_pages->open();
  }
  void before_write(const box& region, const queue* on) const {
    before_read();
    if (checks) checks->exempt(region, on != nullptr ? on->timeline().get() : nullptr);
  }

  /// Frees the library's device memory now, and gives the point where it is free.
  fence free_device_memory() noexcept;

  /// The storage's lock guards these three.
  use_list uses;
  bool holds_initial_zeros = false;       ///< Whether never-written elements are zero here already.
  std::unique_ptr<memory_checks> checks;  ///< Null outside checked mode.

 private:
  struct foreign_state {
    foreign_state(foreign_memory given, const grid& shape, const indices& strides,
                  index element_size, source_line location);

    foreign_memory memory;
    wrapped_range range;
    memory_space space;
    pinning pins;
  };

  [[nodiscard]] fence_set all_uses() const noexcept;
  /// The stream that allocated it, if it may be freed there now.
  [[nodiscard]] std::shared_ptr<queue> usable_home() const noexcept;
  [[nodiscard]] bool is_worth_pinning(const strided_copy& copy, side end);
  void start_checks(const queue& on, index bytes);

  device_state* device_;
  std::byte* data_ = nullptr;
  index capacity_bytes_ = 0;
  index margin_ = 0;
  indices strides_;
  bool dense_ = true;
  fence born_;
  std::atomic<index> staged_bytes_{0};
  touched_pages touched_;

  device_block on_device_;
  std::unique_ptr<paged_memory> pages_;
  host_block on_host_;
  std::unique_ptr<pinned_parts> parts_;
  std::unique_ptr<foreign_state> foreign_;
};

}  // namespace twin::detail
