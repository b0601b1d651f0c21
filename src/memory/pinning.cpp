#include "memory/pinning.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <twin/settings.hpp>

#include "base/environment.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "base/thread_pool.hpp"

namespace twin {

namespace detail {

namespace {

std::atomic<index> pinned_bytes{0};
std::atomic<index> chosen_pin_limit{-1};

/// Asking again costs a driver call at every transfer, and seldom helps.
constexpr int most_refusals = 3;

/// Faults the pages in on several threads, where the driver would use one. Nothing is stored to
/// them, as another thread may be writing there. An old kernel refuses, and the driver does it.
void populate(std::byte* data, index bytes, page_access access) {
  // MADV_POPULATE_READ and MADV_POPULATE_WRITE, which older C libraries lack.
  const int advice = access == page_access::read_only ? 22 : 23;
  constexpr index part = 4 * MiB;
  if (bytes <= part) return;
  const auto lead = static_cast<index>(reinterpret_cast<std::uintptr_t>(data) %
                                       unsigned_size(sysconf(_SC_PAGESIZE)));
  parallel_for(divide_up(lead + bytes, part), [&](index i) {
    madvise(data - lead + i * part, unsigned_size(std::min(part, lead + bytes - i * part)), advice);
  });
}

}  // namespace

pinning::~pinning() {
  if (holds_for_any()) pinned_bytes -= bytes_;
  for (device_state* device : pinned_by_) {
    if (device != nullptr) device->platform().unpin(*device, data_);
  }
}

bool pinning::ensure(device_state& device, pin_limit limit) {
  if (holds_for(device)) return true;
  const std::scoped_lock lock(mutex_);
  std::atomic<device_state*>& pinned_by = pinned_by_[platform_index(device.kind())];
  if (pinned_by != nullptr) return holds_for(device);
  if (refusals_ >= most_refusals) return false;

  const index added = holds_for_any() ? 0 : bytes_;
  const index allowed = pinned_memory_limit();
  const bool within_limit = (pinned_bytes += added) <= allowed || added == 0;
  if (within_limit || limit == pin_limit::ignored) {
    populate(data_, bytes_, access_);
    if (device.platform().pin(device, data_, bytes_, access_)) {
      is_pinned_ = true;
      pinned_by = &device;
      return true;
    }
    ++refusals_;
  }
  pinned_bytes -= added;
  return false;
}

}  // namespace detail

index pinned_memory_limit() {
  if (const index chosen = detail::chosen_pin_limit; chosen >= 0) return chosen;
  static const index initial = detail::size_setting("TWIN_PINNED_MEMORY")
                                   .value_or(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2);
  return initial;
}

void set_pinned_memory_limit(index bytes) {
  if (bytes < 0) detail::fail<error>("twin::set_pinned_memory_limit: {} is negative", bytes);
  detail::chosen_pin_limit = bytes;
}

index pinned_memory_in_use() { return detail::pinned_bytes; }

}  // namespace twin
