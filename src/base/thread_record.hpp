#pragma once

#include <array>
#include <atomic>

namespace twin::detail {

/// Where a thread shows the others what it is using without a lock or a count. That takes only
/// plain stores, to cache lines of its own. Records are reused and never freed.
struct alignas(64) thread_record {
  /// An object that must not be destroyed yet. Its borrower may end the loan on any thread.
  struct loan {
    std::atomic<const void*> object{nullptr};
    std::atomic<bool> watched{false};  ///< Whether somebody wants to know when the loan ends.
  };

  /// The calling thread's record, or null if it has none yet.
  static thread_record* mine() noexcept { return mine_; }

  /// The same, made if need be. Null if there can be none: the system lacks `fence_all_threads`,
  /// the heap is full, or the thread is ending.
  static thread_record* enrol() noexcept;

  /// The head of the list of all records.
  static thread_record* first() noexcept;

  std::atomic<const void*> reading{nullptr};
  std::atomic<bool> taken{true};
  thread_record* next = nullptr;
  std::array<loan, 6> loans;

 private:
  struct owner;

  static inline constinit thread_local thread_record* mine_ = nullptr;
};

/// Acts as a full memory fence on every thread, so that the other side of a handshake needs only a
/// compiler fence. It takes microseconds. Some thread must have a record.
void fence_all_threads() noexcept;

}  // namespace twin::detail
