#pragma once

#include <atomic>

#include "base/process.hpp"
#include "base/spin_mutex.hpp"
#include "base/thread_record.hpp"

namespace twin::detail {

/// A spin lock that lets habitual readers past with no lock and no read-modify-write.
///
/// After a run of reads under the lock, the reading thread is *admitted*, or every thread if there
/// were several. An admitted thread reads in a `read_section`, which only notes in its own record
/// what it is reading. Whoever takes the lock first ends the admission of all others, and waits for
/// their sections. That needs `fence_all_threads`, so each time the next run must be longer.
class biased_mutex {
 public:
  /// If it converts to true, nobody holds the lock until it ends. It must not block or be nested.
  class read_section {
   public:
    explicit read_section(const biased_mutex& mutex) noexcept : record_(thread_record::mine()) {
      if (record_ == nullptr) return;
      record_->reading.store(&mutex, std::memory_order_release);
      std::atomic_signal_fence(std::memory_order_seq_cst);
      const void* const admitted = mutex.admitted_.load(std::memory_order_acquire);
      entered_ = admitted == record_ || admitted == mutex.everyone();
    }
    ~read_section() {
      if (record_ != nullptr) record_->reading.store(nullptr, std::memory_order_release);
    }

    read_section(const read_section&) = delete;
    read_section& operator=(const read_section&) = delete;

    explicit operator bool() const noexcept { return entered_; }

   private:
    thread_record* record_;
    bool entered_ = false;
  };

  void lock() noexcept {
    mutex_.lock();
    const void* const admitted = admitted_.load(std::memory_order_relaxed);
    if (admitted != nullptr && admitted != thread_record::mine()) exclude_readers();
  }
  void unlock() noexcept { mutex_.unlock(); }

  /// Unlocks, and counts a read toward admission.
  void unlock_after_read() noexcept {
    if (admitted_.load(std::memory_order_relaxed) == nullptr) count_read();
    mutex_.unlock();
  }

 private:
  [[nodiscard]] const void* everyone() const noexcept { return this; }
  void exclude_readers() noexcept;
  void count_read() noexcept;

  spin_mutex mutex_;
  bool several_readers_ = false;
  int reads_ = 0;
  int reads_to_admit_ = 16;
  thread_key last_reader_{};
  std::atomic<const void*> admitted_{nullptr};  ///< Null, one thread's record, or `everyone()`.
};

}  // namespace twin::detail
