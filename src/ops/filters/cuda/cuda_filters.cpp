// Launches a filter's passes on a GPU.

#include "ops/common/cuda/gpu_call.hpp"
#include "ops/engine/cuda/kernel_cache.hpp"
#include "ops/filters/cuda/launch_plan.hpp"

namespace twin::detail::filters::cuda {

namespace {

using detail::cuda::gpu_call;

void filter_on_gpu(const op_call& call, const filter_job& job) {
  constexpr index most_blocks = index{1} << 30;
  const gpu_call gpu(call);
  gpu.require_aligned(job.from, element_for(job.from_type));
  gpu.require_aligned(job.to, element_for(job.to_type));
  gpu.require_aligned(job.weights, element_for(job.weight_type));
  launch_plan plan = plan_launch(job);
  auto* const function = detail::cuda::kernel_named(gpu, plan.kernel, source_of, kernel_symbol);
  std::visit(
      [&](auto& arguments) {
        void* address = &arguments;
        for (; arguments.first_block < plan.blocks; arguments.first_block += most_blocks) {
          const index left = plan.blocks - arguments.first_block;
          gpu.launch(function, {detail::cuda::blocks_of(left, most_blocks), block_threads},
                     &address);
        }
      },
      plan.arguments);
}

constexpr filter_kernel_set filters_on_cuda{filter_on_gpu, most_floats, most_doubles};
const filter_kernels::entry filters_entry(device_kind::cuda, filters_on_cuda);

}  // namespace

}  // namespace twin::detail::filters::cuda
