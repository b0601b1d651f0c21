#pragma once

// Chooses the form of a job's generated kernels, and their argument. It calls no CUDA.

#include <cstdint>

#include "ops/engine/cuda/device/schedule.hpp"
#include "ops/engine/jobs.hpp"

namespace twin::detail::cuda {

enum class kernel_family : std::uint8_t {
  map,
  map_into_bins,
  reduce,
  scan,
  reduce_part,
  reduce_short
};

/// All but the program that is fixed as a kernel is compiled. It has few values for any one
/// program, so a loop whose sizes change compiles a few times at most.
struct kernel_form {
  std::uint64_t steps = 0;  ///< A `step_kind` for each operand, in two bits.
  kernel_family family = kernel_family::map;
  reducer_kind reducer{};
  bool has_long_offsets = false;
  std::uint8_t rank = 0;
  std::uint8_t kept = 0;  ///< The loops of a reduction's results, which come first.
  std::uint8_t operands = 0;
  std::uint8_t constants = 0;
  std::uint8_t width = 1;    ///< The elements of a map's vector, or a thread's results.
  std::uint32_t unroll = 1;  ///< The vectors or elements that a thread loads together.
  std::uint16_t lanes = 1;   ///< As in the `reduction_plan`, for `reduce_short` only.
  std::uint16_t group = 1;   ///< Likewise.
};

/// One launch.
struct launch_step {
  maths::schedule schedule{};
  index blocks = 0;
  index shared_bytes = 0;
};

struct launch_plan {
  /// A schedule, and then the loops, the operands and the constants.
  using words = fixed_list<std::uint64_t, 16 + 3 * iteration_plan::most_loops +
                                              (1 + iteration_plan::most_loops) * most_operands +
                                              2 * (most_constants + 1)>;

  /// An aggregate's initialiser would clear all the room of `argument`.
  explicit launch_plan(const kernel_form& chosen) noexcept : form(chosen) {}

  kernel_form form;
  words argument;

  /// For each kernel of the family in order; one with no blocks is not launched.
  std::array<launch_step, 3> steps;

  /// The states that the chunks of a reduction need between the launches.
  index states = 0;
};

launch_plan plan_map(const map_job& job, int multiprocessors);
launch_plan plan_reduction(const reduce_job& job);
launch_plan plan_reduction_part(reduce_job job, const reduction_part& part);
launch_plan plan_scan(const reduce_job& job);

}  // namespace twin::detail::cuda
