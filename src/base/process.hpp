#pragma once

#include <atomic>
#include <mutex>

namespace twin::detail {

/// The one `T` of the process. It is never destroyed, so static arrays can use it at exit.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

extern std::atomic<int> forks_so_far;

/// Grows by one in each forked child. State that was made under another value is inherited.
inline int process_generation() noexcept { return forks_so_far.load(std::memory_order_relaxed); }

/// Tells the living threads apart as `pthread_self` does, but with no call.
using thread_key = const void*;
inline thread_key this_thread_key() noexcept { return __builtin_thread_pointer(); }

/// A mutex of an immortal object, which a forked child never finds locked by a thread that it does
/// not have. No other `fork_safe_mutex` may be locked under it.
class fork_safe_mutex : public std::mutex {
 public:
  fork_safe_mutex();
};

}  // namespace twin::detail
