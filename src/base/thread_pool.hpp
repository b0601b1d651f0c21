#pragma once

#include <functional>
#include <twin/shape.hpp>

namespace twin::detail {

void run_tasks(index count, const std::function<void(index)>& task);
void run_ranges(index count, index grain, const std::function<void(index, index)>& part);

/// Calls `task(i)` for each i in [0, count) on up to `thread_count()` threads, the caller among
/// them, and returns when all are done. The caller can finish the job alone, so tasks may block and
/// may call this again, and a full heap only costs speed. If a task throws, those not yet begun are
/// skipped and the first exception is thrown here.
template <class Task>
void parallel_for(index count, const Task& task) {
  run_tasks(count, std::cref(task));
}

/// Calls `part(begin, end)` on parts of [0, count) that are at least `grain` long.
template <class Part>
void parallel_ranges(index count, index grain, const Part& part) {
  run_ranges(count, grain, std::cref(part));
}

/// Tells the processor that this thread is in a polling loop.
inline void relax() noexcept {
#ifdef __x86_64__
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace twin::detail
