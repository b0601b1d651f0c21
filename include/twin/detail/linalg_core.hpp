#pragma once

// The untyped core behind linalg.hpp, whose comments say what each of these waits for and throws.
// `operation` is the public name, for messages. Each checks element types, ranks and extents.

#include <complex>
#include <concepts>
#include <twin/attributes.hpp>
#include <twin/detail/array_core.hpp>
#include <twin/detail/numbers.hpp>
#include <twin/detail/op_call.hpp>
#include <type_traits>
#include <vector>

namespace twin::detail::linalg {

template <class T>
concept floating = inexact_number<T> && writable_number<T>;

/// `T` or `const T`.
template <class Input, class T>
concept input_of = std::same_as<std::remove_const_t<Input>, std::remove_const_t<T>>;

template <int Rank>
concept vector_or_matrix = Rank == 1 || Rank == 2;

/// `alpha * a * b + beta * out`. The factors point to elements; null means 1 and 0.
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

/// `y += alpha * x`, with alpha an element on the host or an array of rank 0.
TWIN_API void axpy(const void* alpha, const array_ref& x, const array_ref& y, const call& how);
TWIN_API void axpy(const array_ref& alpha, const array_ref& x, const array_ref& y, const call& how);

/// Stacks of matrices, which broadcast. The types promote; `out` may hold another of the same kind.
TWIN_API array_ref matmul(const array_ref& a, const array_ref& b, const call& how);
TWIN_API void matmul_into(const array_ref& out, const array_ref& a, const array_ref& b,
                          const call& how);

TWIN_API array_ref tensordot(const array_ref& a, const array_ref& b, std::span<const int> axes_of_a,
                             std::span<const int> axes_of_b, const call& how);
TWIN_API array_ref outer(const array_ref& a, const array_ref& b, const call& how);

/// P A = L U, as LAPACK stores it. Nothing writes to the arrays once they are made.
struct factorisation {
  array_ref factors;      ///< Column-major: L below the diagonal, U on and above it.
  array_ref pivots;       ///< int64. Row i was swapped with row `pivots[i] - 1`.
  array_ref column_sums;  ///< float64: the sum of the magnitudes in each column of A.
};

TWIN_API factorisation factorise(const array_ref& a, const call& how);

/// All the arrays that make up `lu`, and the factorisation of such a list. That throws shape_error
/// unless their types, shapes and pivots fit together, and waits for the pivots.
TWIN_API std::vector<array_ref> parts_of(const factorisation& lu);
TWIN_API factorisation from_parts(std::span<const array_ref> parts, source_line where);

TWIN_API double rcond(const factorisation& lu, const call& how);

struct determinant {
  std::complex<double> sign;
  double log_abs;
};
TWIN_API determinant log_determinant(const factorisation& lu, const call& how);

/// Solves `A out = b` and returns `out`. A null `b` is the identity; a null `out` is a new array.
TWIN_API array_ref solve(const array_ref& out, const factorisation& lu, const array_ref& b,
                         const call& how);
TWIN_API array_ref solve(const array_ref& out, const array_ref& a, const array_ref& b,
                         const call& how);

}  // namespace twin::detail::linalg
