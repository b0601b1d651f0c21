#pragma once

// The untyped core behind sparse.hpp and iterative.hpp, whose comments say what each of these waits
// for and throws. Each checks element types, ranks and extents.

#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <twin/detail/array_core.hpp>
#include <twin/detail/op_call.hpp>

namespace twin {

/// The type of a sparse matrix's stored indices. Its extents and its number of entries fit in one.
using sparse_index = std::int32_t;

/// Why an iterative solve ended.
enum class iteration_end : std::uint8_t {
  converged = 0,
  limit = 1,      ///< It took the most iterations that it may.
  stalled = 2,    ///< A restart brought the residual no lower.
  breakdown = 3,  ///< It divided by zero, or met an infinity or a NaN.
};

/// How an iterative solve went.
struct iteration_report {
  iteration_end end = iteration_end::converged;
  index iterations = 0;

  /// |b - A x| / |b| in the Euclidean norm, computed from `x`; zero if `b` is.
  double residual = 0;

  /// Whether the residual met the tolerance.
  [[nodiscard]] bool converged() const noexcept { return end == iteration_end::converged; }
};

namespace detail::sparse {

inline constexpr index most_indices = std::numeric_limits<sparse_index>::max();

/// Where a matrix has entries. The library makes the arrays, and nothing writes to them afterwards,
/// so kernels trust them: the columns of each row are in range, and rise.
struct pattern {
  index rows = 0;
  index columns = 0;
  array_ref row_starts;
  array_ref column_indices;

  /// The most entries in a row, or 0 until that is first needed. Copies of the pattern share it.
  std::shared_ptr<std::atomic<index>> longest_row = std::make_shared<std::atomic<index>>(0);

  [[nodiscard]] index entries() const noexcept { return column_indices->elements.extents[0]; }
};

struct csr : pattern {
  array_ref values;
};

/// Triplets' positions, sorted. Entry k sums the triplets `order[firsts[k]:firsts[k + 1]]`.
struct assembly : pattern {
  array_ref order;
  array_ref firsts;
};

TWIN_API csr zeros(element_type type, index rows, index columns, source_line where);
TWIN_API csr with_values(const pattern& of, const array_ref& values, const char* operation);

// The user's indices count from `base`.

TWIN_API assembly plan_assembly(index rows, index columns, const array_ref& row_indices,
                                const array_ref& column_indices, const op_call& how,
                                index base = 0);
TWIN_API csr assemble(const assembly& plan, const array_ref& values, const op_call& how);
TWIN_API void assemble_into(const csr& out, const assembly& plan, const array_ref& values,
                            const op_call& how);

TWIN_API csr from_triplets(index rows, index columns, const array_ref& row_indices,
                           const array_ref& column_indices, const array_ref& values,
                           const op_call& how, index base = 0);
TWIN_API csr from_csr(index rows, index columns, const array_ref& row_starts,
                      const array_ref& column_indices, const array_ref& values, const op_call& how,
                      index base = 0);

/// A vector becomes one row.
TWIN_API csr from_dense(const array_ref& a, const op_call& how);
TWIN_API array_ref to_dense(const csr& a, const op_call& how);

/// The row of each entry.
TWIN_API array_ref row_indices(const pattern& a, const op_call& how);

/// The number of an entry in `values`, if it is stored.
TWIN_API std::optional<index> find(const pattern& a, index row, index column, source_line where);

TWIN_API csr transpose(const csr& a, const op_call& how);
TWIN_API array_ref diagonal(const csr& a, index offset, const op_call& how);
TWIN_API csr add(const csr& a, const csr& b, const op_call& how);

TWIN_API array_ref multiply(const csr& a, const array_ref& x, const op_call& how);
TWIN_API void multiply_into(const array_ref& out, const csr& a, const array_ref& x,
                            const op_call& how);
TWIN_API array_ref multiply(const array_ref& x, const csr& a, const op_call& how);
TWIN_API csr multiply(const csr& a, const csr& b, const op_call& how);

enum class method : std::uint8_t { cg = 0, bicgstab = 1, gmres = 2 };

inline constexpr index default_restart = 20;

constexpr double default_tolerance(element_type type) noexcept {
  return type == type_of<float> || type == type_of<std::complex<float>> ? 1e-5 : 1e-8;
}

/// Writes a linear function of the first vector to the second.
using linear_map = std::function<void(const array_ref&, const array_ref&)>;

struct solve_request {
  sparse::method method = method::cg;

  // One of these is the matrix.
  const csr* matrix = nullptr;
  linear_map product = nullptr;

  array_ref b;
  array_ref guess;  ///< Null for zeros.

  bool jacobi = false;
  linear_map preconditioner = nullptr;

  double relative_tolerance = 0;
  double absolute_tolerance = 0;
  std::optional<index> most_iterations;
  index restart = 0;

  /// Told the iterations and the relative residual, each time that the host looks at them.
  std::function<void(index, double)> progress = nullptr;
  bool looks_at_every_step = false;

  /// Given a copy of the solution so far, after each iteration; in GMRES, after each cycle.
  std::function<void(const array_ref&)> observer = nullptr;

  bool must_converge = true;
};

struct solution {
  array_ref x;
  iteration_report report;
};

TWIN_API solution solve(const solve_request& request, const op_call& how);

}  // namespace detail::sparse

}  // namespace twin
