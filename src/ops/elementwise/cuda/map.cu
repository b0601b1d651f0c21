// One kernel for each function and type serves every layout. A thread finds its row by division,
// once, and then has several loads along that row in flight together.

#include <algorithm>
#include <bit>
#include <cuda/std/complex>

#include "base/sizes.hpp"
#include "ops/common/cuda/gpu_call.hpp"
#include "ops/elementwise/functions.hpp"

namespace twin::detail {

namespace {

constexpr int block_size = 256;

/// Enough for the resident threads to keep the memory busy.
constexpr int bytes_in_flight = 32;

/// Rows are cut into tiles. A block takes the same tile of `blockDim.y` rows.
struct tiling {
  index rows;
  index row_length;
  unsigned tiles_in_a_row;
  index steps[walk::most_views];
};

template <class Mapping>
constexpr int items_of =
    bytes_in_flight / std::max(sizeof(typename Mapping::input), sizeof(maths::output_of<Mapping>));

/// Whether the function is so long that a copy for each item would only slow the build.
template <class Mapping>
constexpr bool is_long = Mapping::function == map_function::pow ||
                         (maths::complex_class<typename Mapping::input> &&
                          row_of(Mapping::function).domain == function_domain::inexact);

template <class Mapping, class In>
__device__ __noinline__ auto call_out_of_line(In a, In b) {
  return Mapping::apply(a, b);
}

struct row_start {
  index offsets[walk::most_views];
};

__device__ __noinline__ row_start find_row(const walk& loops, std::uint64_t row) {
  row_start start{};
#pragma unroll 1
  for (int d = loops.rank - 2; d >= 0; --d) {
    const std::uint64_t outer = d == 0 ? 0 : row / loops.extents[d];
    const auto i = static_cast<index>(row - outer * loops.extents[d]);
    for (int view = 0; view < walk::most_views; ++view) {
      start.offsets[view] += i * loops.strides[view][d];
    }
    row = outer;
  }
  return start;
}

template <class T, int Items>
__device__ void load(T (&values)[Items], const map_job::input& input, index offset, index step,
                     int count) {
  const T* from = reinterpret_cast<const T*>(input.data) + offset;
  const int in_memory = input.data == nullptr ? 0 : count;
#pragma unroll
  for (int k = 0; k < Items; ++k, from += step) {
    values[k] = *reinterpret_cast<const T*>(input.value);
    if (k < in_memory) values[k] = *from;
  }
}

template <class Mapping>
__global__ void __launch_bounds__(block_size)
    map_tiles(const __grid_constant__ map_job job, const __grid_constant__ tiling tiles) {
  using input = typename Mapping::input;
  constexpr int items = items_of<Mapping>;
  const index row = index{blockIdx.x / tiles.tiles_in_a_row} * blockDim.y + threadIdx.y;
  const index column = index{blockIdx.x % tiles.tiles_in_a_row} * blockDim.x * items + threadIdx.x;
  if (row >= tiles.rows || column >= tiles.row_length) return;

  const index further = (tiles.row_length - 1 - column) >> (__ffs(blockDim.x) - 1);
  const int count = further < items ? static_cast<int>(further) + 1 : items;
  const row_start start = row == 0 ? row_start{} : find_row(job.loops, row);
  const auto offset = [&](int view) { return start.offsets[view] + column * tiles.steps[view]; };
  const auto step = [&](int view) { return tiles.steps[view] * blockDim.x; };

  input a[items];
  input b[items] = {};
  load(a, job.inputs[0], offset(1), step(1), count);
  if constexpr (operands_of<Mapping::function> == 2) {
    load(b, job.inputs[1], offset(2), step(2), count);
  }
  auto* to = reinterpret_cast<maths::output_of<Mapping>*>(job.output) + offset(0);
#pragma unroll
  for (int k = 0; k < items; ++k, to += step(0)) {
    if constexpr (is_long<Mapping>) {
      if (k < count) *to = call_out_of_line<Mapping>(a[k], b[k]);
    } else {
      const auto result = Mapping::apply(a[k], b[k]);
      if (k < count) *to = result;
    }
  }
}

void launch_tiles(const op_call& call, const map_job& job, void (*kernel)(map_job, tiling),
                  int items) {
  const cuda::gpu_call gpu(call);
  gpu.require_aligned(job.output, job.output_type);
  for (const auto& input : job.inputs) gpu.require_aligned(input.data, job.input_type);

  const walk& loops = job.loops;
  const index length = loops.row_length();
  const index rows = loops.size() / length;
  // Short rows share a block. Its width is a power of two.
  const auto width = static_cast<unsigned>(
      std::bit_ceil(unsigned_size(std::min<index>(divide_up(length, items), block_size))));
  const dim3 threads(width, block_size / width);
  const index across = divide_up(length, width * items);
  gpu.launch(
      kernel, {cuda::blocks_of(across * divide_up(rows, threads.y)), threads}, job,
      {rows, length, static_cast<unsigned>(across), {loops.step(0), loops.step(1), loops.step(2)}});
}

void map_on_cuda(const op_call& call, const map_job& job) {
  maths::with_mapping<::cuda::std::complex>(job, [&]<class Mapping>(Mapping) {
    launch_tiles(call, job, map_tiles<Mapping>, items_of<Mapping>);
  });
}

const map_kernels::entry map_entry(device_kind::cuda, map_on_cuda);

}  // namespace

}  // namespace twin::detail
