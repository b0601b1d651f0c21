#include "ops/linalg/cuda/cuda_kernels.hpp"

namespace twin::detail::linalg {

namespace {

void matrix_product(workspace& space, const product& work) {
  if (!is_integer(work.type)) {
    gpu::blas_product(space, work);
    return;
  }
  const product turned = work.along_rows();
  if (!gpu::try_digit_product(space, turned)) gpu::direct_product(space, turned);
}

}  // namespace

const kernel_set& cuda_kernels() {
  static constexpr kernel_set kernels{gpu::inner_product, matrix_product,     gpu::apply,
                                      gpu::column_sums,   gpu::factorise,     gpu::substitute,
                                      gpu::check_pivots,  gpu::scale_columns, gpu::unscale_columns};
  return kernels;
}

}  // namespace twin::detail::linalg
