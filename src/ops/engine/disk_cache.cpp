#include "ops/engine/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "base/environment.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

namespace fs = std::filesystem;

/// Of every file that the cache makes, and so of the only ones that it removes.
constexpr std::string_view entry_prefix = "twin-kernel-";

/// A measurement leaves this part of the limit free.
constexpr index parts_of_the_limit = 16;

/// What comes before a value in its file.
std::string heading_of(std::string_view key, std::string_view value) {
  const auto* const bytes = reinterpret_cast<const Bytef*>(value.data());
  return fmt::format("{:016x} {:08x}\n{}", key.size(), crc32_z(0, bytes, value.size()), key);
}

fs::path kernel_folder() {
  if (const auto chosen = text_setting("TWIN_KERNEL_CACHE")) return *chosen;
  if (const auto caches = text_setting("XDG_CACHE_HOME")) return fs::path(*caches) / "twinarray";
  if (const auto home = text_setting("HOME")) return fs::path(*home) / ".cache/twinarray";
  return {};
}

}  // namespace

disk_cache::disk_cache(fs::path folder, index most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {}

disk_cache& disk_cache::of_kernels() {
  static auto* const only =
      new disk_cache(kernel_folder(), size_setting("TWIN_KERNEL_CACHE_SIZE").value_or(256 * MiB));
  return *only;
}

bool disk_cache::is_usable() const {
  struct stat folder{};
  return most_bytes_ > 0 && ::stat(folder_.c_str(), &folder) == 0 && folder.st_uid == geteuid() &&
         (folder.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path disk_cache::file_of(std::string_view key) const {
  return folder_ / fmt::format("{}{:016x}", entry_prefix, std::hash<std::string_view>()(key));
}

std::optional<std::string> disk_cache::find(std::string_view key) const {
  if (!is_usable()) return std::nullopt;
  const fs::path file = file_of(key);
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(file, failure);
  const std::size_t heading = heading_of(key, {}).size();
  if (failure || size < heading || size > unsigned_size(most_bytes_)) return std::nullopt;
  std::string content(size, '\0');
  std::ifstream(file, std::ios::binary).read(content.data(), std::ssize(content));
  if (!content.starts_with(heading_of(key, std::string_view(content).substr(heading)))) {
    return std::nullopt;
  }
  fs::last_write_time(file, fs::file_time_type::clock::now(), failure);
  return content.substr(heading);
}

void disk_cache::store(std::string_view key, std::string_view value) {
  const std::string content = heading_of(key, value).append(value);
  if (folder_.empty() || std::ssize(content) > most_bytes_) return;
  std::error_code failure;
  fs::create_directories((folder_ / "").parent_path().parent_path(), failure);
  ::mkdir(folder_.c_str(), S_IRWXU);
  if (!is_usable()) return;

  const fs::path file = file_of(key);
  std::string draft = file.string() + "-XXXXXX";
  const int descriptor = ::mkstemp(draft.data());
  if (descriptor < 0) return;
  const bool written = ::write(descriptor, content.data(), content.size()) == std::ssize(content);
  if (::close(descriptor) != 0 || !written || ::rename(draft.c_str(), file.c_str()) != 0) {
    ::unlink(draft.c_str());
  }
  const index left = allowance_ -= std::ssize(content);
  if (left < 0) {
    allowance_ = most_bytes_ / parts_of_the_limit;
    prune();
  }
}

void disk_cache::prune() const {
  struct entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path file;
  };
  std::vector<entry> entries;
  std::error_code failure;
  for (fs::directory_iterator next(folder_, failure); !failure && next != fs::directory_iterator();
       next.increment(failure)) {
    if (!next->path().filename().string().starts_with(entry_prefix)) continue;
    std::error_code gone;  // Another process may have removed it.
    const entry found{next->last_write_time(gone), next->file_size(gone), next->path()};
    if (!gone) entries.push_back(found);
  }
  std::ranges::sort(entries, std::greater(), &entry::used);
  std::uintmax_t total = 0;
  for (const entry& each : entries) {
    total += each.bytes;
    if (total > unsigned_size(most_bytes_ - most_bytes_ / parts_of_the_limit)) {
      fs::remove(each.file, failure);
    }
  }
}

}  // namespace twin::detail
