#pragma once
#include <twin/detail/launch_core.hpp>
#include <twin/detail/slicing.hpp>
#include <type_traits>
#ifdef __CUDACC__
#include <cuda_runtime.h>
#endif
namespace twin {
#ifdef __CUDACC__
inline namespace with_cuda {
template <int Rank, class F, int... D>
__global__ void launch_kernel(detail::launch_grid<Rank> grid, index count, F f) {
  const index threads = index{gridDim.x} * blockDim.x;
  for (index flat = index{blockIdx.x} * blockDim.x + threadIdx.x; flat < count; flat += threads) {
    index at[Rank > 0 ? Rank : 1];
    grid.locate(flat, at);
    f(at[D]...);
  }
}
template <int Rank, class F, int... D>
void launch_on_cuda(const place& at, detail::launch_grid<Rank> grid, index count, F f,
                    std::integer_sequence<int, D...> /*dimensions*/) {
  constexpr index block = 256;
  const auto blocks = static_cast<unsigned>(std::min<index>((count - 1) / block + 1, 1 << 30));
  void* arguments[] = {&grid, &count, &f};
  const detail::cuda_launch call(at);
  call.check(cudaLaunchKernel(launch_kernel<Rank, F, D...>, dim3(blocks), dim3(block), arguments, 0,
                              call.stream()));
}
template <class F>
inline constexpr bool is_kernel =
    std::is_trivially_copyable_v<F> || __nv_is_extended_host_device_lambda_closure_type(F);
#else
inline namespace without_cuda {
template <class F>
inline constexpr bool is_kernel = std::is_trivially_copyable_v<F>;
#endif
template <int Rank, class F>
void launch(const place& at, const shape<Rank>& extents, F f) {
  static_assert(is_kernel<F>, "a kernel must be trivially copyable: capture views, not arrays");
  const index count = detail::launch_size(detail::extents_of(extents));
  if (count == 0) return;
  const auto grid = detail::grid_of(extents);
#ifdef __CUDACC__
  if (at.device().kind() == device_kind::cuda) {
    launch_on_cuda(at, grid, count, f, std::make_integer_sequence<int, Rank>());
    return;
  }
#endif
  detail::launch_on_cpu(at, count, [grid, f](index begin, index end) {
    detail::run_calls(grid, f, begin, end,
                      std::make_integer_sequence<int, (Rank > 0 ? Rank - 1 : 0)>());
  });
}
template <class F>
void launch(const place& at, const shape<1>& count, F f) {
  launch<1>(at, count, f);
}
template <class F>
void launch(const place& at, const shape<2>& extents, F f) {
  launch<2>(at, extents, f);
}
template <class F>
void launch(const place& at, const shape<3>& extents, F f) {
  launch<3>(at, extents, f);
}
}  // inline namespace
}  // namespace twin
