// Stacks of small matrices on CUDA, where each matrix has a part of a warp. cuSOLVER's own batched
// routines are not used, as several releases of them give wrong values without saying so.

#include <bit>

#include "base/sizes.hpp"
#include "ops/common/cuda/gpu_call.hpp"
#include "ops/factorisations/cuda/kernels.hpp"
#include "ops/factorisations/small/elimination.hpp"
#include "ops/factorisations/small/jacobi.hpp"

namespace twin::detail::linalg::gpu {

namespace {

constexpr int warp_size = 32;
constexpr int block_size = 128;

/// `width` neighbouring threads, a power of two.
class part_of_warp {
 public:
  __device__ explicit part_of_warp(unsigned width)
      : width_(width),
        lane_(threadIdx.x % width),
        mask_(~0U >> (warp_size - width) << (threadIdx.x % warp_size - lane_)) {}

  template <class Body>
  __device__ void each(index count, const Body& body) const {
    __syncwarp(mask_);
    for (index i = lane_; i < count; i += width_) body(i);
    __syncwarp(mask_);
  }

  template <class Body>
  [[nodiscard]] __device__ bool any(index count, const Body& body) const {
    bool found = false;
    each(count, [&](index i) { found |= body(i); });
    return __any_sync(mask_, found);
  }

 private:
  unsigned width_;
  unsigned lane_;
  unsigned mask_;
};

__device__ index thread_number() { return index{blockIdx.x} * block_size + threadIdx.x; }

template <class T, class Job>
__global__ void __launch_bounds__(block_size) factorise_each(Job job, index count, unsigned width) {
  const index which = thread_number() / width;
  if (which < count) small::run<T>(part_of_warp(width), job, which);
}

cuda::gpu_call::grid threads_for(index count) noexcept {
  return {cuda::blocks_of(divide_up(count, block_size)), block_size};
}

}  // namespace

void run_small(workspace& space, const small_job& job, index count, index width) {
  const cuda::gpu_call call(space.how());
  const unsigned lanes = std::bit_floor(static_cast<unsigned>(std::min<index>(width, warp_size)));
  with_floating(space.type(), [&]<class T>(T) {
    const auto launch = [&]<class Job>(const Job& chosen) {
      call.launch(factorise_each<T, Job>, threads_for(count * lanes), chosen, count, lanes);
    };
    std::visit(launch, job);
  });
}

}  // namespace twin::detail::linalg::gpu
