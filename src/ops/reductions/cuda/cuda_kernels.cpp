#include "ops/reductions/cuda/cuda_kernels.hpp"

namespace twin::detail {

namespace {

constexpr reduction_kernel_set on_cuda{reduce_on_cuda, cumsum_on_cuda, sort_on_cuda};
const reduction_kernels::entry reductions_entry(device_kind::cuda, on_cuda);

}  // namespace

}  // namespace twin::detail
