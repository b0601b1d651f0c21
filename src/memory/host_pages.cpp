#include "memory/host_pages.hpp"

#include <sys/mman.h>

#include "base/sizes.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

constexpr index huge_page = 2 * MiB;

std::byte* map_aligned(index bytes) {
  const index slack = bytes >= huge_page ? huge_page : 0;
  void* mapped = mmap(nullptr, unsigned_size(bytes + slack), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    fail<out_of_memory>("twin: the host has no room for {} ({} bytes)", bytes_text(bytes), bytes);
  }
  auto* begin = static_cast<std::byte*>(mapped);
  if (slack == 0) return begin;
  const auto lead = static_cast<index>(-reinterpret_cast<std::uintptr_t>(begin) % huge_page);
  if (lead > 0) munmap(begin, unsigned_size(lead));
  munmap(begin + lead + bytes, unsigned_size(slack - lead));
  return begin + lead;
}

}  // namespace

host_pages::host_pages(index bytes)
    : data_(map_aligned(bytes)), bytes_(bytes), pins_(std::in_place, data_, bytes) {}

host_pages::~host_pages() {
  pins_.reset();
  munmap(data_, unsigned_size(bytes_));
}

void expect_dense_use(std::byte* data, index bytes) noexcept {
  if (bytes >= huge_page) madvise(data, unsigned_size(bytes), MADV_HUGEPAGE);
}

}  // namespace twin::detail
