#pragma once
#include <memory>
#include <string>
#include <twin/attributes.hpp>
#include <twin/device.hpp>
#include <twin/stream.hpp>
namespace twin {
struct host_t {
  explicit host_t() = default;
};
inline constexpr host_t host{};
class TWIN_API place {
 public:
  place(host_t /*host*/) noexcept {}
  place(const twin::device& device) noexcept;
  place(const twin::stream& stream) noexcept : queue_(stream.queue()) {}
  [[nodiscard]] bool is_host() const noexcept { return queue_ == nullptr; }
  [[nodiscard]] twin::device device() const;
  [[nodiscard]] twin::stream stream() const;
  [[nodiscard]] std::string name() const;
  friend bool operator==(const place& a, const place& b) noexcept { return a.queue_ == b.queue_; }
  [[nodiscard]] const std::shared_ptr<detail::queue>& queue() const noexcept { return queue_; }
 private:
  std::shared_ptr<detail::queue> queue_;
};
TWIN_API place current_place();
class TWIN_API use {
 public:
  [[nodiscard]] explicit use(place where) noexcept;
  ~use();
  use(const use&) = delete;
  use& operator=(const use&) = delete;
 private:
  place place_;
  const place* previous_;
};
}  // namespace twin
