#pragma once

// What the sparse operations share. All but the checks need the caller's `operand_reservation`.

#include <initializer_list>
#include <string>

#include "array/operation.hpp"
#include "ops/engine/expression.hpp"
#include "ops/sparse/jobs.hpp"

namespace twin::detail::sparse {

inline constexpr element_type index_type = type_of<sparse_index>;

/// "3 x 4".
std::string shape_of(const pattern& a);

// Each of these checks throws shape_error.

void require_extents(const char* operation, index rows, index columns);
void require_entries(const op_call& call, index count);

/// It must be a vector of this length, and of a type that the kernels take.
void require_values(const op_call& call, const array_ref& values, index count);
void require_same_type(const op_call& call, const array_ref& a, const array_ref& b);

/// Whether a kernel can take its elements as one row-major block.
bool is_block(const array_ref& a);

/// A copy in one row-major block. The input becomes current at the place too, as any input does.
array_ref copied(const op_call& call, const array_ref& a);

/// The array itself if it is such a block, or else a copy.
array_ref as_block(const op_call& call, const array_ref& a);

/// The matrix, with its values checked and in one block.
csr prepared(const op_call& call, const csr& a);

/// The most entries that a row has. Waits, the first time for a pattern.
index longest_row(const op_call& call, const pattern& a);

/// Evaluates a term of a one-dimensional expression into a new vector.
array_ref vector_of(const op_call& call, term value, element_type type);

/// `a[order]`, for indices that are known to be in range.
array_ref gathered(const op_call& call, const array_ref& a, const array_ref& order);

/// The pattern of rising int64 keys, each `row * columns + column`.
pattern pattern_of_keys(const op_call& call, index rows, index columns, const array_ref& keys);

/// Sorts such keys, which may repeat and be in any order.
assembly plan_of_keys(const op_call& call, index rows, index columns, const array_ref& keys);

/// `run_operation`, at the call's place.
void run_with(const op_call& call, std::initializer_list<operand> operands,
              const enqueue_kernel& enqueue);

/// A matrix whose three arrays are the first three of `scopes`.
csr_view view_in(const pattern& a, std::span<const access> scopes) noexcept;

/// Makes a matrix of `columns` columns by the two passes of a `pair_job`. Waits for the first.
csr build_by_rows(const op_call& call, const csr& a, const csr& b, index columns,
                  void (*kernel)(const op_call&, element_type, const pair_job&));

/// Throws shape_error if the product of two matrices that have entries takes more multiplications
/// than a matrix may have entries. Waits.
void require_few_terms(const op_call& call, const csr& a, const csr& b);

}  // namespace twin::detail::sparse
