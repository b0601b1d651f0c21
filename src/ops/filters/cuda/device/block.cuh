#pragma once

#include "ops/filters/cuda/device/direct.hpp"
#include "ops/filters/cuda/device/separable.hpp"
#include "ops/filters/cuda/device/strip.hpp"
#include "ops/filters/cuda/device/tiled.hpp"

namespace twin::detail::filters::cuda {

/// The `Block` of a real GPU.
template <class Types>
struct gpu_block {
  using real = typename Types::real;
  using to = typename Types::to;

  template <class T>
  struct per_thread {
    T own;
    TWIN_INLINED T& operator[](int /*thread*/) { return own; }
  };

  template <class Step>
  TWIN_INLINED void phase(const Step& step) const {
    step(static_cast<int>(threadIdx.x));
    __syncthreads();
  }

  TWIN_INLINED typename Types::from input(i64 i) const { return from_data[i]; }
  TWIN_INLINED typename Types::weight weight(i64 i) const { return weight_data[i]; }
  TWIN_INLINED void output(i64 i, to x) const { to_data[i] = x; }
  TWIN_INLINED void output(i64 i, const four<to>& x) const {
    *reinterpret_cast<four<to>*>(to_data + i) = x;
  }

  TWIN_INLINED real get(int i) const { return reals[i]; }
  TWIN_INLINED four<real> get_four(int i) const {
    return *reinterpret_cast<const four<real>*>(reals + i);
  }
  TWIN_INLINED void put(int i, real x) const { reals[i] = x; }
  TWIN_INLINED i64 offset(int i) const { return offsets[i]; }
  TWIN_INLINED void put_offset(int i, i64 x) const { offsets[i] = x; }

  const typename Types::from* from_data;
  const typename Types::weight* weight_data;
  to* to_data;
  real* reals;
  i64* offsets;
};

template <class Kernel>
TWIN_INLINED void run_block(const filter_arguments<typename Kernel::types::real>& job) {
  using types = typename Kernel::types;
  __shared__ __align__(16) typename types::real reals[Kernel::shared_reals + 1];
  __shared__ i64 offsets[Kernel::shared_offsets + 1];
  const gpu_block<types> block{static_cast<const typename types::from*>(job.from),
                               static_cast<const typename types::weight*>(job.weights),
                               static_cast<typename types::to*>(job.to), reals, offsets};
  Kernel::run(job, job.first_block + blockIdx.x, block);
}

}  // namespace twin::detail::filters::cuda
