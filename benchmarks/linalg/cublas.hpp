#pragma once

// cuBLAS called directly, for the baselines.

#include <cublas_v2.h>

#include <memory>

#include "linalg/operands.hpp"

namespace bench::linalg {

template <class Function>
Function* cublas_function(const char* name) {
  return function_of<Function>("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR), name);
}

inline void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error("cuBLAS failed with status " + std::to_string(status));
}

/// A new handle, whose work goes to `stream`.
inline auto cublas_handle(cudaStream_t stream = nullptr) {
  cublasHandle_t made = nullptr;
  check_cublas(cublas_function<decltype(cublasCreate_v2)>("cublasCreate_v2")(&made));
  std::shared_ptr<cublasContext> handle(
      made, cublas_function<decltype(cublasDestroy_v2)>("cublasDestroy_v2"));
  check_cublas(cublas_function<decltype(cublasSetStream_v2)>("cublasSetStream_v2")(made, stream));
  return handle;
}

/// Enqueues `c = a b` for dense row-major matrices of floats or doubles, `a` being `m` by `k`.
template <class T>
void cublas_product(cublasHandle_t handle, index m, index k, index n, const T* a, const T* b,
                    T* c) {
  static auto* const gemm = cublas_function<cublasStatus_t(
      cublasHandle_t, cublasOperation_t, cublasOperation_t, index, index, index, const T*, const T*,
      index, const T*, index, const T*, T*, index)>(sizeof(T) == 4 ? "cublasSgemm_v2_64"
                                                                   : "cublasDgemm_v2_64");
  const T one = 1;
  const T zero = 0;
  check_cublas(gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n));
}

}  // namespace bench::linalg
