#pragma once

#include <map>
#include <memory>
#include <twin/detail/untracked.hpp>

#include "base/page_guard.hpp"
#include "base/process.hpp"
#include "device/platform.hpp"

namespace twin::detail {

/// The address space of all simulated GPUs: their allocations, and the host memory pinned for them.
class sim_memory {
 public:
  /// All ones is a NaN in every floating type, so it spreads through any result that it enters.
  static constexpr int poison = 0xFF;

  /// Poisoned memory, or null.
  std::byte* allocate(device_state& owner, index bytes);
  void deallocate(std::byte* data) noexcept;

  /// Has `classify` count a range of reserved addresses as a device's memory.
  void add_reserved(device_state& owner, const std::byte* range, index bytes);
  void remove_reserved(const std::byte* range) noexcept;

  /// Fails, as CUDA does, if part of the range is pinned already.
  bool pin(device_state& owner, const std::byte* data, index bytes, page_access access);
  void unpin(const std::byte* data) noexcept;

  /// The space of a range that lies within one allocation or pinning; else no owner.
  [[nodiscard]] memory_space classify(const std::byte* data, index bytes = 1);

  [[nodiscard]] bool is_read_only(const std::byte* data);
  [[nodiscard]] index size_of(const std::byte* data);

 private:
  struct entry {
    index bytes;
    memory_space space;
    std::unique_ptr<page_guard> guard;  ///< In checked mode, keeps host code out.
    page_access access = page_access::read_write;
  };

  /// The entry that contains the whole range, or null. The caller holds the mutex.
  [[nodiscard]] const entry* find(const std::byte* data, index bytes) const;

  fork_safe_mutex mutex_;
  std::map<const std::byte*, entry> ranges_;
  std::atomic<bool> ever_used_{false};
};

}  // namespace twin::detail
