#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <twin/attributes.hpp>
#include <twin/place.hpp>
#include <twin/shape.hpp>
#include <utility>

struct CUfunc_st;

namespace twin {
struct launch_config;
}

namespace twin::detail {

/// The number of calls in a launch. Throws shape_error if an extent is negative or it overflows.
TWIN_API index launch_size(std::span<const index> extents);

/// Runs `body(begin, end)` over parts of [0, count) on the CPU's threads: at once on the host and
/// `cpu`, in stream order on `sim`. Throws device_error on CUDA, where nvcc is needed.
TWIN_API void launch_on_cpu(const place& at, index count, std::function<void(index, index)> body);

/// Throws device_error: a `__device__` lambda cannot run there.
[[noreturn]] TWIN_API void refuse_device_lambda(const place& at);

/// Makes the stream's GPU current for the life of this object.
class TWIN_API cuda_launch {
 public:
  explicit cuda_launch(const place& at);
  ~cuda_launch();

  cuda_launch(const cuda_launch&) = delete;
  cuda_launch& operator=(const cuda_launch&) = delete;

  [[nodiscard]] CUstream_st* stream() const noexcept { return stream_; }

  /// Launches through the driver, and gives its status.
  [[nodiscard]] int start(CUfunc_st* function, const launch_config& config, void** arguments) const;

  /// Throws device_error unless `status` is cudaSuccess.
  void check(int status) const;

  /// Throws it for the `twin::call` at `where`.
  void fail_call(int status, source_line where) const;

 private:
  device device_;
  CUstream_st* stream_;
  std::optional<void*> previous_;
};

/// The extents of a launch, in a form that a kernel can take.
template <int Rank>
struct launch_grid {
  index extents[Rank > 0 ? Rank : 1];

  /// The indices of the `flat`th call, in row-major order.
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

/// Makes calls [begin, end) of a launch. The functor is a local copy, so the compiler knows that
/// stores do not change it, and the last index runs in a plain loop that it can vectorise.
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
