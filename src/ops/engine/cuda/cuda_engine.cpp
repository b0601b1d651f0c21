// Launches the engine's jobs on a GPU.

#include <cstring>
#include <optional>

#include "memory/work_memory.hpp"
#include "ops/engine/cpu/loops.hpp"
#include "ops/engine/cuda/compiler.hpp"
#include "ops/engine/cuda/kernel_cache.hpp"
#include "ops/engine/cuda/precompiled.hpp"

namespace twin::detail::cuda {

namespace {

void require_aligned(const gpu_call& gpu, const map_job& job) {
  for (const instruction& each : job.program) {
    if (each.op == opcode::load || each.op == opcode::store) {
      gpu.require_aligned(job.data[each.slot], element_for(each.type));
    } else if (each.op == opcode::gather || each.is_effect()) {
      gpu.require_aligned(job.constant<const void*>(each.slot), element_for(each.type));
    }
  }
}

void launch_all(const gpu_call& gpu, const op_call& call, const map_job& job, launch_plan& plan,
                index state_size) {
  require_aligned(gpu, job);
  const kernel_list kernels = kernels_for(gpu, job.program, plan.form);
  std::optional<work_memory> states;
  if (plan.states > 0) states.emplace(call.at, plan.states * state_size);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    launch_step& step = plan.steps.at(i);
    if (step.blocks == 0) continue;
    if (states) step.schedule.states = states->data();
    std::memcpy(plan.argument.begin(), &step.schedule, sizeof step.schedule);
    void* argument = plan.argument.begin();
    gpu.launch(
        kernels.at(i),
        {blocks_of(step.blocks), maths::block_size, static_cast<std::size_t>(step.shared_bytes)},
        &argument);
  }
}

void map_on_gpu(const op_call& call, const map_job& job) {
  if (try_precompiled_map(call, job)) return;
  const gpu_call gpu(call);
  launch_plan plan = plan_map(job, gpu.properties().multiProcessorCount);
  launch_all(gpu, call, job, plan, 0);
}

void launch_reducer(const op_call& call, const reduce_job& job, launch_plan plan) {
  launch_all(gpu_call(call), call, job.values, plan,
             loops_of(job.reducer, job.input_type()).state_size);
}

void reduce_on_gpu(const op_call& call, const reduce_job& job) {
  // A tile may have one result of many, whose plan is not the one that those kernels follow.
  const bool has_full_blocks = job.plan.lanes == reduction_plan::most_lanes &&
                               job.plan.merge_lanes == reduction_plan::most_lanes;
  if (has_full_blocks && try_precompiled_reduction(call, job)) return;
  launch_reducer(call, job, plan_reduction(job));
}

void reduce_part_on_gpu(const op_call& call, const reduce_job& job, const reduction_part& part) {
  launch_reducer(call, job, plan_reduction_part(job, part));
}

void scan_on_gpu(const op_call& call, const reduce_job& job) {
  if (!try_precompiled_scan(call, job)) launch_reducer(call, job, plan_scan(job));
}

constexpr engine_kernel_set engine_on_cuda{map_on_gpu, reduce_on_gpu, scan_on_gpu, has_compiler,
                                           reduce_part_on_gpu};
const engine_kernels::entry engine_entry(device_kind::cuda, engine_on_cuda);

}  // namespace

}  // namespace twin::detail::cuda
