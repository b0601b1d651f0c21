#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace twin::detail {

/// A lock for sections that never block. It takes one atomic operation where std::mutex takes two
/// and two calls, which is a third of the cost of reading an element.
class spin_mutex {
 public:
  void lock() noexcept {
    if (locked_.exchange(true, std::memory_order_acquire)) lock_contended();
    if constexpr (counts_holds) ++held_;
  }
  void unlock() noexcept {
    if constexpr (counts_holds) --held_;
    locked_.store(false, std::memory_order_release);
  }

  /// Whether this thread holds any, for assertions in code that may block.
  static bool is_any_held() noexcept { return held_ > 0; }

 private:
#ifdef NDEBUG
  static constexpr bool counts_holds = false;
#else
  static constexpr bool counts_holds = true;
#endif
  static inline constinit thread_local int held_ = 0;

  /// Polls, then yields, then naps, so a holder that has lost its processor gets it back.
  void lock_contended() noexcept;

  std::atomic<bool> locked_{false};
};

/// A condition under a spin_mutex, which must be held to notify. Without waiters that is free.
class spin_condition {
 public:
  template <class Lock>
  void wait(Lock& lock) {
    ++waiters_;
    changed_.wait(lock);
    --waiters_;
  }

  template <class Lock, class Condition>
  void wait(Lock& lock, Condition met) {
    while (!met()) wait(lock);
  }

  void notify_all() noexcept {
    if (waiters_ > 0) changed_.notify_all();
  }

 private:
  std::condition_variable_any changed_;
  int waiters_ = 0;
};

}  // namespace twin::detail
