#pragma once

// What the kernels that make data and check results share. All run as `<<<blocks, threads>>>`.

#include <cstdint>

#include "harness/cuda.hpp"

namespace bench {

inline constexpr int blocks = 1024;
inline constexpr int threads = 256;

/// Calls `use` on this thread's share of the numbers from 0 up to `count`.
template <class Use>
__device__ void for_each_below(std::int64_t count, Use use) {
  for (std::int64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += blocks * threads) {
    use(i);
  }
}

/// Runs a kernel whose last parameter points to its result, which starts as zero.
template <class Result, class Kernel, class... Arguments>
Result result_of(Kernel kernel, Arguments... arguments) {
  const auto there = device_memory<Result>(1);
  check(cudaMemset(there.get(), 0, sizeof(Result)));
  kernel<<<blocks, threads>>>(arguments..., there.get());
  finish();
  Result result{};
  check(cudaMemcpy(&result, there.get(), sizeof result, cudaMemcpyDeviceToHost));
  return result;
}

}  // namespace bench
