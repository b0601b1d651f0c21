#pragma once
#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <twin/attributes.hpp>
#include <twin/place.hpp>
#include <twin/shape.hpp>
#include <utility>
namespace twin::detail {
TWIN_API index launch_size(std::span<const index> extents);
TWIN_API void launch_on_cpu(const place& at, index count, std::function<void(index, index)> body);
class TWIN_API cuda_launch {
 public:
  explicit cuda_launch(const place& at);
  ~cuda_launch();
  cuda_launch(const cuda_launch&) = delete;
  cuda_launch& operator=(const cuda_launch&) = delete;
  [[nodiscard]] CUstream_st* stream() const noexcept { return stream_; }
  void check(int status) const;
 private:
  device device_;
  CUstream_st* stream_;
  std::optional<void*> previous_;
};
template <int Rank>
struct launch_grid {
  index extents[Rank > 0 ? Rank : 1];
  TWIN_KERNEL void locate(index flat, index* at) const noexcept {
    for (int d = Rank - 1; d > 0; --d) {
      at[d] = flat % extents[d];
      flat /= extents[d];
    }
    at[0] = flat;
  }
};
template <int Rank>
launch_grid<Rank> grid_of(const shape<Rank>& extents) noexcept {
  launch_grid<Rank> grid{};
  std::copy(extents.begin(), extents.end(), grid.extents);
  return grid;
}
template <int Rank, class F, int... Outer>
void run_calls(const launch_grid<Rank> grid, const F f, index begin, index end,
               std::integer_sequence<int, Outer...> /*outer dimensions*/) {
  if constexpr (Rank == 0) {
    f();
  } else {
    while (begin < end) {
      index at[Rank];
      grid.locate(begin, at);
      const index first = at[Rank - 1];
      const index last = std::min(grid.extents[Rank - 1], first + (end - begin));
      for (index i = first; i < last; ++i) f(at[Outer]..., i);
      begin += last - first;
    }
  }
}
}  // namespace twin::detail
