#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <memory>
#include <optional>

#include "device/platform.hpp"

namespace twin::detail {

/// A shared mapping of the start of a file. The process keeps a list of them, so that no file is
/// written behind the back of an array that maps it. Safe on any thread.
class file_mapping {
 public:
  /// Null, with `errno` set, if the system refuses; `errno` is then EBUSY if the file is mapped
  /// already and either mapping writes. `file` may be closed afterwards.
  [[nodiscard]] static std::shared_ptr<file_mapping> map(int file, index bytes, page_access access);

  /// What the mappings of a file may do to it, if it has any.
  [[nodiscard]] static std::optional<page_access> access_to(const struct stat& file);

  /// Whether an address is in one of the mappings.
  [[nodiscard]] static bool holds(const std::byte* address);

  file_mapping() = default;
  ~file_mapping();

  file_mapping(const file_mapping&) = delete;
  file_mapping& operator=(const file_mapping&) = delete;

  [[nodiscard]] std::byte* data() const noexcept { return data_; }

 private:
  std::byte* data_ = nullptr;
  index bytes_ = 0;
};

}  // namespace twin::detail
