// Cholesky, and solves with triangular matrices.

#include <twin/detail/shape_core.hpp>

#include "array/reservation.hpp"
#include "base/text.hpp"
#include "ops/factorisations/staging.hpp"
#include "ops/linalg/blas_stack.hpp"

namespace twin::detail::linalg {

namespace {

/// The position among all the diagonals of the first element for which `is_bad` holds. Waits.
std::optional<index> first_on_diagonal(const op_call& how, const array_ref& stack,
                                       const std::function<term(term)>& is_bad) {
  const array_ref elements = diagonal(stack, 0, 1, 2);
  const array_ref flags = new_array(how, type_of<bool>, elements->elements.dimensions());
  compute(how, flags, [&](expression& work) { return is_bad(work.load(elements)); });
  return first_set(how, flags);
}

void require_definite(const batch& call, const array_ref& factor, const array_ref& status) {
  const op_call& how = call.how();
  if (const auto which = first_set(how, status)) {
    fail<not_positive_definite>(
        "{}: {} is not positive definite: its leading minor of order {} is not positive",
        how.operation, call.name_of_matrix(*which), element_at<int>(how, status, {*which}));
  }
  // The libraries may pass an infinity or a NaN, but one always reaches the diagonal.
  const auto is_bad = [](term value) {
    return term_of(map_function::logical_not, term_of(map_function::isfinite, value));
  };
  if (const auto at = first_on_diagonal(how, factor, is_bad)) {
    fail<not_positive_definite>(
        "{}: {} is not positive definite: row {} of its factor is not finite", how.operation,
        call.name_of_matrix(*at / call.rows()), *at % call.rows());
  }
}

/// Stores in `factor` the L of each lower triangle of `given`, and gives the status of each.
array_ref factorise_lower(const op_call& how, const array_ref& given, const array_ref& factor) {
  const indices& extents = factor->elements.extents;
  const bool at_once = is_small(how, factor);
  const bool job_copies =
      !at_once && factor_kernels_for(how).copies_triangles && is_blas_stack(given);
  if (!job_copies) {
    compute(how, factor,
            [&](expression& work) { return within(triangle::lower, work.load(given)); });
  }
  const array_ref source = job_copies ? given : nullptr;
  array_ref status = new_vector(how, type_of<int>, extents[0]);
  run_job(how,
          {{factor, job_copies ? access_mode::overwrite : access_mode::read_write},
           {status, access_mode::overwrite},
           {source}},
          [&](const job_operands& open) {
            const cholesky_job job{open[factor], open.status(status), open[source]};
            if (at_once) {
              open.all_at_once(job, extents[0], extents[1]);
            } else {
              open.by_vendor(job, extents[0]);
            }
          });
  return status;
}

void require_regular(const batch& call, const array_ref& a) {
  if (const auto at = first_on_diagonal(call.how(), a, [](term value) { return value == 0; })) {
    fail<singular_matrix>("{}: {} is singular: element {} of its diagonal is zero",
                          call.how().operation, call.name_of_matrix(*at / call.rows()),
                          *at % call.rows());
  }
}

/// Replaces the right-hand sides in `x` by the solutions.
void substitute_in_place(const op_call& how, const array_ref& a, const array_ref& x, bool lower,
                         bool unit_diagonal) {
  const indices& extents = x->elements.extents;
  run_job(how, {{a}, {x, access_mode::read_write}}, [&](const job_operands& open) {
    const triangular_job job{open[a], open[x], lower, unit_diagonal};
    if (is_small(how, a) && suits_small_kernels(x)) {
      open.all_at_once(job, extents[0], extents[2]);
    } else {
      open.by_vendor(job, extents[0]);
    }
  });
}

/// Checks a triangular system, and calls `solve(a, x)` with a copy of `b` unless that is empty.
template <class Solve>
array_ref solve_system(const op_call& how, const array_ref& a, const array_ref& b,
                       bool unit_diagonal, const Solve& solve) {
  const operand_reservation reserved{reading(a), reading(b)};
  const batch call(how, a, b);
  call.require_square();
  array_ref result = call.solution();
  if (result->elements.size() == 0) return result;
  array_ref matrices = call.a();
  if (!unit_diagonal) require_regular(call, matrices);
  if (!is_blas_stack(matrices)) matrices = packed(how, matrices, layout::row_major);
  const array_ref x = call.as_stack(result, call.rows(), call.sides());
  copy(how, call.b(), x);
  solve(matrices, x);
  return result;
}

}  // namespace

array_ref cholesky(const array_ref& a, triangle part, const op_call& how) {
  const operand_reservation reserved{reading(a)};
  const batch call(how, a);
  call.require_square();
  const index n = call.rows();
  array_ref result = call.result(a->type, {n, n});
  if (result->elements.size() == 0) return result;

  const array_ref given = call.a();
  const array_ref factor = call.as_stack(result, n, n);
  // If the transpose is L L^H, the matrix is U^H U for the transpose U of L.
  const array_ref status = part == triangle::lower
                               ? factorise_lower(how, given, factor)
                               : factorise_lower(how, turned(given), turned(factor));
  require_definite(call, factor, status);
  return result;
}

array_ref solve_triangular(const array_ref& a, const array_ref& b, triangle part,
                           diagonal_kind diagonal, const op_call& how) {
  const bool unit = diagonal == diagonal_kind::unit;
  return solve_system(how, a, b, unit, [&](const array_ref& matrices, const array_ref& x) {
    substitute_in_place(how, matrices, x, part == triangle::lower, unit);
  });
}

array_ref cholesky_solve(const array_ref& factor, const array_ref& b, triangle part,
                         const op_call& how) {
  return solve_system(how, factor, b, false, [&](const array_ref& matrices, const array_ref& x) {
    const bool lower = part == triangle::lower;
    const auto conjugate_x = [&] {
      if (x->type.kind != element_kind::complex) return;
      compute(how, x, [&](expression& work) { return conjugate_of(work.load(x)); });
    };
    if (lower) substitute_in_place(how, matrices, x, true, false);
    // A^H x = b is A^T conj(x) = conj(b).
    conjugate_x();
    substitute_in_place(how, turned(matrices), x, !lower, false);
    conjugate_x();
    if (!lower) substitute_in_place(how, matrices, x, false, false);
  });
}

}  // namespace twin::detail::linalg
