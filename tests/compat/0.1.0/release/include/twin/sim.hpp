#pragma once
#include <cstdint>
#include <twin/attributes.hpp>
#include <twin/device.hpp>
namespace twin::sim {
TWIN_API void seed(std::uint64_t value);
enum class failure : std::uint8_t {
  passing,  ///< That call alone fails, as an allocation or a pinning can.
  sticky,   ///< The device faults: its memory is lost and every later call fails.
};
TWIN_API void fail_call(const device& which, std::int64_t n, failure how = failure::passing);
TWIN_API std::int64_t call_count(const device& which);
}  // namespace twin::sim
