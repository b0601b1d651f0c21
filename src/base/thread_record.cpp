#include "base/thread_record.hpp"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <new>

namespace twin::detail {

namespace {

std::atomic<thread_record*> first_record{nullptr};
constinit thread_local thread_record* own_record = nullptr;
constinit thread_local bool thread_is_ending = false;

long membarrier(int command) noexcept { return syscall(SYS_membarrier, command, 0U, 0); }

/// A forked child has only the thread that forked, which was not reading.
void forget_readers() noexcept {
  for (thread_record* each = first_record; each != nullptr; each = each->next) {
    each->reading = nullptr;
    if (each != own_record) each->thread = nullptr;
  }
}

bool can_fence_all_threads() noexcept {
  static const bool can = [] {
    const long commands = membarrier(MEMBARRIER_CMD_QUERY);
    return commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0 &&
           pthread_atfork(nullptr, nullptr, forget_readers) == 0;
  }();
  return can;
}

thread_record* take_record(const void* self) noexcept {
  for (thread_record* each = first_record; each != nullptr; each = each->next) {
    const void* nobody = nullptr;
    if (each->thread == nobody && each->thread.compare_exchange_strong(nobody, self)) return each;
  }
  auto* const fresh = new (std::nothrow) thread_record;
  if (fresh == nullptr) return nullptr;
  fresh->thread = self;
  fresh->next = first_record;
  while (!first_record.compare_exchange_weak(fresh->next, fresh)) {
  }
  return fresh;
}

}  // namespace

/// Gives the thread's record back when the thread ends.
struct thread_record::owner {
  owner() = default;
  owner(const owner&) = delete;
  owner& operator=(const owner&) = delete;

  ~owner() {
    thread_is_ending = true;
    if (own_record != nullptr) own_record->thread = nullptr;
    own_record = nullptr;
  }
};

[[gnu::noinline]] thread_record* thread_record::enrol() noexcept {
  const void* const self = this_thread_key();
  if (own_record == nullptr && !thread_is_ending && can_fence_all_threads()) {
    thread_local const owner until_the_end;
    own_record = take_record(self);
  }
  if (own_record != nullptr && mine() == nullptr) entry_of(self) = own_record;
  return own_record;
}

thread_record* thread_record::first() noexcept { return first_record; }

void fence_all_threads() noexcept {
  // Registering can take milliseconds, so a program that never needs the fence does not.
  if (membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0 &&
      (membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) != 0 ||
       membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0)) {
    std::perror("twin: membarrier");
    std::abort();
  }
}

}  // namespace twin::detail
