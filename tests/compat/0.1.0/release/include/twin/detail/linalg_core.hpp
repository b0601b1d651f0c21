#pragma once
#include <complex>
#include <concepts>
#include <twin/attributes.hpp>
#include <twin/detail/array_core.hpp>
#include <twin/detail/numbers.hpp>
#include <type_traits>
namespace twin::detail::linalg {
template <class T>
concept floating = inexact_number<T> && writable_number<T>;
template <class Input, class T>
concept input_of = std::same_as<std::remove_const_t<Input>, std::remove_const_t<T>>;
template <int Rank>
concept vector_or_matrix = Rank == 1 || Rank == 2;
struct call {
  const char* operation;
  const place& at;
  source_line where;
};
struct product_terms {
  const array_ref& a;
  const array_ref& b;
  const void* alpha = nullptr;
  const void* beta = nullptr;
};
TWIN_API array_ref multiply(const array_ref& a, const array_ref& b, const call& how);
TWIN_API void multiply_into(const array_ref& out, const product_terms& terms, const call& how);
TWIN_API void vdot_into(const array_ref& out, const array_ref& x, const array_ref& y,
                        const call& how);
TWIN_API void axpy(const void* alpha, const array_ref& x, const array_ref& y, const call& how);
TWIN_API void axpy(const array_ref& alpha, const array_ref& x, const array_ref& y, const call& how);
struct factorisation {
  array_ref factors;      ///< Column-major: L below the diagonal, U on and above it.
  array_ref pivots;       ///< int64. Row i was swapped with row `pivots[i] - 1`.
  array_ref column_sums;  ///< float64: the sum of the magnitudes in each column of A.
};
TWIN_API factorisation factorise(const array_ref& a, const call& how);
TWIN_API double rcond(const factorisation& lu, const call& how);
struct determinant {
  std::complex<double> sign;
  double log_abs;
};
TWIN_API determinant log_determinant(const factorisation& lu, const call& how);
TWIN_API array_ref solve(const array_ref& out, const factorisation& lu, const array_ref& b,
                         const call& how);
TWIN_API array_ref solve(const array_ref& out, const array_ref& a, const array_ref& b,
                         const call& how);
}  // namespace twin::detail::linalg
