#pragma once

#include <memory>
#include <vector>

#include "device/timeline.hpp"
#include "memory/host_pages.hpp"

namespace twin::detail {

/// Host memory that can be pinned in place: a replica, a staging buffer or a buffer's memory.
///
/// Pinning takes hundreds of microseconds and unpinning waits for the whole device. So small blocks
/// share slabs that are pinned as one, and some pinned blocks are kept for reuse. So are some
/// pageable ones, as fresh pages cost more than most passes over them.
class host_block {
 public:
  host_block() = default;

  /// Aligned to 256 bytes, or to `bytes` rounded up to a power of two if that is less. Throws
  /// out_of_memory.
  explicit host_block(index bytes);

  host_block(host_block&&) noexcept = default;
  host_block& operator=(host_block&& other) noexcept;

  /// Does not wait for the fences unless the block is large, or many others are waiting too.
  ~host_block();

  [[nodiscard]] explicit operator bool() const noexcept { return pages_ != nullptr; }
  [[nodiscard]] std::byte* data() const noexcept { return data_; }

  /// Whether it came filled with zeros.
  [[nodiscard]] bool came_zeroed() const noexcept { return zeroed_; }

  void expect_dense_use() const noexcept { pages_->expect_dense_use(); }

  [[nodiscard]] bool is_pinned_for(const device_state& device) const noexcept {
    return pages_->pins().holds_for(device);
  }

  /// May wait. False only costs speed.
  bool pin(device_state& device, pin_limit limit) const;

  /// Keeps the memory from being reused or unmapped until `use` is done.
  void keep_until(fence use) noexcept;

  /// Waits until those uses are done.
  void wait_for_uses();

 private:
  friend class host_pool;

  std::shared_ptr<host_pages> pages_;
  std::byte* data_ = nullptr;
  index bytes_ = 0;
  bool zeroed_ = false;
  std::vector<fence> uses_;
};

/// Unmaps the blocks and slabs that are kept for reuse. May wait.
void trim_host_blocks();

}  // namespace twin::detail
