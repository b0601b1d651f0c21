#include "base/deferral.hpp"

#include <atomic>

namespace twin::detail {

namespace {

constinit std::atomic<void (*)(const queue*)> deferred_starter{nullptr};

}  // namespace

void start_deferred_work(const queue* only) {
  if (const auto start = deferred_starter.load(std::memory_order_acquire)) start(only);
}

void set_deferred_starter(void (*start)(const queue* only)) noexcept { deferred_starter = start; }

}  // namespace twin::detail
