#pragma once

// Counting device memory against a device's budget, and making room in it.

#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "device/device_state.hpp"

namespace twin::detail {

/// What is known of the data that needs room, by the clock of uses. The default counts all else as
/// less likely to be used than it is.
struct demand {
  /// When it was last used; or if it never was, when its array came to the device.
  std::uint64_t since = std::numeric_limits<std::uint64_t>::max();
  bool is_first_use = false;
};

/// How allocation asks the layer that owns arrays to evict one.
class evictor {
 public:
  evictor() = default;
  evictor(const evictor&) = delete;
  evictor& operator=(const evictor&) = delete;
  virtual ~evictor() = default;

  /// Frees one copy on `device` or a part of one, and gives the point where it is free; nothing if
  /// none can go.
  virtual std::optional<fence> evict_one(device_state& device, const demand& need) = 0;

  /// The largest holders of memory on `device` and why they stay, for an error message.
  virtual std::string largest_holders(const device_state& device) = 0;
};

/// `arrays` must never be destroyed.
void set_evictor(evictor& arrays) noexcept;

/// The budget, or all the device's memory if that is less.
index capacity_of(const device_state& device);

/// Adds `bytes` to the memory in use, and calls `allocate`, which says whether the device had room.
/// Until both have room it trims and evicts, which may wait. Throws out_of_memory.
void take_from_budget(const queue& on, index bytes, const demand& need,
                      const std::function<bool()>& allocate);

[[noreturn]] void fail_to_allocate(const device_state& device, index bytes);

}  // namespace twin::detail
