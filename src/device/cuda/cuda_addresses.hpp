#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "device/address_space.hpp"
#include "device/backend.hpp"
#include "device/cuda/driver_api.hpp"

namespace twin::detail::cuda {

/// A GPU's virtual memory management. Its memory is for that GPU alone, and no peer's kernels.
class cuda_addresses final : public address_space {
 public:
  /// The granularity is 0 if the GPU has none.
  cuda_addresses(backend& gpu, int ordinal);

  [[nodiscard]] index granularity() const noexcept override { return granularity_; }

  std::byte* reserve(index bytes) override;
  void release(std::byte* range, index bytes) noexcept override;
  bool map(std::byte* at, index bytes) override;
  void unmap(std::byte* at, index bytes) noexcept override;

  /// Frees the memory that was kept for the next `map`.
  void trim() noexcept;

 private:
  struct frame {
    CUmemGenericAllocationHandle handle = 0;
    index bytes = 0;
  };

  /// It has no bytes if there is no room.
  frame take(index bytes);
  void put_back(frame unused) noexcept;
  void destroy(frame unused) noexcept;

  backend* gpu_;
  CUmemAllocationProp properties_{};
  index granularity_ = 0;
  std::mutex mutex_;
  std::map<const std::byte*, frame> mapped_;
  std::vector<frame> spare_;
};

}  // namespace twin::detail::cuda
