#pragma once
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <twin/attributes.hpp>
#include <twin/shape.hpp>
#include <vector>
namespace twin {
enum class status : std::uint8_t {
  uninitialized,   ///< There is no copy there.
  unsynchronized,  ///< There is a copy, and all of it is stale.
  partial,         ///< Some elements are current and some stale.
  synchronized,    ///< Every element is current, or on its way.
};
enum class contents : std::uint8_t { current, stale };
struct transfer_stats {
  std::int64_t bytes_to_device = 0;
  std::int64_t bytes_to_host = 0;
  std::int64_t bytes_between_devices = 0;
  std::int64_t transfers = 0;
  std::int64_t host_waits = 0;
  friend bool operator==(const transfer_stats&, const transfer_stats&) = default;
  friend transfer_stats operator-(const transfer_stats& a, const transfer_stats& b) noexcept {
    return {a.bytes_to_device - b.bytes_to_device, a.bytes_to_host - b.bytes_to_host,
            a.bytes_between_devices - b.bytes_between_devices, a.transfers - b.transfers,
            a.host_waits - b.host_waits};
  }
};
struct array_info {
  struct copy {
    std::string place;
    twin::status status;
  };
  std::string type;
  std::vector<index> shape;
  twin::layout layout = twin::layout::row_major;
  index bytes = 0;
  std::string label;
  std::vector<copy> places;  ///< The host, then each device that the array has been used on.
  index pieces = 0;          ///< The size of the storage's validity map.
};
class kept_address {
 public:
  explicit kept_address(std::shared_ptr<void> hold) noexcept : hold_(std::move(hold)) {}
  void reset() noexcept { hold_.reset(); }
 private:
  std::shared_ptr<void> hold_;
};
TWIN_API transfer_stats stats();
TWIN_API const char* to_string(status value) noexcept;
TWIN_API std::ostream& operator<<(std::ostream& out, status value);
TWIN_API std::ostream& operator<<(std::ostream& out, const transfer_stats& value);
TWIN_API std::ostream& operator<<(std::ostream& out, const array_info& value);
}  // namespace twin
