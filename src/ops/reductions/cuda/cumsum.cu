#include <cub/device/device_scan.cuh>
#include <cuda/std/complex>

#include "base/sizes.hpp"
#include "memory/work_memory.hpp"
#include "ops/common/arithmetic.hpp"
#include "ops/common/cuda/gpu_call.hpp"
#include "ops/reductions/cuda/cuda_kernels.hpp"

namespace twin::detail {

namespace {

/// CUB's convention: with no workspace, it only says how many bytes it needs.
using dense_scan = cudaError_t (*)(void* workspace, std::size_t& bytes, const std::byte* from,
                                   std::byte* to, index count, cudaStream_t stream);

template <class T>
cudaError_t scan(void* workspace, std::size_t& bytes, const std::byte* from, std::byte* to,
                 index count, cudaStream_t stream) {
  return cub::DeviceScan::InclusiveSum(workspace, bytes, reinterpret_cast<const T*>(from),
                                       reinterpret_cast<T*>(to), count, stream);
}

}  // namespace

void cumsum_on_cuda(const op_call& call, const sweep_job& job) {
  dense_scan kernel = nullptr;
  maths::with_number<::cuda::std::complex>(
      job.type, [&]<class T>(T x) { kernel = scan<decltype(maths::wrapping(x))>; });
  const cuda::gpu_call gpu(call);
  gpu.require_aligned(job.input.data, job.type);
  gpu.require_aligned(job.output.data, job.type);

  std::size_t workspace_bytes = 0;
  gpu.check(kernel(nullptr, workspace_bytes, nullptr, nullptr, job.count, gpu.stream()));
  const index packed_bytes = job.input.is_dense() && job.output.is_dense() ? 0 : job.bytes();
  const work_memory spare(call.at, packed_bytes + static_cast<index>(workspace_bytes));

  std::byte* const from = job.input.is_dense() ? job.input.data : spare.data();
  std::byte* const to = job.output.is_dense() ? job.output.data : spare.data();
  if (from != job.input.data) gpu.copy(job.copy(job.input, {from}));
  gpu.check(
      kernel(spare.data() + packed_bytes, workspace_bytes, from, to, job.count, gpu.stream()));
  if (to != job.output.data) gpu.copy(job.copy({to}, job.output));
}

}  // namespace twin::detail
