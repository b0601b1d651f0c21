// Products of stacks of matrices, against cuBLAS's batched product called directly.

#include <twin/products.hpp>

#include "harness/cuda.hpp"
#include "linalg/cublas.hpp"

namespace bench::linalg {
namespace {

template <class T>
result stacked_product(index count, int n) {
  const index size = index{n} * n;
  const std::vector<T> a = random_values<T>(count * size, 1);
  const std::vector<T> b = random_values<T>(count * size, 2);
  // One element of each product, at a position that varies.
  const auto is_right = [&](const std::vector<T>& c) {
    for (index s = 0; s < count; ++s) {
      const index i = s * 13 % n;
      const index j = n - 1 - s * 7 % n;
      double sum = 0;
      for (index p = 0; p < n; ++p) {
        sum += double{a[s * size + i * n + p]} * b[s * size + p * n + j];
      }
      const double most = 2.0 * n * std::numeric_limits<T>::epsilon();
      if (!(std::abs(sum - c[s * size + i * n + j]) < most)) return false;
    }
    return true;
  };

  const twin::shape extents(count, index{n}, index{n});
  const auto left = twin::array<T, 3>::from(a, extents, twin::current_place());
  const auto right = twin::array<T, 3>::from(b, extents, twin::current_place());
  const twin::array<T, 3> product(extents);

  const std::size_t bytes = a.size() * sizeof(T);
  const auto x = device_memory<T>(a.size());
  const auto y = device_memory<T>(a.size());
  const auto z = device_memory<T>(a.size());
  check(cudaMemcpy(x.get(), a.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(y.get(), b.data(), bytes, cudaMemcpyHostToDevice));
  const auto handle = cublas_handle();
  auto* const gemm = cublas_function<cublasStatus_t(
      cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const T*, const T*, int,
      long long, const T*, int, long long, const T*, T*, int, long long, int)>(
      sizeof(T) == 4 ? "cublasSgemmStridedBatched" : "cublasDgemmStridedBatched");

  constexpr int calls = 10;
  return measure({.name = "batched_matmul",
                  .title = std::to_string(count) + " of " + std::to_string(n) + " x " +
                           std::to_string(n) + (sizeof(T) == 4 ? " float32" : " float64"),
                  .must = 0.95,
                  .aim = 1,
                  .operations = calls,
                  .repeats = 11},
                 {.run =
                      [&] {
                        for (int i = 0; i < calls; ++i) twin::matmul_into(product, left, right);
                        finish();
                      },
                  .check = [&] { return is_right(product.to_vector()); }},
                 {{.name = "cuBLAS",
                   .run =
                       [&] {
                         const T one = 1;
                         const T zero = 0;
                         for (int i = 0; i < calls; ++i) {
                           check_cublas(gemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one,
                                             y.get(), n, size, x.get(), n, size, &zero, z.get(), n,
                                             size, static_cast<int>(count)));
                         }
                         finish();
                       },
                   .check =
                       [&] {
                         std::vector<T> values(a.size());
                         check(cudaMemcpy(values.data(), z.get(), bytes, cudaMemcpyDeviceToHost));
                         return is_right(values);
                       }}});
}

void stacks(report& out) {
  const twin::use guard(twin::device::cuda());
  out.add(worst_of("batched_matmul", "matmul of stacks on the GPU",
                   {stacked_product<float>(16384, 32), stacked_product<float>(256, 256),
                    stacked_product<double>(2048, 64), stacked_product<double>(32, 512)}));
}

const registration stack_rows("batched_matmul", needs::gpu, stacks);

}  // namespace
}  // namespace bench::linalg
