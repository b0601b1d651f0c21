#pragma once

#include <array>

#include "memory/work_memory.hpp"
#include "ops/common/cuda/gpu_call.hpp"

namespace twin::detail::cuda {

/// Stable radix sorts of keys, each with a position, and the memory that they need. `Key` is
/// `unsigned` or `uint64_t`. Everything is enqueued at the place of the call.
template <class Key>
class pair_sorter {
 public:
  /// For up to `most` keys of `bits` bits, or `unsigned` ones of any. The positions start in
  /// `given`, if there is one.
  pair_sorter(const op_call& call, unsigned most, int bits, unsigned* given = nullptr);

  /// Sets the positions to 0, 1, 2 and so on.
  void count_up(unsigned count);

  /// Sorts by the lowest `bits`. Returns `keys` or `spare`, whichever then holds the keys.
  template <class Other>
  Other* sort(Other* keys, Other* spare, unsigned count, int bits);

  [[nodiscard]] unsigned* positions() const noexcept { return buffers_[0]; }

 private:
  gpu_call gpu_;
  index buffer_bytes_;
  index workspace_bytes_;
  work_memory memory_;                ///< CUB's workspace, then the buffers that were not given.
  std::array<unsigned*, 2> buffers_;  ///< The positions, and a spare.
};

}  // namespace twin::detail::cuda
