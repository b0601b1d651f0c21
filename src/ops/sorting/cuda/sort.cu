#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "base/sizes.hpp"
#include "memory/work_memory.hpp"
#include "ops/common/cuda/gpu_call.hpp"
#include "ops/sorting/cuda/argsort.hpp"

namespace twin::detail {

namespace {

constexpr int block_size = 256;
constexpr index most_blocks = 1024;
constexpr index alignment = 256;

__device__ index first_element() { return index{blockIdx.x} * block_size + threadIdx.x; }
__device__ index all_threads() { return index{gridDim.x} * block_size; }

// CUB orders floats by their bits, so NaNs whose sign bit is set come first. The next two kernels
// move those to the end by way of `spare`, and do next to nothing if there are none.

template <class T>
__global__ void rotate_nans(const T* sorted, T* spare, index count, bool* rotated) {
  const auto is_misplaced = [&](index i) {
    return std::isnan(sorted[i]) && std::signbit(sorted[i]);
  };
  const bool needed = is_misplaced(0);
  if (first_element() == 0) *rotated = needed;
  if (!needed) return;
  index nans = 1;
  for (index limit = count; nans < limit;) {
    const index middle = nans + (limit - nans) / 2;
    if (is_misplaced(middle)) {
      nans = middle + 1;
    } else {
      limit = middle;
    }
  }
  for (index i = first_element(); i < count; i += all_threads()) {
    spare[i < nans ? count - nans + i : i - nans] = sorted[i];
  }
}

template <class T>
__global__ void take_rotated(T* sorted, const T* spare, index count, const bool* rotated) {
  if (!*rotated) return;
  for (index i = first_element(); i < count; i += all_threads()) sorted[i] = spare[i];
}

template <class T>
void move_nans_last(const cuda::gpu_call& gpu, T* sorted, T* spare, bool* flag, index count) {
  if constexpr (std::floating_point<T>) {
    const unsigned blocks = cuda::blocks_of(divide_up(count, block_size), most_blocks);
    gpu.launch(rotate_nans<T>, {blocks, block_size}, sorted, spare, count, flag);
    gpu.launch(take_rotated<T>, {blocks, block_size}, sorted, spare, count, flag);
  }
}

/// From one dense vector to another, with no copy before CUB's first pass.
template <class T>
void sort_directly(const op_call& call, const vector_job& job) {
  const cuda::gpu_call gpu(call);
  T* const output = reinterpret_cast<T*>(job.output.data);
  std::size_t bytes = 0;
  const auto sort = [&](void* workspace) {
    gpu.check(cub::DeviceRadixSort::SortKeys(workspace, bytes,
                                             reinterpret_cast<const T*>(job.input.data), output,
                                             job.count, 0, 8 * sizeof(T), gpu.stream()));
  };
  sort(nullptr);
  const work_memory spare(call.at, std::max(static_cast<index>(bytes), job.bytes() + 1));
  sort(spare.data());
  move_nans_last(gpu, output, reinterpret_cast<T*>(spare.data()),
                 reinterpret_cast<bool*>(spare.data() + job.bytes()), job.count);
}

/// Any other case: to and fro between two dense vectors, of which the output is one if it can be.
template <class T>
void sort_between_buffers(const op_call& call, const vector_job& job) {
  const cuda::gpu_call gpu(call);
  cub::DoubleBuffer<T> buffers;
  std::size_t bytes = 0;
  const auto sort = [&](void* workspace) {
    gpu.check(cub::DeviceRadixSort::SortKeys(workspace, bytes, buffers, job.count, 0, 8 * sizeof(T),
                                             gpu.stream()));
  };
  sort(nullptr);
  const index buffer_bytes = round_up(job.bytes(), alignment);
  const index own_bytes = buffer_bytes * (job.output.is_dense() ? 1 : 2);
  const work_memory spare(call.at, own_bytes + static_cast<index>(bytes) + 1);
  std::byte* const workspace = spare.data() + own_bytes;
  std::byte* const values = job.output.is_dense() ? job.output.data : spare.data() + buffer_bytes;

  if (values != job.input.data) gpu.copy(job.copy(job.input, {values}));
  buffers = {reinterpret_cast<T*>(values), reinterpret_cast<T*>(spare.data())};
  sort(workspace);
  move_nans_last(gpu, buffers.Current(), buffers.Alternate(), reinterpret_cast<bool*>(workspace),
                 job.count);
  auto* const sorted = reinterpret_cast<std::byte*>(buffers.Current());
  if (sorted != job.output.data) gpu.copy(job.copy({sorted}, job.output));
}

void sort_on_cuda(const op_call& call, const vector_job& job) {
  const bool is_direct =
      job.input.is_dense() && job.output.is_dense() && job.input.data != job.output.data;
  with_sorted_type(job.type, [&]<class T>(T) {
    (is_direct ? sort_directly<T> : sort_between_buffers<T>)(call, job);
  });
}

constexpr sort_kernel_set sorting_on_cuda{sort_on_cuda, argsort_on_cuda};
const sort_kernels::entry sorting_entry(device_kind::cuda, sorting_on_cuda);

}  // namespace

}  // namespace twin::detail
