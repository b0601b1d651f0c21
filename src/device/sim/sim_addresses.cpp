#include "device/sim/sim_addresses.hpp"

#include <sys/mman.h>

#include <cstring>

#include "base/heap_reserve.hpp"
#include "device/sim/sim_backend.hpp"
#include "device/sim/sim_memory.hpp"

namespace twin::detail {

std::byte* sim_addresses::reserve(index bytes) {
  if (device_->call_fails()) return nullptr;
  void* const found = mmap(nullptr, unsigned_size(bytes), PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (found == MAP_FAILED) return nullptr;
  auto* const range = static_cast<std::byte*>(found);
  finish_despite_bad_alloc([&] {
    const std::scoped_lock lock(mutex_);
    traps_.try_emplace(range, range, bytes, [device = device_] {
      device->set_fault("memory was touched that is not mapped, as it is in no open scope");
    });
    immortal<sim_memory>().add_reserved(device_->owner(), range, bytes);
  });
  return range;
}

void sim_addresses::release(std::byte* range, index bytes) noexcept {
  const std::scoped_lock lock(mutex_);
  immortal<sim_memory>().remove_reserved(range);
  traps_.erase(range);
  munmap(range, unsigned_size(bytes));
}

bool sim_addresses::map(std::byte* at, index bytes) {
  if (device_->call_fails() || mprotect(at, unsigned_size(bytes), PROT_READ | PROT_WRITE) != 0) {
    return false;
  }
  std::memset(at, sim_memory::poison, unsigned_size(bytes));
  return true;
}

void sim_addresses::unmap(std::byte* at, index bytes) noexcept {
  mprotect(at, unsigned_size(bytes), PROT_NONE);
  madvise(at, unsigned_size(bytes), MADV_DONTNEED);
}

}  // namespace twin::detail
