#pragma once

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "base/sizes.hpp"
#include "region/box.hpp"

namespace twin::detail {

/// Evenly spaced flat offsets.
struct progression {
  index first = 0;
  index stride = 1;
  index count = 1;

  [[nodiscard]] geometry as_view() const noexcept { return {1, first, {count}, {stride}}; }

  /// Which of the offsets `offset` is, if any.
  [[nodiscard]] std::optional<index> position_of(index offset) const noexcept {
    index position = offset - first;
    if (stride != 1) {
      if (position % stride != 0) return std::nullopt;
      position /= stride;
    }
    return position >= 0 && position < count ? std::optional(position) : std::nullopt;
  }

  friend bool operator==(const progression&, const progression&) = default;
};

/// Elements that host reads have fetched from a device. They are kept here, not in the host's
/// replica, so they never fragment the validity map. Several windows serve a loop that reads in
/// several places.
class read_cache {
 public:
  struct window {
    progression offsets;
    std::vector<std::byte> values;
    box bounds;
  };

  explicit read_cache(index element_size) noexcept : element_size_(element_size) {}

  read_cache(const read_cache&) = delete;
  read_cache& operator=(const read_cache&) = delete;

  /// The element's value, or null.
  [[nodiscard]] const std::byte* find(index offset) const noexcept {
    for (const window& each : std::views::reverse(windows_)) {
      if (const auto position = each.offsets.position_of(offset)) {
        return each.values.data() + *position * element_size_;
      }
    }
    return nullptr;
  }

  /// The values of consecutive elements.
  struct run {
    index first = 0;
    index count = 0;
    const std::byte* values = nullptr;
  };

  /// The newest window if its elements are consecutive, and otherwise an empty run.
  [[nodiscard]] const run& newest_run() const noexcept { return newest_run_; }

  /// Oldest first.
  [[nodiscard]] std::span<const window> windows() const noexcept { return windows_; }

  /// Grows whenever `invalidate` forgets a window.
  [[nodiscard]] unsigned invalidations() const noexcept { return invalidations_; }

  /// An empty vector for `bytes` of values, with the memory of a forgotten window if they are many.
  /// Fresh pages would cost a loop over a whole array half as much again as its reads.
  [[nodiscard]] std::vector<std::byte> take_room(index bytes) noexcept {
    if (bytes < fewest_to_reuse || spare_.empty()) return {};
    std::vector<std::byte> room = std::move(spare_.back());
    spare_.pop_back();
    room.clear();
    return room;
  }

  void store(window fetched) {
    if (std::ssize(fetched.values) >= fewest_to_reuse) spare_.reserve(most_windows);
    if (windows_.size() == most_windows) windows_.erase(windows_.begin());
    windows_.push_back(std::move(fetched));
    find_newest_run();
  }

  /// Keeps the windows true after an element write.
  void update(index offset, const void* value) noexcept {
    for (window& each : windows_) {
      if (const auto position = each.offsets.position_of(offset)) {
        copy_element(each.values.data() + *position * element_size_, value, element_size_);
      }
    }
  }

  /// Forgets the windows that overlap a region that is being written.
  void invalidate(const box& written) noexcept {
    const auto is_hit = [&](const window& each) { return each.bounds.overlaps(written); };
    if (std::ranges::none_of(windows_, is_hit)) return;
    for (window& each : std::views::reverse(windows_)) {
      const bool is_kept = is_hit(each) && std::ssize(each.values) >= fewest_to_reuse &&
                           spare_.size() < spare_.capacity();
      if (is_kept) spare_.push_back(std::move(each.values));
    }
    std::erase_if(windows_, is_hit);
    ++invalidations_;
    find_newest_run();
  }

 private:
  static constexpr std::size_t most_windows = 8;
  static constexpr index fewest_to_reuse = 64 * KiB;

  void find_newest_run() noexcept {
    newest_run_ = {};
    if (windows_.empty()) return;
    const auto& [offsets, values, bounds] = windows_.back();
    if (offsets.stride == 1) newest_run_ = {offsets.first, offsets.count, values.data()};
  }

  index element_size_;
  run newest_run_;
  std::vector<window> windows_;
  std::vector<std::vector<std::byte>> spare_;  ///< The oldest window's last.
  unsigned invalidations_ = 0;
};

}  // namespace twin::detail
