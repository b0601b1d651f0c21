#pragma once

#include <cstddef>
#include <twin/shape.hpp>

namespace twin::detail {

/// A device's virtual memory: ranges of addresses that get memory piece by piece. Each call takes
/// effect at once, whatever the streams are doing, so the caller must order them. Addresses and
/// sizes are multiples of the granularity.
class address_space {
 public:
  address_space() = default;
  address_space(const address_space&) = delete;
  address_space& operator=(const address_space&) = delete;
  virtual ~address_space() = default;

  /// A power of two.
  [[nodiscard]] virtual index granularity() const noexcept = 0;

  /// Null if there are not so many addresses.
  virtual std::byte* reserve(index bytes) = 0;

  /// Nothing in the range may be mapped.
  virtual void release(std::byte* range, index bytes) noexcept = 0;

  /// False if the device has no room.
  virtual bool map(std::byte* at, index bytes) = 0;

  /// Undoes one `map`. No work may still use the memory.
  virtual void unmap(std::byte* at, index bytes) noexcept = 0;
};

}  // namespace twin::detail
