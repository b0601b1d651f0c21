// A long scan takes two passes: the total of each chunk, and then each chunk from the total of
// those before it.

#include <cstring>
#include <optional>

#include "memory/work_memory.hpp"
#include "ops/engine/cpu/strips.hpp"

namespace twin::detail {

namespace {

/// It depends on the shape alone, so that the rounding does not depend on the number of threads.
index scan_chunk_length(const reduction_plan& plan) noexcept {
  constexpr index results_enough_to_share = 64;
  return plan.results / plan.inner < results_enough_to_share && plan.inner < 4096 ? 65536
                                                                                  : plan.count;
}

/// `carried` has a state for each result of each chunk. The first pass leaves the total of a chunk
/// in the next one's, and the second starts from them.
void scan_pass(const reduce_job& job, const reducer_loops& reducer, const strips& all,
               std::byte* carried, bool is_first) {
  const index size = reducer.state_size;
  all.share([&](index begin, index end) {
    interpreter program(job.values, false);
    result_writer out(job, reducer.result_type, false);
    alignas(64) std::byte states[interpreter::longest_block * reducer_loops::largest_state];
    for (index i = begin; i < end; ++i) {
      const strips::strip part = all[i];
      if (is_first && part.chunk + 1 == all.chunks()) continue;
      const auto carry = [&](index chunk) {
        return carried + (chunk * job.plan.results + part.first_result) * size;
      };
      reducer.start(states, part.width);
      if (!is_first && part.chunk > 0) {
        std::memcpy(states, carry(part.chunk), unsigned_size(part.width * size));
      }
      all.read(program, part, end,
               [&](const std::byte* values, index point, index position, index rows) {
                 reducer.scan(out.results(), states, values, rows, part.width, position);
                 if (!is_first) out.write(point, rows * part.width);
               });
      if (is_first) std::memcpy(carry(part.chunk + 1), states, unsigned_size(part.width * size));
    }
  });
}

}  // namespace

void scan_on_cpu(const op_call& call, const reduce_job& job) {
  const reducer_loops& reducer = loops_of(job.reducer, job.input_type());
  const strips all(job.plan, 1, scan_chunk_length(job.plan),
                   interpreter::block_length_of(job.values.program));
  const index chunk_bytes = job.plan.results * reducer.state_size;
  std::optional<work_memory> memory;
  if (all.chunks() > 1) memory.emplace(call.at, all.chunks() * chunk_bytes);
  run_on_cpu(call, [job, &reducer, all, chunk_bytes, carried = memory ? memory->data() : nullptr] {
    if (carried != nullptr) scan_pass(job, reducer, all, carried, true);
    for (index chunk = 2; chunk < all.chunks(); ++chunk) {
      std::byte* const own = carried + chunk * chunk_bytes;
      reducer.merge(own, own - chunk_bytes, job.plan.results);
    }
    scan_pass(job, reducer, all, carried, false);
  });
}

}  // namespace twin::detail
