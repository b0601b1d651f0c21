// Moves triangles between layouts, reading only the half of the matrix that holds them.

#include "base/sizes.hpp"
#include "ops/common/cuda/gpu_call.hpp"
#include "ops/factorisations/cuda/kernels.hpp"

namespace twin::detail::linalg::gpu {

namespace {

constexpr int edge = 32;
constexpr int lines_at_once = 8;

/// Calls `visit(i, j)` for this thread's share of the tile of `a` at (`top`, `left`), so that a
/// warp goes along memory.
template <class Visit>
__device__ void for_own(const matrix_view& a, index top, index left, const Visit& visit) {
  const bool by_columns = a.row_stride == 1;
#pragma unroll
  for (int first = 0; first < edge; first += lines_at_once) {
    const int line = first + static_cast<int>(threadIdx.y);
    const int along = static_cast<int>(threadIdx.x);
    const int i = by_columns ? along : line;
    const int j = by_columns ? line : along;
    if (top + i < a.rows && left + j < a.columns) visit(i, j);
  }
}

/// A block has a tile on or below the diagonal, and its mirror image. No other block touches the
/// memory of those two, and it reads before it writes, so the copy may be in place.
template <class T>
__global__ void __launch_bounds__(edge* lines_at_once)
    copy_lower(matrix_view from, matrix_view to, bool only_clears) {
  __shared__ T tile[edge][edge + 1];
  const index top = index{blockIdx.y} * edge;
  const index left = index{blockIdx.x} * edge;
  if (left > top) return;
  if (left == top || !only_clears) {
    for_own(from, top, left, [&](int i, int j) {
      tile[i][j] = top + i >= left + j ? from.at<T>(top + i, left + j) : T{};
    });
    __syncthreads();
    for_own(to, top, left, [&](int i, int j) { to.at<T>(top + i, left + j) = tile[i][j]; });
  }
  if (left == top) return;
  for_own(to, left, top, [&](int i, int j) { to.at<T>(left + i, top + j) = T{}; });
}

}  // namespace

void copy_lower_triangle(workspace& space, const matrix_view& from, const matrix_view& to) {
  const cuda::gpu_call call(space.how());
  call.require_aligned(from.data, space.type());
  // A matrix with more tiles than a grid has rows would take 16 TiB.
  const unsigned tiles = cuda::blocks_of(divide_up(to.rows, edge));
  const bool only_clears = from.data == to.data && from.row_stride == to.row_stride;
  with_floating(space.type(), [&]<class T>(T) {
    call.launch(copy_lower<T>, {dim3(tiles, tiles), dim3(edge, lines_at_once)}, from, to,
                only_clears);
  });
}

}  // namespace twin::detail::linalg::gpu
