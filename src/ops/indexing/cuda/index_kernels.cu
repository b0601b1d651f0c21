#include <bit>
#include <cub/block/block_scan.cuh>

#include "base/sizes.hpp"
#include "memory/work_memory.hpp"
#include "ops/common/cuda/gpu_call.hpp"
#include "ops/common/cuda/sending.cuh"
#include "ops/indexing/index_kernels.hpp"
#include "ops/maths/conversions.hpp"
#include "ops/sorting/cuda/pair_sorter.hpp"

namespace twin::detail::cuda {

namespace {

using word = unsigned long long;

constexpr int block_size = 256;

__device__ index thread_number() { return index{blockIdx.x} * block_size + threadIdx.x; }

/// Replaces the count of each group by that of the groups before it. One block does it. A warp
/// takes consecutive groups, so that its loads coalesce.
template <int Threads>
__device__ void add_up_groups(const pack_job& job) {
  constexpr int items = 8;
  using scan = cub::BlockScan<int, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename scan::TempStorage scratch;
  const int lane = static_cast<int>(threadIdx.x % 32);
  index total = 0;
  for (index tile = 0; tile < job.groups; tile += items * Threads) {
    const index first = tile + (threadIdx.x - lane) * items + lane;
    int counts[items];
    int own = 0;
    for (int k = 0; k < items; ++k) {
      own += counts[k] =
          first + 32 * k < job.groups ? static_cast<int>(job.starts[first + 32 * k]) : 0;
    }
    int before = 0;
    int in_tile = 0;
    scan(scratch).ExclusiveSum(own, before, in_tile);
    before = __shfl_sync(~0U, before, 0);
    for (int k = 0; k < items; ++k) {
      int running = counts[k];
      for (int step = 1; step < 32; step *= 2) {
        const int earlier = __shfl_up_sync(~0U, running, step);
        if (lane >= step) running += earlier;
      }
      if (first + 32 * k < job.groups)
        job.starts[first + 32 * k] = total + before + running - counts[k];
      before += __shfl_sync(~0U, running, 31);
    }
    total += in_tile;
    __syncthreads();
  }
  if (threadIdx.x != 0) return;
  job.starts[job.groups] = total;
  send(job.slot, total);
}

constexpr int widest_block = 1024;

__global__ void __launch_bounds__(widest_block) find_starts(pack_job job) {
  add_up_groups<widest_block>(job);
}

/// A block packs a group. Four threads make a word, from 16 booleans each. With a slot, the last
/// block also finds the starts.
__global__ void __launch_bounds__(block_size) pack_words(pack_job job) {
  static_assert(block_size == 4 * pack_job::words_in_a_group);
  using scan = cub::BlockScan<int, block_size, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ scan::TempStorage scratch;
  const index first = thread_number() * 16;
  unsigned bits = 0;
  if (first + 16 <= job.count && reinterpret_cast<std::uintptr_t>(job.mask) % 16 == 0) {
    const uint4 fours = *reinterpret_cast<const uint4*>(job.mask + first);
    // The product has the lowest bit of each byte in its top byte.
    const auto packed = [](unsigned four) {
      return maths::truths(four) * 0x01020408U >> 24U & 15U;
    };
    bits = packed(fours.x) | packed(fours.y) << 4U | packed(fours.z) << 8U | packed(fours.w) << 12U;
  } else {
    const auto* const bytes = reinterpret_cast<const unsigned char*>(job.mask);
    for (int i = 0; i < 16 && first + i < job.count; ++i) {
      bits |= unsigned{bytes[first + i] != 0} << i;
    }
  }
  int before = 0;
  int in_group = 0;
  scan(scratch).ExclusiveSum(__popc(bits), before, in_group);
  bits |= __shfl_down_sync(~0U, bits, 1) << 16U;
  const word all = bits | word{__shfl_down_sync(~0U, bits, 2)} << 32U;
  if (first % 64 == 0 && first < job.count) {
    job.words[first / 64] = all;
    job.counts[first / 64] = before + __popcll(all);
  }
  if (threadIdx.x == 0) job.starts[blockIdx.x] = in_group;
  if (job.slot.packets != nullptr && is_last_block(job.slot)) add_up_groups<block_size>(job);
}

__global__ void add_starts(pack_job job, index words) {
  const index i = thread_number();
  if (i < words) job.counts[i] += job.starts[i / pack_job::words_in_a_group];
}

constexpr int marks_per_thread = 4;

template <class Key>
__global__ void mark_last(const Key* __restrict__ sorted, bool* __restrict__ is_last, index count) {
#pragma unroll
  for (int k = 0; k < marks_per_thread; ++k) {
    const index i = (index{blockIdx.x} * marks_per_thread + k) * block_size + threadIdx.x;
    if (i < count) is_last[i] = i + 1 == count || sorted[i + 1] != sorted[i];
  }
}

void pack_mask(const op_call& call, const pack_job& job) {
  // Each wave of blocks waits to be counted, so several waves cost more than a second launch.
  const bool is_large = pack_job::is_large(job.groups);
  pack_job first = job;
  if (is_large) first.slot = {};
  const gpu_call gpu(call);
  gpu.launch(pack_words, {blocks_of(job.groups), block_size}, first);
  if (first.slot.packets == nullptr) gpu.launch(find_starts, {1, widest_block}, job);
  // This runs while the total is on its way to the host.
  const index words = divide_up(job.count, 64);
  if (is_large)
    gpu.launch(add_starts, {blocks_of(divide_up(words, block_size)), block_size}, job, words);
}

/// Sorting finds the repeats, and also lets the writes that follow run through memory in order.
template <class Key>
void sort_and_mark(const op_call& call, const repeats_job& job) {
  const gpu_call gpu(call);
  const auto count = static_cast<unsigned>(job.count);
  const auto bits = static_cast<int>(std::bit_width(unsigned_size(job.extent - 1) | 1U));
  const work_memory spare(call.at, job.count * index{sizeof(Key)});
  pair_sorter<Key> sorter(call, count, bits, job.cargo);
  auto* const targets = reinterpret_cast<Key*>(job.targets);
  const auto bring_back = [&]<class T>(T* home, const T* found) {
    if (found == home) return;
    gpu.check(cudaMemcpyAsync(home, found, count * sizeof(T), cudaMemcpyDefault, gpu.stream()));
  };
  bring_back(targets, sorter.sort(targets, reinterpret_cast<Key*>(spare.data()), count, bits));
  bring_back(job.cargo, sorter.positions());
  gpu.launch(mark_last<Key>,
             {blocks_of(divide_up(job.count, marks_per_thread * block_size)), block_size}, targets,
             job.is_last, job.count);
}

void keep_last(const op_call& call, const repeats_job& job) {
  (repeats_job::is_narrow(job.extent) ? sort_and_mark<unsigned>
                                      : sort_and_mark<std::uint64_t>)(call, job);
}

constexpr index_kernel_set indexing_on_cuda{pack_mask, keep_last};
const index_kernels::entry indexing_entry(device_kind::cuda, indexing_on_cuda);

}  // namespace

}  // namespace twin::detail::cuda
