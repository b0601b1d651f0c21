#pragma once

// What the factorisations ask of each platform. A job does the same to each matrix of a stack. No
// matrix is empty, and all are dense and column-major unless a comment says otherwise.

#include <variant>

#include "ops/common/kernel_table.hpp"
#include "ops/linalg/workspace.hpp"

namespace twin::detail::linalg {

/// Evenly spaced matrices of one shape. A stack with no data stands for a result that is not
/// wanted.
struct matrix_stack {
  matrix_view first;
  index step = 0;  ///< In bytes.

  [[nodiscard]] TWIN_KERNEL bool is_wanted() const noexcept { return first.data != nullptr; }

  [[nodiscard]] TWIN_KERNEL matrix_view operator[](index i) const noexcept {
    matrix_view one = first;
    one.data += i * step;
    return one;
  }
};

/// Replaces the lower triangle by L. The rest is zero, and stays so. The matrix may be row-major.
struct cholesky_job {
  matrix_stack a;
  int* status;  ///< 0, or the order of the first leading minor that is not positive.

  /// If this is wanted, `a` is uninitialised, and the lower triangle is read from here. It may be
  /// row-major, and have gaps. Only for `by_vendor`, where the platform `copies_triangles`.
  matrix_stack given{};
};

/// Replaces `b` by the solution. Each of the two may be row-major, and `a` may have gaps.
struct triangular_job {
  matrix_stack a;
  matrix_stack b;
  bool lower;
  bool unit_diagonal;
};

/// Leaves R in the upper triangle of `a`, and the first columns of Q in `q`.
struct qr_job {
  matrix_stack a;
  matrix_stack q;
  matrix_stack work;  ///< A column as long as the diagonal.
};

// The elements of the next two are finite and normalised, as `largest_powers` does it.

/// Reads the lower triangle, and leaves the eigenvectors in `a` if they are wanted.
struct eigen_job {
  matrix_stack a;
  matrix_stack values;  ///< A real column, ascending.
  bool with_vectors;
  int* status;  ///< Not 0 if it did not converge.
};

/// For a matrix with no more columns than rows, which it destroys. `u` is thin or square.
struct svd_job {
  matrix_stack a;
  matrix_stack values;  ///< A real column, descending.
  matrix_stack u;
  matrix_stack vh;
  int* status;  ///< Not 0 if it did not converge.
};

/// Gaussian elimination on a square matrix with its right-hand sides beside it, which become the
/// solutions. The product of the diagonal is then the determinant.
struct elimination_job {
  matrix_stack system;
  int* status;  ///< 0, or the first pivot that is zero, counting from 1.
};

/// `job`, for the library's own kernels, with the scratch memory that they need for it.
template <class Job>
struct with_work {
  Job job;
  matrix_stack work;
};

using vendor_job = std::variant<cholesky_job, triangular_job, qr_job, eigen_job, svd_job>;

/// `work` has a column more than the matrix for eigenvalues, and is one of `a`'s rows for an SVD.
using small_job = std::variant<cholesky_job, triangular_job, qr_job, with_work<eigen_job>,
                               with_work<svd_job>, elimination_job>;

/// Each enqueues a job for `count` matrices of the workspace's type.
struct factor_kernel_set {
  /// One matrix after another, by the vendor's library. It may wait.
  void (*by_vendor)(workspace& space, const vendor_job& job, index count);

  /// All at once, by the kernels of `small/`. The matrices have up to `width` columns to share out.
  void (*all_at_once)(workspace& space, const small_job& job, index count, index width);

  /// The greatest order at which the second is quicker for a stack.
  index small_order;

  /// Whether `by_vendor` takes a Cholesky job's matrix from `given`, in the layout that it prefers.
  bool copies_triangles = false;
};

namespace cpu {
void run_lapack(workspace& space, const vendor_job& job, index count);
void run_small(workspace& space, const small_job& job, index count, index width);
}  // namespace cpu

using factor_kernels = kernel_table<const factor_kernel_set>;

}  // namespace twin::detail::linalg
