#include <algorithm>

#include "base/thread_pool.hpp"
#include "ops/engine/cpu/interpreter.hpp"

namespace twin::detail {

namespace {

void map_part(const map_job& job, index begin, index end) {
  // A block that stays in one row is used where it lies, which pays unless the rows are short.
  constexpr index shortest_own_row = 128;
  const index row = job.loops.row_length();
  interpreter program(job, true);
  while (begin < end) {
    index count = std::min(program.block_length(), end - begin);
    if (row >= shortest_own_row) count = std::min(count, row - begin % row);
    program.run(begin, count);
    begin += count;
  }
}

}  // namespace

void map_on_cpu(const op_call& call, const map_job& job) {
  run_on_cpu(call, [job] {
    constexpr index points_in_a_part = 32768;
    const index size = job.loops.size();
    const bool in_order = std::ranges::any_of(job.program, &instruction::accumulates);
    parallel_ranges(size, in_order ? size : points_in_a_part,
                    [&](index begin, index end) { map_part(job, begin, end); });
  });
}

}  // namespace twin::detail
