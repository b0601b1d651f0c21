#include "large/float_product.hpp"

#include "linalg/cublas.hpp"

namespace bench::large {

float_product cublas_on(cudaStream_t stream) {
  return [handle = linalg::cublas_handle(stream)](twin::index rows, twin::index order,
                                                  const float* a, const float* b, float* c) {
    linalg::cublas_product<float>(handle.get(), rows, order, order, a, b, c);
  };
}

}  // namespace bench::large
