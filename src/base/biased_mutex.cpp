#include "base/biased_mutex.hpp"

#include <algorithm>
#include <thread>

namespace twin::detail {

[[gnu::noinline]] void biased_mutex::exclude_readers() noexcept {
  admitted_.store(nullptr, std::memory_order_relaxed);
  // After this, a reader either has seen that store, or shows its section in its record.
  fence_all_threads();
  for (const thread_record* each = thread_record::first(); each != nullptr; each = each->next) {
    while (each->reading.load(std::memory_order_acquire) == this) std::this_thread::yield();
  }
  constexpr int shortest_run = 1024;
  constexpr int longest_run = 65536;
  reads_to_admit_ = std::clamp(2 * reads_to_admit_, shortest_run, longest_run);
}

[[gnu::noinline]] void biased_mutex::count_read() noexcept {
  const thread_key self = this_thread_key();
  several_readers_ = reads_ > 0 && (several_readers_ || last_reader_ != self);
  last_reader_ = self;
  if (++reads_ < reads_to_admit_ && !several_readers_) return;
  const thread_record* const record = thread_record::enrol();
  if (reads_ < reads_to_admit_) return;
  reads_ = 0;
  if (record == nullptr) return;
  admitted_.store(several_readers_ ? everyone() : record, std::memory_order_release);
}

}  // namespace twin::detail
