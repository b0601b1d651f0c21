#include <algorithm>
#include <bit>

#include "base/sizes.hpp"
#include "memory/work_memory.hpp"
#include "ops/common/cuda/gpu_call.hpp"
#include "ops/indexing/index_kernels.hpp"

namespace twin::detail::cuda {

namespace {

using word = unsigned long long;

constexpr int block_size = 256;

__device__ index thread_number() { return index{blockIdx.x} * block_size + threadIdx.x; }
__device__ index all_threads() { return index{gridDim.x} * block_size; }

/// Four threads make a word, from 16 booleans each.
__global__ void pack_words(pack_job job) {
  const index first = thread_number() * 16;
  unsigned bits = 0;
  if (first + 16 <= job.count && reinterpret_cast<std::uintptr_t>(job.mask) % 16 == 0) {
    const uint4 fours = *reinterpret_cast<const uint4*>(job.mask + first);
    // The product has the lowest bit of each byte in its top byte.
    const auto packed = [](unsigned four) { return four * 0x01020408U >> 24U & 15U; };
    bits = packed(fours.x) | packed(fours.y) << 4U | packed(fours.z) << 8U | packed(fours.w) << 12U;
  } else {
    for (int i = 0; i < 16 && first + i < job.count; ++i)
      bits |= unsigned{job.mask[first + i]} << i;
  }
  bits |= __shfl_down_sync(~0U, bits, 1) << 16U;
  const word all = bits | word{__shfl_down_sync(~0U, bits, 2)} << 32U;
  if (first % 64 != 0 || first >= job.count) return;
  job.words[first / 64] = all;
  job.counts[first / 64] = __popcll(all);
}

/// Most lists have no repeats, and a bitmap that fits in the cache shows that in one pass. The
/// targets that share a bit then go through a hash table, whose kernels otherwise end at once.
struct repeat_finder {
  __device__ word hash(index target) const {
    return static_cast<word>(target) * 0x9E3779B97F4A7C15;
  }

  /// Each bit of the bitmap has a neighbour, which says that it was set twice.
  __device__ word bit_of(index target) const {
    return 2 * (static_cast<word>(job.extent) <= bits ? target : __umul64hi(hash(target), bits));
  }

  __device__ bool is_shared(index target) const {
    const word bit = bit_of(target) + 1;
    return (bitmap[bit / 32] >> bit % 32 & 1U) != 0;
  }

  /// The slot of a target, which holds 1 more than a position that has it. A `claim` takes an empty
  /// one.
  __device__ word* slot_of(index target, word claim) const {
    for (word at = __umul64hi(hash(target), slots);; at = at + 1 == slots ? 0 : at + 1) {
      const word held = claim != 0 ? atomicCAS(table + at, 0, claim) : table[at];
      if (held == 0 || job.targets[held - 1] == target) return table + at;
    }
  }

  repeats_job job;
  word bits;
  word slots;
  unsigned* any_shared;
  unsigned* bitmap;
  word* table;
};

__global__ void mark_targets(repeat_finder find) {
  constexpr int items = 4;
  const index first = index{blockIdx.x} * block_size * items + threadIdx.x;
  word bits[items];
  unsigned before[items] = {};
#pragma unroll
  for (int k = 0; k < items; ++k) {
    bits[k] = find.bit_of(find.job.targets[min(first + k * block_size, find.job.count - 1)]);
  }
#pragma unroll
  for (int k = 0; k < items; ++k) {
    if (first + k * block_size < find.job.count) {
      before[k] = atomicOr(find.bitmap + bits[k] / 32, 1U << bits[k] % 32);
    }
  }
#pragma unroll
  for (int k = 0; k < items; ++k) {
    if ((before[k] >> bits[k] % 32 & 3U) != 1) continue;
    atomicOr(find.bitmap + bits[k] / 32, 2U << bits[k] % 32);
    if (*find.any_shared == 0) *find.any_shared = 1;
  }
}

__global__ void clear_table(repeat_finder find) {
  if (*find.any_shared == 0) return;
  for (word i = thread_number(); i < find.slots; i += all_threads()) find.table[i] = 0;
}

__global__ void find_last(repeat_finder find) {
  if (*find.any_shared == 0) return;
  for (index i = thread_number(); i < find.job.count; i += all_threads()) {
    const index target = find.job.targets[i];
    if (find.is_shared(target)) atomicMax(find.slot_of(target, i + 1), static_cast<word>(i + 1));
  }
}

/// The table holds only the last positions, whose targets this leaves as they are.
__global__ void drop_earlier(repeat_finder find) {
  if (*find.any_shared == 0) return;
  for (index i = thread_number(); i < find.job.count; i += all_threads()) {
    const index target = find.job.targets[i];
    if (find.is_shared(target) && *find.slot_of(target, 0) != static_cast<word>(i + 1)) {
      find.job.targets[i] = -1;
    }
  }
}

void pack_mask(const op_call& call, const pack_job& job) {
  gpu_call(call).launch(pack_words, {blocks_of(divide_up(job.count, 16 * block_size)), block_size},
                        job);
}

void keep_last(const op_call& call, const repeats_job& job) {
  const gpu_call gpu(call);
  const index bits = std::min(job.extent, 32 * job.count);
  const index slots = job.count + job.count / 2 + 1;
  const index cleared = 8 + 8 * divide_up(bits, 32);
  const work_memory memory(call.at, cleared + 8 * slots);
  const repeat_finder find{job,
                           unsigned_size(bits),
                           unsigned_size(slots),
                           reinterpret_cast<unsigned*>(memory.data()),
                           reinterpret_cast<unsigned*>(memory.data() + 8),
                           reinterpret_cast<word*>(memory.data() + cleared)};
  gpu.check(cudaMemsetAsync(memory.data(), 0, unsigned_size(cleared), gpu.stream()));
  gpu.launch(mark_targets, {blocks_of(divide_up(job.count, 4 * block_size)), block_size}, find);
  const unsigned blocks =
      blocks_of(divide_up(job.count, block_size), 8 * gpu.properties().multiProcessorCount);
  for (const auto kernel : {clear_table, find_last, drop_earlier}) {
    gpu.launch(kernel, {blocks, block_size}, find);
  }
}

constexpr index_kernel_set indexing_on_cuda{pack_mask, keep_last};
const index_kernels::entry indexing_entry(device_kind::cuda, indexing_on_cuda);

}  // namespace

}  // namespace twin::detail::cuda
