#include "ops/linalg/cuda/cuda_kernels.hpp"

namespace twin::detail::linalg {

namespace {

void matrix_product(workspace& space, const product& work) {
  if (!is_integer(work.type)) {
    gpu::blas_product(space, work);
    return;
  }
  const product row_major = work.along_rows();
  if (!gpu::try_digit_product(space, row_major)) gpu::direct_product(space, row_major);
}

bool multiplies(const op_call& call, element_type type) {
  return type == type_of<half> || gpu::gpu_call(call).properties().major >= 8;
}

constexpr kernel_set on_cuda{gpu::inner_product, matrix_product,      gpu::stacked_product,
                             multiplies,         gpu::apply,          gpu::column_sums,
                             gpu::factorise,     gpu::substitute,     gpu::check_pivots,
                             gpu::scale_columns, gpu::unscale_columns};
const linalg_kernels::entry linalg_entry(device_kind::cuda, on_cuda);

}  // namespace

}  // namespace twin::detail::linalg
