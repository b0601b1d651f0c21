#pragma once

// The kernel of a map. `Body` is generated from the program.

#include "ops/engine/cuda/device/atomics.cuh"

namespace twin::detail::maths {

/// All of a thread's loads are issued before any value is needed. Past the end it repeats the last
/// vector and stores nothing, so that no load is under a branch.
template <class Body, class Form>
TWIN_INLINE void map_tile(const arguments<Form>& given, typename point<Form>::number tile,
                          void* bins) {
  using number = typename point<Form>::number;
  const auto count = static_cast<number>(given.plan.count);
  const number first = tile * (Form::unroll * block_size) + threadIdx.x;
  typename Body::values values[Form::unroll][Form::width];
  point<Form> at[Form::unroll];
#pragma unroll
  for (int u = 0; u < Form::unroll; ++u) {
    const number i = lesser<number>(first + u * block_size, count - 1);
    at[u] = point<Form>{&given}.template moved<0, Form::rank, Form::width>(i);
    Body::load(values[u], at[u]);
  }
#pragma unroll
  for (int u = 0; u < Form::unroll; ++u) {
#pragma unroll
    for (int k = 0; k < Form::width; ++k) Body::compute(values[u][k], given);
  }
#pragma unroll
  for (int u = 0; u < Form::unroll; ++u) {
    if (first + u * block_size < count) {
      Body::store(values[u], at[u]);
#pragma unroll
      for (int k = 0; k < Form::width; ++k) Body::scatter(values[u][k], given, bins);
    }
  }
}

/// Only a single loop can end in part of a vector.
template <class Body, class Form>
TWIN_INLINE void map_spare(const arguments<Form>& given, void* bins) {
  if constexpr (Form::width > 1 && Form::rank == 1) {
    if (blockIdx.x != 0 || threadIdx.x >= given.plan.spare) return;
    const auto at =
        point<Form>{&given}.template moved<0, 1>(given.plan.count * Form::width + threadIdx.x);
    typename Body::values values[1];
    Body::load(values, at);
    Body::compute(values[0], given);
    Body::store(values, at);
    Body::scatter(values[0], given, bins);
  }
}

template <class Body, class Form>
TWIN_INLINE void map(const arguments<Form>& given) {
  map_tile<Body>(given, blockIdx.x, nullptr);
  map_spare<Body>(given, nullptr);
}

/// A block adds into a copy of a small table in shared memory, and then adds that to the table.
/// Bin -1 is for what is not counted, which costs less than a branch.
template <class Body, class Bin, class Total, class Form>
TWIN_INLINE void map_into_bins(const arguments<Form>& given, int table_slot) {
  extern __shared__ u64 shared_words[];
  Bin* const bins = reinterpret_cast<Bin*>(shared_words) + 1;
  const auto size = static_cast<int>(given.plan.bins);
  for (int i = threadIdx.x; i < size; i += block_size) bins[i] = 0;
  __syncthreads();
  using number = typename point<Form>::number;
#pragma unroll 1
  for (number tile = blockIdx.x; tile < static_cast<number>(given.plan.tiles); tile += gridDim.x) {
    map_tile<Body>(given, tile, bins);
  }
  map_spare<Body>(given, bins);
  __syncthreads();
  for (int i = threadIdx.x; i < size; i += block_size) {
    if (bins[i] != 0) atomic_add<Total>(given.template table<Total>(table_slot) + i, bins[i]);
  }
}

}  // namespace twin::detail::maths
