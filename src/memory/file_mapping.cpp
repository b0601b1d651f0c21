#include "memory/file_mapping.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <map>
#include <mutex>

#include "base/process.hpp"
#include "base/sizes.hpp"

namespace twin::detail {

namespace {

struct mapped_files {
  struct entry {
    index bytes;
    dev_t device;
    ino_t inode;
    page_access access;
  };

  /// A file that is mapped for writing has one mapping, so the first says it all.
  [[nodiscard]] std::optional<page_access> access_to(const struct stat& file) const {
    for (const auto& [address, each] : by_address) {
      if (each.device == file.st_dev && each.inode == file.st_ino) return each.access;
    }
    return std::nullopt;
  }

  fork_safe_mutex mutex;
  std::map<const std::byte*, entry> by_address;
};

}  // namespace

std::shared_ptr<file_mapping> file_mapping::map(int file, index bytes, page_access access) {
  struct stat status{};
  if (fstat(file, &status) != 0) return nullptr;
  const bool writes = access == page_access::read_write;
  auto mapping = std::make_shared<file_mapping>();
  auto& all = immortal<mapped_files>();
  const std::scoped_lock lock(all.mutex);
  if (const auto other = all.access_to(status);
      other && (writes || other == page_access::read_write)) {
    errno = EBUSY;
    return nullptr;
  }
  void* const data = mmap(nullptr, unsigned_size(bytes),
                          writes ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, file, 0);
  if (data == MAP_FAILED) return nullptr;
  mapping->data_ = static_cast<std::byte*>(data);
  mapping->bytes_ = bytes;
  all.by_address[mapping->data_] = {bytes, status.st_dev, status.st_ino, access};
  return mapping;
}

std::optional<page_access> file_mapping::access_to(const struct stat& file) {
  auto& all = immortal<mapped_files>();
  const std::scoped_lock lock(all.mutex);
  return all.access_to(file);
}

bool file_mapping::holds(const std::byte* address) {
  auto& all = immortal<mapped_files>();
  const std::scoped_lock lock(all.mutex);
  const auto after = all.by_address.upper_bound(address);
  if (after == all.by_address.begin()) return false;
  const auto& [begin, found] = *std::prev(after);
  return std::less<>()(address, begin + found.bytes);
}

file_mapping::~file_mapping() {
  if (data_ == nullptr) return;
  auto& all = immortal<mapped_files>();
  {
    const std::scoped_lock lock(all.mutex);
    all.by_address.erase(data_);
  }
  munmap(data_, unsigned_size(bytes_));
}

}  // namespace twin::detail
