#pragma once
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <twin/attributes.hpp>
namespace twin {
namespace detail {
class device_state;
}
enum class device_kind : std::uint8_t { cpu, cuda, sim };
class TWIN_API device {
 public:
  static device cuda(int ordinal = 0);
  static device cpu();
  static device sim(int ordinal = 0);
  static device named(std::string_view name);
  static int cuda_count();
  [[nodiscard]] device_kind kind() const noexcept;
  [[nodiscard]] int ordinal() const noexcept;
  [[nodiscard]] const std::string& name() const noexcept;
  [[nodiscard]] std::string description() const;
  friend bool operator==(const device&, const device&) = default;
  explicit device(detail::device_state& state) noexcept : state_(&state) {}
  [[nodiscard]] detail::device_state& state() const noexcept { return *state_; }
 private:
  detail::device_state* state_;
};
TWIN_API device default_device();
TWIN_API std::ostream& operator<<(std::ostream& out, const device& value);
}  // namespace twin
