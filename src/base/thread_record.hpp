#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/process.hpp"

namespace twin::detail {

/// Where a thread shows the others what it is using without a lock or a count. That takes only
/// plain stores, to cache lines of its own. Records are reused and never freed.
struct alignas(64) thread_record {
  /// An object that must not be destroyed yet. Its borrower may end the loan on any thread.
  struct loan {
    std::atomic<const void*> object{nullptr};
    std::atomic<bool> watched{false};  ///< Whether somebody wants to know when the loan ends.
  };

  /// The calling thread's record. It is null until `enrol`, and again if another thread has since
  /// taken its entry in a small table. In a shared library a thread-local variable would cost a
  /// call, and the registers saved around it: a third of the time of a read.
  static thread_record* mine() noexcept {
    const void* const self = this_thread_key();
    thread_record* const found = entry_of(self).load(std::memory_order_acquire);
    const bool is_own = found != nullptr && found->thread.load(std::memory_order_relaxed) == self;
    return is_own ? found : nullptr;
  }

  /// The thread's record, made if need be. Null if there can be none: the system lacks
  /// `fence_all_threads`, the heap is full, or the thread is ending.
  static thread_record* enrol() noexcept;

  /// Makes `mine` null until the next `enrol`.
  static void hide() noexcept {
    thread_record* own = mine();
    if (own != nullptr) entry_of(this_thread_key()).compare_exchange_strong(own, nullptr);
  }

  /// The head of the list of all records.
  static thread_record* first() noexcept;

  std::atomic<const void*> reading{nullptr};
  std::atomic<const void*> thread{nullptr};  ///< Its thread pointer; null if the record is free.
  thread_record* next = nullptr;
  std::array<loan, 6> loans;

 private:
  struct owner;

  static std::atomic<thread_record*>& entry_of(const void* thread) noexcept {
    return by_thread_[reinterpret_cast<std::uint64_t>(thread) * 0x9E3779B97F4A7C15 >> 52U];
  }

  static inline constinit std::array<std::atomic<thread_record*>, 4096> by_thread_{};
};

/// Acts as a full memory fence on every thread, so that the other side of a handshake needs only a
/// compiler fence. It takes microseconds. Some thread must have a record.
void fence_all_threads() noexcept;

}  // namespace twin::detail
