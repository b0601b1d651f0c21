#pragma once

#include <atomic>
#include <map>

#include "base/page_guard.hpp"
#include "base/process.hpp"
#include "base/sizes.hpp"
#include "device/address_space.hpp"

namespace twin::detail {

class sim_backend;

/// A simulated GPU's virtual memory. A touch of addresses that are not mapped faults the device.
/// Queued work runs late, so that also catches an unmap that overtakes it.
class sim_addresses final : public address_space {
 public:
  explicit sim_addresses(sim_backend& device) noexcept : device_(&device) {}

  void set_granularity(index bytes) noexcept { granularity_ = bytes; }
  [[nodiscard]] index granularity() const noexcept override { return granularity_; }

  std::byte* reserve(index bytes) override;
  void release(std::byte* range, index bytes) noexcept override;
  bool map(std::byte* at, index bytes) override;
  void unmap(std::byte* at, index bytes) noexcept override;

 private:
  sim_backend* device_;
  std::atomic<index> granularity_{2 * MiB};
  fork_safe_mutex mutex_;
  std::map<const std::byte*, page_trap> traps_;
};

}  // namespace twin::detail
