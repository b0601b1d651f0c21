#include "base/heap_reserve.hpp"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace twin::detail {

namespace {

/// Enough for a full write log to double. It is never touched, so it takes address space only.
constexpr std::size_t reserve_bytes = std::size_t{12} << 20U;
constexpr int most_attempts = 200;
constexpr std::chrono::milliseconds between_attempts{10};

std::atomic<void*> heap_reserve{nullptr};

}  // namespace

void keep_heap_reserve() noexcept {
  if (heap_reserve.load(std::memory_order_relaxed) == nullptr) {
    std::free(heap_reserve.exchange(std::malloc(reserve_bytes)));
  }
}

void relieve_heap(int attempt) noexcept {
  if (attempt == most_attempts) {
    std::fputs("twin: the heap is exhausted, and an array's state cannot be recorded\n", stderr);
    std::abort();
  }
  std::free(heap_reserve.exchange(nullptr));
  if (attempt > 0) std::this_thread::sleep_for(between_attempts);
}

}  // namespace twin::detail
