#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "base/sizes.hpp"
#include "ops/sorting/cuda/pair_sorter.hpp"

namespace twin::detail::cuda {

namespace {

constexpr int block_size = 256;
constexpr int items = 4;
constexpr index alignment = 256;

__global__ void number_positions(unsigned* positions, unsigned count) {
#pragma unroll
  for (int k = 0; k < items; ++k) {
    const index i = (index{blockIdx.x} * items + k) * block_size + threadIdx.x;
    if (i < count) positions[i] = static_cast<unsigned>(i);
  }
}

template <class Key>
index workspace_for(const gpu_call& gpu, unsigned count, int bits) {
  cub::DoubleBuffer<Key> keys;
  cub::DoubleBuffer<unsigned> positions;
  std::size_t bytes = 0;
  gpu.check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, positions, count, 0, bits,
                                            gpu.stream()));
  return round_up(static_cast<index>(bytes), alignment);
}

}  // namespace

template <class Key>
pair_sorter<Key>::pair_sorter(const op_call& call, unsigned most, int bits, unsigned* given)
    : gpu_(call),
      buffer_bytes_(round_up(index{most} * 4, alignment)),
      workspace_bytes_(
          std::max(workspace_for<Key>(gpu_, most, bits), workspace_for<unsigned>(gpu_, most, 32))),
      memory_(call.at, workspace_bytes_ + (given != nullptr ? 1 : 2) * buffer_bytes_) {
  std::byte* const spare = memory_.data() + workspace_bytes_;
  buffers_ = {given != nullptr ? given : reinterpret_cast<unsigned*>(spare + buffer_bytes_),
              reinterpret_cast<unsigned*>(spare)};
}

template <class Key>
void pair_sorter<Key>::count_up(unsigned count) {
  gpu_.launch(number_positions, {blocks_of(divide_up(count, items * block_size)), block_size},
              positions(), count);
}

template <class Key>
template <class Other>
Other* pair_sorter<Key>::sort(Other* keys, Other* spare, unsigned count, int bits) {
  cub::DoubleBuffer<Other> sorted(keys, spare);
  cub::DoubleBuffer<unsigned> moved(buffers_[0], buffers_[1]);
  std::size_t bytes = unsigned_size(workspace_bytes_);
  gpu_.check(cub::DeviceRadixSort::SortPairs(memory_.data(), bytes, sorted, moved, count, 0, bits,
                                             gpu_.stream()));
  buffers_ = {moved.Current(), moved.Alternate()};
  return sorted.Current();
}

using wide = std::uint64_t;

template class pair_sorter<unsigned>;
template class pair_sorter<wide>;
template unsigned* pair_sorter<unsigned>::sort(unsigned*, unsigned*, unsigned, int);
template unsigned* pair_sorter<wide>::sort(unsigned*, unsigned*, unsigned, int);
template wide* pair_sorter<wide>::sort(wide*, wide*, unsigned, int);

}  // namespace twin::detail::cuda
