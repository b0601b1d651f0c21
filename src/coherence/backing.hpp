#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "coherence/memory_checks.hpp"
#include "coherence/use_list.hpp"
#include "coherence/wrapped_range.hpp"
#include "memory/device_block.hpp"
#include "memory/host_block.hpp"

namespace twin::detail {

/// The memory behind one place's copy of a storage, and the device work that uses it. The library's
/// own memory is freed after that work, without waiting for it.
class backing {
 public:
  /// The library's memory, dense: on `on`'s device, or on the host if that is null. May evict.
  backing(const queue* on, const grid& shape, index capacity_bytes);

  /// The caller's memory. `strides` are in the storage's own order. Throws access_error if it is
  /// not in the memory of `device`, which is null for the host, or if it is wrapped already.
  backing(device_state* device, foreign_memory memory, const grid& shape, const indices& strides,
          index element_size, source_line where);

  /// Waits if the memory is the caller's.
  ~backing();

  backing(const backing&) = delete;
  backing& operator=(const backing&) = delete;

  /// Null for the host.
  [[nodiscard]] device_state* device() const noexcept { return device_; }
  [[nodiscard]] std::byte* data() const noexcept { return data_; }
  [[nodiscard]] index capacity_bytes() const noexcept { return capacity_bytes_; }
  /// The spare bytes before and after the data, where checked mode looks for stray writes.
  [[nodiscard]] index margin() const noexcept { return margin_; }
  [[nodiscard]] const indices& strides() const noexcept { return strides_; }
  [[nodiscard]] bool is_dense() const noexcept { return dense_; }
  [[nodiscard]] bool is_foreign() const noexcept { return foreign_ != nullptr; }
  [[nodiscard]] bool is_read_only() const noexcept {
    return foreign_ && foreign_->memory.read_only;
  }

  /// The offset here, in elements, of the element at a flat offset of the storage.
  [[nodiscard]] index offset_of(const grid& shape, index flat) const noexcept {
    return dense_ ? flat : shape.dot(shape.point_at(flat), strides_);
  }

  /// The space that this memory is in for a copy with `other`. A mirror is first pinned if the
  /// pages that its copies have touched make that worthwhile, or if `pin_now`. May wait.
  memory_space space_for(device_state& other, const strided_copy& copy, bool pin_now);

  /// Pins host memory for copies with `device`, and says whether it is pinned. Nothing else pins
  /// the caller's memory: CUDA refuses the program's own copy of a block that is pinned in part.
  bool pin_for(device_state& device);

  void expect_dense_use() const noexcept;

  /// Adds what a use of `where` must follow, the allocation included.
  void conflicts(const box& where, use_kind kind, const timeline* own, fence_set& out) const {
    if (born_.line.get() != own) out.add(born_);
    uses.conflicts(where, kind, own, out);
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
  void before_write(const box& where, const queue* on) const {
    before_read();
    if (checks) checks->excuse(where, on != nullptr ? on->line().get() : nullptr);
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
                  index element_size, source_line where);

    foreign_memory memory;
    wrapped_range range;
    memory_space space;
    pinning pins;
  };

  [[nodiscard]] fence_set all_uses() const;
  void start_checks(const queue& on, index bytes);

  device_state* device_;
  std::byte* data_ = nullptr;
  index capacity_bytes_ = 0;
  index margin_ = 0;
  indices strides_;
  bool dense_ = true;
  fence born_;
  std::atomic<index> touched_bytes_{0};

  device_block on_device_;
  host_block on_host_;
  std::unique_ptr<foreign_state> foreign_;
};

}  // namespace twin::detail
