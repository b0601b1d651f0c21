#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "device/device_state.hpp"

namespace twin::detail {

/// Whether a pinning may take the total past `pinned_memory_limit()`. Staging may: it is small, and
/// it is what makes memory past the limit usable.
enum class pin_limit : std::uint8_t { obeyed, ignored };

/// Host memory is pinned, and so made resident, once copies have touched this fraction of it.
inline constexpr index pin_fraction = 16;

/// Pins a range of host memory in place on request, and unpins it on destruction, which may wait
/// for the whole device. Each platform pins the range separately.
class pinning {
 public:
  /// With `read_only`, no page is dirtied, and no device may write to the range while it is pinned.
  pinning(std::byte* data, index bytes, page_access access = page_access::read_write) noexcept
      : data_(data), bytes_(bytes), access_(access) {}
  ~pinning();

  pinning(const pinning&) = delete;
  pinning& operator=(const pinning&) = delete;

  [[nodiscard]] bool holds_for(const device_state& device) const noexcept {
    const device_state* by = pinned_by_[platform_index(device.kind())];
    return by != nullptr && !by->driver().is_inherited();
  }
  [[nodiscard]] bool holds_for_any() const noexcept { return is_pinned_; }

  [[nodiscard]] bool has_failed() const noexcept { return pin_failures_ > 0; }

  /// Pins the range unless it is pinned already. May wait. False only costs speed.
  bool ensure(device_state& device, pin_limit limit);

 private:
  std::byte* data_;
  index bytes_;
  page_access access_;
  std::mutex mutex_;
  std::array<std::atomic<device_state*>, max_platforms> pinned_by_{};
  std::atomic<bool> is_pinned_{false};
  std::atomic<int> pin_failures_{0};
};

}  // namespace twin::detail
