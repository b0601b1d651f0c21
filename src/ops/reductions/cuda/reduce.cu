// A block reduces a chunk of the plan, with a thread for each lane. CUB chooses its order by the
// GPU and the alignment, so its sums could not match the CPU's.

#include <algorithm>
#include <cuda/std/complex>

#include "memory/work_memory.hpp"
#include "ops/common/cuda/gpu_call.hpp"
#include "ops/reductions/cuda/cuda_kernels.hpp"
#include "ops/reductions/reducers.hpp"

namespace twin::detail {

namespace {

using maths::reduction_plan;

constexpr int lanes = reduction_plan::lanes;

/// Enough for the resident threads to keep the memory busy.
constexpr int bytes_in_flight = 64;

/// Merges the states of the block's threads. The first thread gets the result.
template <class Reducer>
__device__ auto fold(typename Reducer::state mine) {
  __shared__ typename Reducer::state states[lanes];
#pragma unroll 1
  for (unsigned half = lanes / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) states[threadIdx.x] = mine;
    __syncthreads();
    if (threadIdx.x < half) Reducer::merge(mine, states[threadIdx.x + half]);
  }
  return mine;
}

/// Adds elements that are `lanes` apart, from position `first`.
template <class Reducer, int Items>
__device__ void add_batch(typename Reducer::state& mine,
                          const typename Reducer::input (&values)[Items], index first) {
  if constexpr (requires { mine.position; }) {
    // Positions within the batch are constants, which leaves the registers to the loads.
    auto batch = Reducer::empty();
#pragma unroll
    for (int k = 0; k < Items; ++k) Reducer::add(batch, values[k], k * lanes);
    if (Reducer::beats(batch.best, mine.best)) mine = {batch.best, first + batch.position};
  } else {
#pragma unroll
    for (int k = 0; k < Items; ++k) Reducer::add(mine, values[k], first + k * lanes);
  }
}

__device__ __noinline__ index offset_of(const walk& loops, index i) { return loops.offset(0, i); }

template <class Reducer>
__global__ void __launch_bounds__(lanes)
    reduce_chunks(const __grid_constant__ reduce_job job, reduction_plan plan, void* states) {
  using input = typename Reducer::input;
  constexpr int items = bytes_in_flight / sizeof(input);
  const auto* const data = reinterpret_cast<const input*>(job.input);
  const index length = job.loops.row_length();
  const index step = job.loops.step(0) * lanes;
  const index end = plan.end_of(blockIdx.x);

  auto mine = Reducer::empty();
  for (index i = blockIdx.x * plan.chunk_length + threadIdx.x; i < end;) {
    // This thread's elements in one row.
    const input* from = data + offset_of(job.loops, i);
    const index stop = job.loops.rank == 1 ? end : std::min(end, i - i % length + length);
#pragma unroll 1
    for (; i + (items - 1) * lanes < stop; i += items * lanes) {
      input values[items];
#pragma unroll
      for (int k = 0; k < items; ++k, from += step) values[k] = *from;
      add_batch<Reducer>(mine, values, i);
    }
#pragma unroll 1
    for (; i < stop; i += lanes, from += step) Reducer::add(mine, *from, i);
  }

  mine = fold<Reducer>(mine);
  if (threadIdx.x != 0) return;
  if (plan.chunks == 1) {
    maths::write_result<Reducer>(job, mine);
  } else {
    static_cast<typename Reducer::state*>(states)[blockIdx.x] = mine;
  }
}

template <class Reducer>
__global__ void __launch_bounds__(lanes)
    merge_chunks(const __grid_constant__ reduce_job job, reduction_plan plan, void* states) {
  auto mine = Reducer::empty();
#pragma unroll 4
  for (int i = threadIdx.x; i < plan.chunks; i += lanes) {
    const auto other = static_cast<const typename Reducer::state*>(states)[i];
    Reducer::merge(mine, other);
  }
  mine = fold<Reducer>(mine);
  if (threadIdx.x == 0) maths::write_result<Reducer>(job, mine);
}

using kernel = void (*)(reduce_job, reduction_plan, void*);

void launch_passes(const op_call& call, const reduce_job& job, kernel first, kernel second,
                   index state_size) {
  const reduction_plan plan(job.loops.size());
  const cuda::gpu_call gpu(call);
  gpu.require_aligned(job.input, job.type);
  if (plan.chunks == 1) {
    gpu.launch(first, {1, lanes}, job, plan, nullptr);
    return;
  }
  const work_memory states(call.at, plan.chunks * state_size);
  gpu.launch(first, {cuda::blocks_of(plan.chunks), lanes}, job, plan, states.data());
  gpu.launch(second, {1, lanes}, job, plan, states.data());
}

}  // namespace

void reduce_on_cuda(const op_call& call, const reduce_job& job) {
  maths::with_reducer<::cuda::std::complex>(job, [&]<class Reducer>(Reducer) {
    launch_passes(call, job, reduce_chunks<Reducer>, merge_chunks<Reducer>,
                  sizeof(typename Reducer::state));
  });
}

}  // namespace twin::detail
