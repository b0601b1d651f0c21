#pragma once

#include <cstdint>

#include "memory/work_memory.hpp"
#include "ops/common/cuda/gpu_call.hpp"

namespace twin::detail::cuda {

inline constexpr index most_pairs = UINT32_MAX;

/// Stable radix sorts of keys, each with a position, and the memory that they need. `Key` is
/// `unsigned` or `uint64_t`. Everything is enqueued at the place of the call.
template <class Key>
class pair_sorter {
 public:
  /// For up to `most` keys of `bits` bits, or `unsigned` ones of any.
  pair_sorter(const op_call& call, unsigned most, int bits);

  /// Sets the positions to 0, 1, 2 and so on.
  void count_up(unsigned count);

  /// Sorts by the lowest `bits`. Returns `keys` or `spare`, whichever then holds the keys.
  template <class Other>
  Other* sort(Other* keys, Other* spare, unsigned count, int bits);

  [[nodiscard]] unsigned* positions() const noexcept { return buffer(current_); }

 private:
  [[nodiscard]] unsigned* buffer(int number) const noexcept {
    return reinterpret_cast<unsigned*>(memory_.data() + number * buffer_bytes_);
  }

  gpu_call gpu_;
  index buffer_bytes_;
  std::size_t workspace_bytes_;
  work_memory memory_;  ///< Two buffers of positions, then CUB's workspace.
  int current_ = 0;
};

}  // namespace twin::detail::cuda
