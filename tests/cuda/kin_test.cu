// CUDA's own number types in the maths.

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/complex.h>

#include <cuda/std/complex>
#include <twin/handle.hpp>

#include "support/checks.hpp"

namespace twin_test {
namespace {

TWIN_DEVICE_SUITE(cuda_numbers);

template <class T>
void expect_real() {
  const auto a = twin::vector<T>::from({T(1.5F), T(-4.0F)});
  const twin::vector<T> squares = a * a;
  a += T(1.0F);
  EXPECT_EQ(static_cast<float>(squares.get(0)), 2.25F);
  EXPECT_EQ(static_cast<float>(twin::sum(a).get()), -0.5F);
  EXPECT_EQ(static_cast<float>(twin::matmul(a, squares).get()), static_cast<float>(T(-42.375F)));
  EXPECT_EQ((a + twin::vector<float>(2)).to_vector(), (std::vector{2.5F, -3.0F}));

  twin_array* const handle = twin::to_handle(squares);
  EXPECT_EQ(static_cast<float>(twin::from_handle<T, 1>(handle).get(1)), 16.0F);
  twin_destroy(handle);
}

template <class T>
void expect_complex() {
  const auto z = twin::vector<T>::from({T{3, 4}});
  const twin::vector<T> turned = z * T{0, 1};
  EXPECT_EQ(twin::abs(z).get(0), 5);
  EXPECT_EQ(turned.template cast<std::complex<double>>().get(0), std::complex<double>(-4, 3));
  // Outside the maths it is still plain bytes, as programs of 0.1.0 expect.
  EXPECT_EQ(z.ref()->type.kind, twin::detail::element_kind::other);
}

TEST_P(cuda_numbers, count_as_their_kin) {
  expect_real<__half>();
  expect_real<__nv_bfloat16>();
  expect_complex<cuComplex>();
  expect_complex<cuDoubleComplex>();
  expect_complex<thrust::complex<float>>();
  expect_complex<cuda::std::complex<double>>();
}

void halve(const twin::vector<twin::half>& values) {
  const auto scope = values.read_write();
  twin::half* const data = scope.data();
  twin::launch(scope.place(), values.size(),
               [=] TWIN_KERNEL(index i) { data[i] = data[i] / 2.0F; });
}

TEST_P(cuda_numbers, a_kernel_computes_with_halves) {
  const auto a = twin::vector<twin::half>::from({3, 0x1p-23});
  halve(a);
  EXPECT_EQ(a.cast<float>().to_vector(), (std::vector{1.5F, 0x1p-24F}));
}

}  // namespace
}  // namespace twin_test
