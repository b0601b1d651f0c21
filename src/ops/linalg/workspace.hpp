#pragma once

#include <list>
#include <twin/detail/access.hpp>
#include <twin/detail/linalg_core.hpp>

#include "memory/work_memory.hpp"
#include "ops/common/op_call.hpp"
#include "ops/linalg/kernels.hpp"

namespace twin::detail::linalg {

/// The elements of an open scope of rank 0, 1 or 2. A vector is a column.
matrix_view view_of(const access& scope) noexcept;

/// One operation's place, with its scratch memory. The scratch is freed in stream order when the
/// workspace goes, so work that was enqueued before then may use it. Nothing here waits.
class workspace {
 public:
  workspace(element_type type, const op_call& how);

  [[nodiscard]] const kernel_set& kernels() const noexcept { return *kernels_; }
  [[nodiscard]] element_type type() const noexcept { return type_; }
  [[nodiscard]] const op_call& how() const noexcept { return how_; }

  /// Uninitialised memory. Throws out_of_memory.
  std::byte* bytes(index count);

  /// An uninitialised dense matrix.
  matrix_view matrix(index rows, index columns, layout order);

  /// The same with the shape of `model`, running the way that it does.
  matrix_view matrix_like(const matrix_view& model);

  /// A dense copy of `from`.
  matrix_view packed(const matrix_view& from);

  /// Copies between views of one shape that do not overlap.
  void copy(const matrix_view& from, const matrix_view& to) const;

 private:
  element_type type_;
  op_call how_;
  const kernel_set* kernels_;
  std::list<work_memory> scratch_;
};

}  // namespace twin::detail::linalg
