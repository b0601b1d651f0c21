#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "device/device_state.hpp"

namespace twin::detail {

/// Whether a pinning may take the total past `pinned_memory_limit()`. Staging may: it is small, and
/// it is what makes memory past the limit usable.
enum class pin_limit : std::uint8_t { obeyed, ignored };

/// Pins a range of host memory in place on request, and unpins it on destruction, which may wait
/// for the whole device. CUDA and `sim` each keep their own record of what is pinned.
class pinning {
 public:
  /// With `read_only`, no page is dirtied, and no device may write to the range while it is pinned.
  pinning(std::byte* data, index bytes, page_access access = page_access::read_write) noexcept
      : data_(data), bytes_(bytes), access_(access) {}
  ~pinning();

  pinning(const pinning&) = delete;
  pinning& operator=(const pinning&) = delete;

  [[nodiscard]] bool holds_for(const device_state& device) const noexcept {
    return pinned_by_[family(device)] != nullptr &&
           !pinned_by_[family(device)].load()->is_inherited();
  }
  [[nodiscard]] bool holds_for_any() const noexcept {
    return pinned_by_[0] != nullptr || pinned_by_[1] != nullptr;
  }

  /// Pins the range unless it is pinned already. May wait. False only costs speed.
  bool ensure(device_state& device, pin_limit limit);

 private:
  static std::size_t family(const device_state& device) noexcept {
    return device.kind() == device_kind::cuda ? 0 : 1;
  }

  std::byte* data_;
  index bytes_;
  page_access access_;
  std::mutex mutex_;
  std::array<std::atomic<backend*>, 2> pinned_by_{};
  int refusals_ = 0;
};

}  // namespace twin::detail
