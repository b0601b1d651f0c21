#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <twin/shape.hpp>

namespace twin::detail {

/// Values by key, as one file each in a folder that any number of the user's processes may share.
/// A file holds its whole key and a checksum, and appears by a rename, so a value is right or
/// absent. No fault of the file system is an error: it only makes a value absent.
class disk_cache {
 public:
  /// The folder is made at the first `store`. It is used only while it belongs to this user, and
  /// nobody else can write to it. With an empty path or no room, nothing is kept.
  disk_cache(std::filesystem::path folder, index most_bytes);

  /// The one that TWIN_KERNEL_CACHE and TWIN_KERNEL_CACHE_SIZE describe. Throws error for a bad
  /// size.
  static disk_cache& of_kernels();

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;

  /// May drop the entries that were used longest ago.
  void store(std::string_view key, std::string_view value);

 private:
  [[nodiscard]] bool is_usable() const;
  [[nodiscard]] std::filesystem::path file_of(std::string_view key) const;
  void prune() const;

  std::filesystem::path folder_;
  index most_bytes_;

  /// What this process may still write before it must measure the folder again.
  std::atomic<index> allowance_{0};
};

}  // namespace twin::detail
