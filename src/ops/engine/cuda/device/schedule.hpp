#pragma once

// The parts of a generated kernel's argument that the host and the kernel both name.

#include "device/result_slot.hpp"
#include "ops/maths/numbers.hpp"

namespace twin::detail::maths {

inline constexpr int block_size = 256;

/// How the points of a job are dealt to threads.
struct schedule {
  i64 count;  ///< The vectors of a map, or the elements of each result of a reduction.
  i64 tiles;  ///< The blocks that the work takes; for a reduction, those of one chunk.
  i64 spare;  ///< The elements after the last whole vector of a map.
  i64 bins;   ///< The size of the table that a map accumulates into in shared memory.
  i64 results;
  i64 chunk_length;
  i64 chunks;
  void* states;  ///< Of each chunk, for each result.
  f64 correction;
  i32 lane_bits;
  i32 group_bits;
  result_slot slot;  ///< With one, the last block of a reduction merges the chunks.
};

// The last two constants of a `reduction_part`'s kernel.

struct part_positions {
  i64 first;
  i64 end;
};

struct part_lanes {
  const void* before;
  void* after;
};

/// A loop's extent, and what divides by it with a multiplication: for `n` below half the range of
/// its type, the quotient is `(high_product(n, magic) + n) >> shift`.
struct divisor {
  u64 extent;
  u64 magic;
  u64 shift;
};

/// What a kernel knows, as it is compiled, of an operand's stride in the innermost loop.
enum class step_kind : u8 { any, zero, unit };

}  // namespace twin::detail::maths
