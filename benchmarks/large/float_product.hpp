#pragma once

// cuBLAS for files that nvcc compiles, which then need none of its headers.

#include <cuda_runtime_api.h>

#include <functional>
#include <twin/shape.hpp>

namespace bench::large {

/// Enqueues `c = a b` for dense row-major matrices, `a` being `rows` by `order` and `b` square.
using float_product = std::function<void(twin::index rows, twin::index order, const float* a,
                                         const float* b, float* c)>;

float_product cublas_on(cudaStream_t stream);

}  // namespace bench::large
