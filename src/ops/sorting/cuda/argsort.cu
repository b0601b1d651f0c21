// Short rows are sorted in shared memory. Long ones are sorted by CUB, all rows together, and then
// stably by row.

#include <algorithm>
#include <bit>

#include "base/sizes.hpp"
#include "ops/common/cuda/gpu_call.hpp"
#include "ops/sorting/cuda/argsort.hpp"
#include "ops/sorting/cuda/pair_sorter.hpp"

namespace twin::detail {

namespace {

constexpr int block_size = 256;

/// The places in a block's shared memory. A row takes a power of two of them.
constexpr int places = 2048;

/// A bitonic sort. Ties go by position, which makes it stable and puts the spare places last.
template <class Key>
__global__ void __launch_bounds__(block_size) sort_short_rows(argsort_job job, int padded) {
  __shared__ Key keys[places];
  __shared__ unsigned short positions[places];
  const index first_row = index{blockIdx.x} * (places / padded);
  const auto offset_of = [&](int place) {
    const index row = first_row + (place >> (__ffs(padded) - 1));
    const int column = place & (padded - 1);
    return row < job.rows && column < job.length ? row * job.length + column : -1;
  };
  for (int i = threadIdx.x; i < places; i += block_size) {
    const index at = offset_of(i);
    keys[i] = at < 0 ? ~Key{0} : reinterpret_cast<const Key*>(job.keys)[at];
    positions[i] = i & (padded - 1);
  }
  for (int run = 2; run <= padded; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
      __syncthreads();
      for (int pair = threadIdx.x; pair < places / 2; pair += block_size) {
        const int i = 2 * pair - (pair & (gap - 1));
        const int j = gap == run / 2 ? i ^ (run - 1) : i + gap;
        const Key a = keys[i];
        const Key b = keys[j];
        if (b < a || (b == a && positions[j] < positions[i])) {
          const unsigned short position = positions[i];
          keys[i] = b;
          keys[j] = a;
          positions[i] = positions[j];
          positions[j] = position;
        }
      }
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < places; i += block_size) {
    if (const index at = offset_of(i); at >= 0) job.order[at] = positions[i];
  }
}

constexpr int items = 4;

template <class Visit>
__device__ void for_own_items(unsigned count, const Visit& visit) {
#pragma unroll
  for (int k = 0; k < items; ++k) {
    const index i = (index{blockIdx.x} * items + k) * block_size + threadIdx.x;
    if (i < count) visit(i);
  }
}

__global__ void find_rows(const unsigned* __restrict__ positions, unsigned* __restrict__ rows,
                          unsigned count, unsigned length) {
  for_own_items(count, [=](index i) { rows[i] = positions[i] / length; });
}

__global__ void find_columns(const unsigned* __restrict__ positions, index* __restrict__ order,
                             unsigned count, unsigned length) {
  for_own_items(count, [=](index i) { order[i] = positions[i] % length; });
}

/// The result's memory is the second buffer of the keys until the last step.
template <class Key>
void sort_long_rows(const op_call& call, const argsort_job& job) {
  const cuda::gpu_call gpu(call);
  const index batch = std::min(job.rows, argsort_job::longest_row / job.length);
  const auto most = static_cast<unsigned>(batch * job.length);
  const auto row_bits = static_cast<int>(std::bit_width(unsigned_size(batch - 1)));
  cuda::pair_sorter<Key> sorter(call, most, job.key_bits);

  for (index row = 0; row < job.rows; row += batch) {
    const auto count = static_cast<unsigned>(std::min(batch, job.rows - row) * job.length);
    const auto length = static_cast<unsigned>(job.length);
    const cuda::gpu_call::grid size{cuda::blocks_of(divide_up(count, items * block_size)),
                                    block_size};
    Key* const keys = reinterpret_cast<Key*>(job.keys) + row * job.length;
    index* const order = job.order + row * job.length;
    sorter.count_up(count);
    sorter.sort(keys, reinterpret_cast<Key*>(order), count, job.key_bits);
    if (count > length) {
      auto* const rows = reinterpret_cast<unsigned*>(keys);
      gpu.launch(find_rows, size, sorter.positions(), rows, count, length);
      sorter.sort(rows, reinterpret_cast<unsigned*>(order), count, row_bits);
    }
    gpu.launch(find_columns, size, sorter.positions(), order, count, length);
  }
}

template <class Key>
void sort_rows(const op_call& call, const argsort_job& job) {
  if (job.length > places) {
    sort_long_rows<Key>(call, job);
    return;
  }
  const auto padded = static_cast<int>(std::bit_ceil(unsigned_size(job.length)));
  cuda::gpu_call(call).launch(sort_short_rows<Key>,
                              {cuda::blocks_of(divide_up(job.rows, places / padded)), block_size},
                              job, padded);
}

}  // namespace

void argsort_on_cuda(const op_call& call, const argsort_job& job) {
  (job.key_size == 4 ? sort_rows<unsigned> : sort_rows<std::uint64_t>)(call, job);
}

}  // namespace twin::detail
