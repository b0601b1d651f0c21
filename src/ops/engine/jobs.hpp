#pragma once

// What the engine asks of each platform.

#include "device/result_slot.hpp"
#include "ops/common/kernel_table.hpp"
#include "ops/engine/iteration_plan.hpp"
#include "ops/engine/reducer_kind.hpp"
#include "ops/engine/reduction_plan.hpp"

namespace twin::detail {

/// A program at every point of some loops, in one memory. Nothing that it writes overlaps anything
/// that it reads, but that an operand may be loaded and stored.
struct map_job {
  /// The first element of each operand. It is null for one that gives positions.
  fixed_list<std::byte*, most_operands> data;
  fixed_list<constant_bytes, most_constants> constants;
  detail::program program;
  iteration_plan loops;

  /// If the program accumulates into one table, and that is dense: its number of elements.
  index accumulated_size = 0;

  template <class T>
  [[nodiscard]] T constant(int slot) const noexcept {
    T value;
    std::memcpy(&value, constants[slot].bytes, sizeof value);
    return value;
  }
};

/// The program ends in its one effect, a `store`. Its argument goes to the reducer, and what that
/// gives is converted to the type of the store.
struct reduce_job {
  map_job values;
  reducer_kind reducer;
  reduction_plan plan;
  double correction = 0;
  result_slot slot;  ///< Always empty for a scan.

  [[nodiscard]] const instruction& store() const noexcept { return values.program.back(); }
  [[nodiscard]] number_type input_type() const noexcept {
    return values.program[store().arguments[0]].type;
  }
};

/// The elements of each result from position `first` up to `end`. The parts of a reduction run in
/// order, and only the last stores. Together they follow the plan, wherever they are cut.
struct reduction_part {
  /// What a platform may add to the job's constants.
  static constexpr int constants = 2;

  index first;
  index end;

  // The lanes of each result, for a chunk that the part before began and one that the next ends.
  const std::byte* lanes_before;
  std::byte* lanes_after;

  std::byte* chunk_states;  ///< Of each chunk, for each result. All parts share them.
};

// Each enqueues its job at the place of the call, and takes what scratch memory it needs first. A
// job has at least one element to store.

void map_on_cpu(const op_call& call, const map_job& job);

/// The stored operand has stride 0 in the reduced loops. If it is one element, it may be an
/// input's.
void reduce_on_cpu(const op_call& call, const reduce_job& job);

/// The operands need have memory only at the part's positions.
void reduce_part_on_cpu(const op_call& call, const reduce_job& job, const reduction_part& part);

/// Stores the result so far at every point of the one reduced loop. Only the plan's loops bind it.
void scan_on_cpu(const op_call& call, const reduce_job& job);

struct engine_kernel_set {
  decltype(&map_on_cpu) map = map_on_cpu;
  decltype(&reduce_on_cpu) reduce = reduce_on_cpu;
  decltype(&scan_on_cpu) scan = scan_on_cpu;
  bool (*runs_any_program)() = [] { return true; };
  decltype(&reduce_part_on_cpu) reduce_part = reduce_part_on_cpu;
};

using engine_kernels = kernel_table<const engine_kernel_set>;

}  // namespace twin::detail
