#include "device/sim/sim_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <new>
#include <twin/check.hpp>

#include "base/heap_reserve.hpp"
#include "base/sizes.hpp"

namespace twin::detail {

namespace {

constexpr std::align_val_t alignment{256};

/// From the heap, where AddressSanitizer watches it; in checked mode, pages that can be guarded.
std::byte* take(index bytes) {
  if (!is_checking()) {
    return static_cast<std::byte*>(::operator new(unsigned_size(bytes), alignment, std::nothrow));
  }
  void* mapped = mmap(nullptr, unsigned_size(bytes), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return mapped == MAP_FAILED ? nullptr : static_cast<std::byte*>(mapped);
}

}  // namespace

std::byte* sim_memory::allocate(device_state& owner, index bytes) {
  std::byte* const data = take(bytes);
  if (data == nullptr) return nullptr;
  std::memset(data, poison, unsigned_size(bytes));
  std::unique_ptr<page_guard> guard;
  if (is_checking()) {
    const index pages = round_up(bytes, sysconf(_SC_PAGESIZE));
    guard = std::make_unique<page_guard>(data, pages);
    guard->close(data, pages,
                 "host code used a device pointer into a buffer; use twin::copy or twin::peek");
  }
  const std::scoped_lock lock(mutex_);
  ever_used_ = true;
  finish_despite_bad_alloc([&] { ranges_.try_emplace(data); });
  ranges_.at(data) = {bytes, {memory_kind::device, &owner}, std::move(guard)};
  return data;
}

index sim_memory::size_of(const std::byte* data) {
  const std::scoped_lock lock(mutex_);
  return ranges_.at(data).bytes;
}

void sim_memory::deallocate(std::byte* data) noexcept {
  std::unique_lock lock(mutex_);
  entry gone = std::move(ranges_.extract(data).mapped());
  lock.unlock();
  if (gone.guard) {
    gone.guard.reset();
    munmap(data, unsigned_size(gone.bytes));
    return;
  }
  // Work that should have come before the free now reads poison; a large block is unmapped instead.
  std::memset(data, poison, unsigned_size(std::min(gone.bytes, 32 * MiB)));
  asm volatile("" : : "r"(data) : "memory");  // Keeps the stores, though the memory is freed next.
  ::operator delete(data, alignment);
}

void sim_memory::add_reserved(device_state& owner, const std::byte* range, index bytes) {
  const std::scoped_lock lock(mutex_);
  ever_used_ = true;
  ranges_[range] = {bytes, {memory_kind::device, &owner}, nullptr};
}

void sim_memory::remove_reserved(const std::byte* range) noexcept {
  const std::scoped_lock lock(mutex_);
  ranges_.erase(range);
}

bool sim_memory::pin(device_state& owner, const std::byte* data, index bytes, page_access access) {
  const std::scoped_lock lock(mutex_);
  if (const auto after = ranges_.lower_bound(data + bytes); after != ranges_.begin()) {
    const auto& [begin, before] = *std::prev(after);
    if (std::less<>()(data, begin + before.bytes)) return false;
  }
  ever_used_ = true;
  ranges_.emplace(data, entry{bytes, {memory_kind::pinned, &owner}, nullptr, access});
  return true;
}

void sim_memory::unpin(const std::byte* data) noexcept {
  const std::scoped_lock lock(mutex_);
  ranges_.erase(data);
}

const sim_memory::entry* sim_memory::find(const std::byte* data, index bytes) const {
  const auto after = ranges_.upper_bound(data);
  if (after == ranges_.begin()) return nullptr;
  const auto& [begin, range] = *std::prev(after);
  return std::less<>()(begin + range.bytes, data + bytes) ? nullptr : &range;
}

memory_space sim_memory::classify(const std::byte* data, index bytes) {
  if (!ever_used_) return {};
  const std::scoped_lock lock(mutex_);
  const entry* found = find(data, bytes);
  return found != nullptr ? found->space : memory_space{};
}

bool sim_memory::is_read_only(const std::byte* data) {
  const std::scoped_lock lock(mutex_);
  const entry* found = find(data, 1);
  return found != nullptr && found->access == page_access::read_only;
}

}  // namespace twin::detail
