#include "base/sizes.hpp"
#include "ops/linalg/cuda/cuda_kernels.hpp"

namespace twin::detail::linalg::gpu {

namespace {

constexpr int block_size = 256;
constexpr int has_infinity = 1;
constexpr int has_nan = 2;

gpu_call::grid grid_for(const matrix_view& x) noexcept {
  return {blocks_of(divide_up(x.rows * x.columns, block_size), 4096), block_size};
}

__device__ index first_element() { return index{blockIdx.x} * block_size + threadIdx.x; }
__device__ index all_threads() { return index{gridDim.x} * block_size; }

/// The parts of a complex matrix are looked at one by one.
template <class Real>
__global__ void note_non_finite(const Real* parts, index count, int* found) {
  int seen = 0;
  for (index i = first_element(); i < count; i += all_threads()) {
    seen |= (isinf(parts[i]) ? has_infinity : 0) | (isnan(parts[i]) ? has_nan : 0);
  }
  if (seen != 0) atomicOr(found, seen);
}

__global__ void judge(int* found, int* status) {
  if (*found != 0 && *status > 0) *found |= has_nan;
  if ((*found & has_nan) != 0) *status = 0;
}

template <class Real>
__global__ void fill_with_nan(Real* parts, index count, lu_view lu, const int* found) {
  if ((*found & has_nan) == 0) return;
  for (index i = first_element(); i < count; i += all_threads()) {
    parts[i] = NAN;
    if (i < lu.factors.rows) lu.pivots[i] = i + 1;
  }
}

/// Calls `visit(parts, count)` with the real numbers of the dense factors.
template <class Visit>
void with_parts(const lu_view& lu, const Visit& visit) {
  const index each = lu.type.kind == element_kind::complex ? 2 : 1;
  const index count = lu.factors.rows * lu.factors.columns * each;
  if (lu.type.size == 4 * each) {
    visit(reinterpret_cast<float*>(lu.factors.data), count);
  } else {
    visit(reinterpret_cast<double*>(lu.factors.data), count);
  }
}

}  // namespace

int* find_non_finite(workspace& space, const lu_view& lu) {
  auto* const found = reinterpret_cast<int*>(space.bytes(sizeof(int)));
  const gpu_call call(space.how());
  call.check(cudaMemsetAsync(found, 0, sizeof(int), call.stream()));
  with_parts(lu, [&]<class Real>(Real* parts, index count) {
    call.launch(note_non_finite<Real>, grid_for(lu.factors), parts, count, found);
  });
  return found;
}

void propagate_non_finite(workspace& space, const lu_view& lu, int* found, int* status) {
  const gpu_call call(space.how());
  call.launch(judge, {1, 1}, found, status);
  with_parts(lu, [&]<class Real>(Real* parts, index count) {
    call.launch(fill_with_nan<Real>, grid_for(lu.factors), parts, count, lu, found);
  });
}

}  // namespace twin::detail::linalg::gpu
