#pragma once

// Making and checking many gigabytes on all of the host's cores.

#include <algorithm>
#include <atomic>
#include <thread>

#include "harness/pattern.hpp"

namespace bench::large {

inline constexpr std::int64_t gib = 1024 * mib;

/// A random multiple of 2^-31 in [-1, 1). Sums of them are exact in any order up to 2^22.
inline double random_double(std::int64_t i, word seed) {
  return static_cast<std::int32_t>(pattern(i, seed)) * 0x1p-31;
}

/// Whether `holds(i)` for each `i` below `count`. It tries them all.
template <class Predicate>
bool for_all(std::int64_t count, const Predicate& holds) {
  const int threads = static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 32U));
  std::atomic<bool> all = true;
  on_threads(threads, [&](int t) {
    bool own = true;
    const std::int64_t end = count * (t + 1) / threads;
    for (std::int64_t i = count * t / threads; i < end; ++i) own &= holds(i);
    if (!own) all = false;
  });
  return all;
}

template <class Body>
void for_each(std::int64_t count, const Body& body) {
  for_all(count, [&](std::int64_t i) {
    body(i);
    return true;
  });
}

}  // namespace bench::large
