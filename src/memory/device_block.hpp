#pragma once

#include <memory>
#include <span>

#include "device/device_state.hpp"

namespace twin::detail {

/// Device memory, counted against the device's budget.
class device_block {
 public:
  device_block() = default;

  /// Memory that work enqueued on `on` from now may use; other streams must follow that point. If
  /// there is no room it trims and evicts, which may wait. Throws out_of_memory.
  /// `margins` are extra bytes for checked mode, which the budget does not count.
  device_block(const queue& on, index bytes, index margins = 0);

  /// A few MiB for the library's own use, as by a copy that may be part of an eviction. They evict
  /// nothing and the budget does not count them. Throws out_of_memory.
  static device_block outside_budget(const queue& on, index bytes);

  device_block(device_block&& other) noexcept { *this = std::move(other); }
  device_block& operator=(device_block&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }

  /// Frees the memory as if nothing used it.
  ~device_block() { free_after({}); }

  [[nodiscard]] std::byte* data() const noexcept { return data_; }

  /// Frees the memory after the work now on `last_user`.
  void free_on(const queue& last_user) noexcept;

  /// Frees the memory after all of `uses`, without waiting. Returns the point where it is free.
  /// If a graph capture holds up a use, the free is deferred, the budget counts the memory until
  /// then, and the result is empty.
  fence free_after(std::span<const fence> uses) noexcept;

 private:
  void defer_free(std::span<const fence> uses) noexcept;

  device_state* device_ = nullptr;
  std::byte* data_ = nullptr;
  index bytes_ = 0;
};

/// Device memory for work on one stream, freed in order there at the end of a block.
class scratch {
 public:
  scratch(const queue& on, index bytes);
  scratch(const queue& on, device_block block) noexcept
      : on_(&on), block_(std::move(block)), data_(block_.data()) {}
  ~scratch() { block_.free_on(*on_); }

  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;

  [[nodiscard]] std::byte* data() const noexcept { return data_; }
  [[nodiscard]] memory_space space() const noexcept {
    return {memory_kind::device, &on_->device()};
  }

 private:
  const queue* on_;
  device_block block_;  ///< Empty if a graph keeps the memory.
  std::byte* data_ = nullptr;
};

}  // namespace twin::detail
