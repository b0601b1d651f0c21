#include "ops/engine/cuda/launch_plan.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/sizes.hpp"

namespace twin::detail::cuda {

namespace {

using maths::block_size;
using maths::step_kind;

constexpr index warp_size = 32;

/// A smaller job takes no longer than its launch, so it gets the form that serves every layout.
constexpr index fewest_to_specialise = 1 << 15;

index ceiling_power(index n) { return static_cast<index>(std::bit_ceil(unsigned_size(n))); }
index floor_power(index n) { return static_cast<index>(std::bit_floor(unsigned_size(n))); }
int bits_of(index power) { return std::countr_zero(unsigned_size(power)); }

/// Threads count a little past the last point.
bool needs_long_offsets(const iteration_plan& loops) {
  constexpr index most = (index{1} << 31) - (1 << 20);
  const auto reach = [&](const iteration_plan::loop_values& strides) {
    index total = 0;
    for (int d = 0; d < loops.rank; ++d) total += std::abs(strides[d]) * loops.extents[d];
    return total;
  };
  return std::max({loops.size(), loops.size(0, loops.first_reduced) *
                                     loops.size(loops.end_reduced, loops.rank)}) > most ||
         std::ranges::any_of(loops.strides, [&](const auto& each) { return reach(each) > most; });
}

void push_divisor(launch_plan& plan, index extent) {
  const std::uint64_t by = unsigned_size(std::max<index>(extent, 1));
  const auto shift = static_cast<unsigned>(std::bit_width(by - 1));
  const std::uint64_t excess = (std::uint64_t{1} << shift) - by;
  plan.argument.push_back(by);
  plan.argument.push_back(1 + (plan.form.has_long_offsets
                                   ? static_cast<std::uint64_t>((__uint128_t{excess} << 64U) / by)
                                   : (excess << 32U) / by));
  plan.argument.push_back(shift);
}

/// Fills in the argument, and what the form says of it. The kept loops go first, and the last loop
/// counts vectors of `width`.
void describe(launch_plan& plan, const map_job& job, index width) {
  const iteration_plan& loops = job.loops;
  fixed_list<int, iteration_plan::most_loops> order;
  for (int d = 0; d < loops.rank; ++d) {
    if (d < loops.first_reduced || d >= loops.end_reduced) order.push_back(d);
  }
  kernel_form& form = plan.form;
  form.kept = static_cast<std::uint8_t>(order.size());
  for (int d = loops.first_reduced; d < loops.end_reduced; ++d) order.push_back(d);
  form.rank = static_cast<std::uint8_t>(loops.rank);
  form.operands = static_cast<std::uint8_t>(job.data.size());
  form.constants = static_cast<std::uint8_t>(job.constants.size());
  form.has_long_offsets = needs_long_offsets(loops);

  for (std::size_t i = 0; i < sizeof(maths::schedule) / 8; ++i) plan.argument.push_back(0);
  for (const int d : order) push_divisor(plan, loops.extents[d] / (d == order.back() ? width : 1));
  for (int i = 0; i < job.data.size(); ++i) {
    plan.argument.push_back(reinterpret_cast<std::uint64_t>(job.data[i]));
    for (const int d : order)
      plan.argument.push_back(static_cast<std::uint64_t>(loops.strides[i][d]));
    const index step = loops.strides[i][order.back()];
    if (loops.size() < fewest_to_specialise || (step != 0 && step != 1)) continue;
    form.steps |= static_cast<std::uint64_t>(step == 0 ? step_kind::zero : step_kind::unit)
                  << 2 * i;
  }
  for (const constant_bytes& each : job.constants) {
    for (const auto word : std::bit_cast<std::array<std::uint64_t, 2>>(each)) {
      plan.argument.push_back(word);
    }
  }
  plan.argument.push_back(0);
  plan.argument.push_back(0);
}

bool moves_operand(const instruction& each) {
  return each.op == opcode::load || each.op == opcode::store;
}

/// The most elements that every operand with stride 1 can move in one aligned instruction.
index vector_width(const map_job& job) {
  const iteration_plan& loops = job.loops;
  index widest = 0;
  for (const instruction& each : job.program) {
    // Neighbouring threads should have neighbouring offsets, in case the table's do too.
    if (each.op == opcode::scatter || each.op == opcode::combine) return 1;
    if (!moves_operand(each) || loops.step(each.slot) == 0) continue;
    if (loops.step(each.slot) != 1) return 1;
    widest = std::max(widest, size_of(each.type));
  }
  if (widest == 0) return 1;
  index width = 16 / widest;
  const auto must_divide = [&](index n) {
    if (n != 0) width = std::min(width, n & -n);
  };
  if (loops.rank > 1) must_divide(loops.row_length());
  for (const instruction& each : job.program) {
    if (!moves_operand(each) || loops.step(each.slot) == 0) continue;
    must_divide(reinterpret_cast<index>(job.data[each.slot]) / size_of(each.type));
    for (int d = 0; d + 1 < loops.rank; ++d) must_divide(loops.strides[each.slot][d]);
  }
  return width;
}

/// What a thread reads at one point, or if that is nothing, what it writes.
index bytes_at_a_point(const map_job& job, int loop) {
  index read = 0;
  index written = 1;
  for (const instruction& each : job.program) {
    const bool is_read = each.op == opcode::gather ||
                         (each.op == opcode::load && job.loops.strides[each.slot][loop] != 0);
    if (is_read) read += size_of(each.type);
    if (each.op == opcode::store) written = std::max(written, size_of(each.type));
  }
  return read > 0 ? read : written;
}

/// Whether copies of the program would only slow the compiler.
bool is_long(const program& steps) {
  return steps.size() > 64 || std::ranges::any_of(steps, [](const instruction& each) {
           if (each.op != opcode::apply || each.function == map_function::cast) return false;
           if (each.function == private_function::random_normal) return true;
           return level_of(element_for(each.type)) == 3 &&
                  row_of(each.function).domain == function_domain::inexact;
         });
}

/// The size of a bin if the job should accumulate in shared memory, else 0.
index bin_size(const map_job& job) {
  if (job.accumulated_size == 0) return 0;
  const instruction& adds = *std::ranges::find_if(job.program, &instruction::accumulates);
  if (adds.op == opcode::combine && adds.function != map_function::add) return 0;
  const index size = adds.op == opcode::tally ? 4 : size_of(adds.type);
  const bool suits = size >= 4 && level_of(element_for(adds.type)) < 3 &&
                     size * job.accumulated_size < 48 * KiB &&
                     job.loops.size() >= std::max(fewest_to_specialise, 16 * job.accumulated_size);
  return suits ? size : 0;
}

launch_step reduction_step_of(const reduce_job& job, index lanes, index group, index width,
                              index chunk_length, index chunks) {
  const index tiles = divide_up(job.plan.results, block_size / lanes * width);
  return {{.count = job.plan.count,
           .tiles = tiles,
           .results = job.plan.results,
           .chunk_length = chunk_length,
           .chunks = chunks,
           .correction = job.correction,
           .lane_bits = bits_of(lanes),
           .group_bits = bits_of(group)},
          tiles * chunks};
}

launch_step merging_step_of(const reduce_job& job) {
  const index lanes = job.plan.merge_lanes;
  return reduction_step_of(job, lanes, block_size / lanes, 1, job.plan.chunks, 1);
}

launch_plan start_reduction(const reduce_job& job, kernel_family family) {
  launch_plan plan({.family = family, .reducer = job.reducer});
  describe(plan, job.values, 1);
  const index bytes = bytes_at_a_point(job.values, job.values.loops.end_reduced - 1);
  plan.form.unroll = static_cast<std::uint32_t>(
      std::clamp<index>(floor_power(std::max<index>(64 / bytes, 1)), 4, 8));
  if (bytes <= 2) plan.form.unroll = 16;
  return plan;
}

/// Changes the form to `reduce_short` if the job suits it.
void specialise_short(kernel_form& form, const reduce_job& job) {
  // It is compiled for each length of a lane, which only a large job repays.
  constexpr index fewest_points = 1 << 21;
  constexpr index longest_lane = 16;
  constexpr index bytes_in_registers = 128;
  const reduction_plan& order = job.plan;
  const index group = order.lanes == 1 ? 1 : order.group;
  const index length = divide_up(order.count, order.lanes);
  const index bytes =
      length * std::max<index>(bytes_at_a_point(job.values, job.values.loops.end_reduced - 1), 4);
  if (order.results * order.count < fewest_points || order.chunks > 1 ||
      order.lanes * group > warp_size || length > longest_lane || bytes > bytes_in_registers ||
      is_long(job.values.program)) {
    return;
  }
  form.family = kernel_family::reduce_short;
  form.width =
      static_cast<std::uint8_t>(std::min<index>(floor_power(bytes_in_registers / bytes), 4));
  form.unroll = static_cast<std::uint32_t>(length);
  form.lanes = static_cast<std::uint16_t>(order.lanes);
  form.group = static_cast<std::uint16_t>(group);
}

}  // namespace

launch_plan plan_map(const map_job& job, int multiprocessors) {
  // Enough for the resident threads to keep the memory busy.
  constexpr index bytes_in_flight = 32;
  const index size = job.loops.size();
  const bool is_large = size >= fewest_to_specialise;
  const index width = is_large ? vector_width(job) : 1;
  const index bin = bin_size(job);
  // Threads that add into bins loop over tiles, and have no loads in flight while they compute.
  const index wanted = divide_up(bytes_in_flight * (bin > 0 ? 2 : 1),
                                 width * bytes_at_a_point(job, job.loops.rank - 1));
  const index unroll =
      is_large && !is_long(job.program)
          ? std::min(std::clamp<index>(ceiling_power(wanted), width == 1 ? 4 : 2, 8), 32 / width)
          : 1;

  launch_plan plan(
      {.width = static_cast<std::uint8_t>(width), .unroll = static_cast<std::uint32_t>(unroll)});
  describe(plan, job, width);
  launch_step& only = plan.steps[0];
  only.schedule = {.count = size / width,
                   .tiles = divide_up(size / width, unroll * block_size),
                   .spare = size % width};
  only.blocks = only.schedule.tiles;

  if (bin > 0) {
    plan.form.family = kernel_family::map_into_bins;
    only.schedule.bins = job.accumulated_size;
    only.shared_bytes = bin * (job.accumulated_size + 1);
    const index resident = multiprocessors * std::min<index>(8, 192 * KiB / only.shared_bytes);
    const index one_wave = std::min(resident, size / (4 * job.accumulated_size));
    // A block's counts have 32 bits.
    only.blocks = std::max(std::min(only.blocks, one_wave), divide_up(size, index{1} << 31));
  }
  return plan;
}

launch_plan plan_reduction(const reduce_job& job) {
  const reduction_plan& order = job.plan;
  launch_plan plan = start_reduction(job, kernel_family::reduce);
  specialise_short(plan.form, job);
  plan.steps[0] = reduction_step_of(job, order.lanes, order.group, plan.form.width,
                                    order.chunk_length, order.chunks);
  plan.steps[0].schedule.slot = job.slot;
  if (order.chunks > 1) plan.states = order.chunks * order.results;
  if (order.chunks > 1 && job.slot.packets == nullptr) plan.steps[1] = merging_step_of(job);
  return plan;
}

launch_plan plan_reduction_part(reduce_job job, const reduction_part& part) {
  const reduction_plan& order = job.plan;
  job.values.constants.push_back(
      std::bit_cast<constant_bytes>(maths::part_positions{part.first, part.end}));
  job.values.constants.push_back(
      std::bit_cast<constant_bytes>(maths::part_lanes{part.lanes_before, part.lanes_after}));
  launch_plan plan = start_reduction(job, kernel_family::reduce_part);
  launch_step& adding = plan.steps[0];
  adding = reduction_step_of(job, order.lanes, order.group, 1, order.chunk_length, order.chunks);
  adding.blocks = adding.schedule.tiles *
                  (divide_up(part.end, order.chunk_length) - part.first / order.chunk_length);
  if (order.chunks > 1 && part.end == order.count) plan.steps[1] = merging_step_of(job);
  for (launch_step& step : plan.steps) step.schedule.states = part.chunk_states;
  return plan;
}

launch_plan plan_scan(const reduce_job& job) {
  // Chunks cost a second read, so they are only for a job that would leave most of a GPU idle.
  constexpr index too_few_threads = 1 << 16;
  constexpr index scan_threads = 1 << 19;
  constexpr index most_chunks = 4096;
  const reduction_plan& order = job.plan;
  launch_plan plan = start_reduction(job, kernel_family::scan);
  const index group = std::min(ceiling_power(order.inner), warp_size);
  const index lanes = std::min(warp_size / group, ceiling_power(order.count));
  const index threads = order.results * lanes;
  const index wanted = threads >= too_few_threads
                           ? 1
                           : std::clamp<index>(order.count / (lanes * 64), 1,
                                               std::min(scan_threads / threads, most_chunks));
  const index chunk_length = round_up(divide_up(order.count, wanted), lanes * 16);
  const index chunks = divide_up(order.count, chunk_length);

  plan.steps[2] = reduction_step_of(job, lanes, group, 1, chunk_length, chunks);
  if (chunks > 1) {
    plan.states = chunks * order.results;
    plan.steps[0] = plan.steps[1] = plan.steps[2];
    plan.steps[1].blocks = divide_up(order.results * warp_size, block_size);
  }
  return plan;
}

}  // namespace twin::detail::cuda
