#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/text.hpp"

namespace twin::detail::io {

/// Owns a file descriptor, or none if it is negative.
class descriptor {
 public:
  explicit descriptor(int number = -1) noexcept : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(other.release()) {}
  descriptor& operator=(descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor() {
    if (is_open()) close(number_);
  }

  [[nodiscard]] bool is_open() const noexcept { return number_ >= 0; }
  [[nodiscard]] int get() const noexcept { return number_; }
  int release() noexcept { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// What `errno` says, such as "No such file or directory".
inline std::string system_reason() { return std::generic_category().message(errno); }

/// Throws a format_error that reads "`subject`: reason" unless the system's last call `succeeded`.
inline void require_success(bool succeeded, const std::string& subject) {
  if (!succeeded) fail<format_error>("{}: {}", subject, system_reason());
}

/// Goes on after short writes and signals. If it fails, `errno` says why.
[[nodiscard]] inline bool write_all(int file, std::string_view bytes) noexcept {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace twin::detail::io
