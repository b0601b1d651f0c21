#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <twin/allocator.hpp>
#include <unordered_map>

#include "device/backend.hpp"

namespace twin::detail {

/// Where a device's memory comes from: its backend, or the program's own allocator. Its two calls
/// have the meaning of the backend's.
class memory_source {
 public:
  explicit memory_source(backend* driver) noexcept : driver_(driver) {}

  /// With empty functions it goes back to the backend.
  void choose(device_allocator source);

  /// The backend's, unless the program's own allocator is to give all memory.
  [[nodiscard]] address_space* addresses() const;

  std::byte* allocate(stream_handle stream, index bytes) {
    return was_ever_chosen_ ? allocate_as_chosen(stream, bytes) : driver_->allocate(stream, bytes);
  }

  void deallocate(stream_handle stream, std::byte* data, index bytes) {
    if (!was_ever_chosen_ || !give_back(stream, data)) driver_->deallocate(stream, data, bytes);
  }

 private:
  struct loan {
    std::shared_ptr<const device_allocator> lender;
    std::size_t bytes = 0;
  };

  std::byte* allocate_as_chosen(stream_handle stream, index bytes);

  /// False if the memory is the backend's.
  bool give_back(stream_handle stream, std::byte* data);

  backend* driver_;
  std::atomic<bool> was_ever_chosen_{false};
  mutable std::mutex mutex_;
  std::shared_ptr<const device_allocator> chosen_;
  std::unordered_map<void*, loan> loans_;
};

}  // namespace twin::detail
