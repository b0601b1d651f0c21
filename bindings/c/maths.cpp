#include <twin/detail/linalg_core.hpp>
#include <twin/detail/reduction_core.hpp>
#include <vector>

#include "arguments.hpp"
#include "handles.hpp"
#include "maths_call.hpp"

using namespace twin::c;
using twin::detail::array_ref;
using twin::detail::reduction;
namespace linalg = twin::detail::linalg;

namespace {

/// Room for a result in the layout of `a`, which callers from column-major languages count on.
array_ref result_like(const call& from, const array_ref& a, std::span<const twin::index> extents) {
  return twin::detail::make_array(a->type, extents, a->layout, from.where);
}

array_ref product_of(const call& from, const array_ref& a, const array_ref& b,
                     const linalg::call& how) {
  // Other ranks are refused by the product itself.
  std::vector<twin::index> extents;
  if (a->elements.rank == 2) extents.push_back(a->elements.extents[0]);
  if (b->elements.rank == 2) extents.push_back(b->elements.extents[1]);
  array_ref out = result_like(from, a, extents);
  multiply_into(out, {a, b}, how);
  return out;
}

/// A null `b` is the identity.
array_ref solution_of(const call& from, const array_ref& a, const array_ref& b,
                      const linalg::call& how) {
  return solve(result_like(from, a, (b ? b : a)->elements.dimensions()), a, b, how);
}

twin_result run_reduction(const char* function, reduction which, const twin_array* a,
                          const twin_place* place, twin_array** result) {
  return guarded_at_line(function, [&](const call& from) {
    give(from, result, [&] {
      return twin::detail::reduce(which, input(from, a, "a"), place_of(from, place), from.where);
    });
  });
}

}  // namespace

twin_result twin_dot(const twin_array* a, const twin_array* b, const twin_place* place,
                     twin_array** product) {
  return run_maths(__func__, place, [&](const call& from, const linalg::call& how) {
    give(from, product,
         [&] { return product_of(from, input(from, a, "a"), input(from, b, "b"), how); });
  });
}

twin_result twin_dot_into(twin_array* out, const twin_array* a, const twin_array* b,
                          const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const linalg::call& how) {
    multiply_into(output(from, out, "out"), {input(from, a, "a"), input(from, b, "b")}, how);
  });
}

twin_result twin_gemm(twin_type type, const void* alpha, const twin_array* a, const twin_array* b,
                      const void* beta, twin_array* c, const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const linalg::call& how) {
    const array_ref& out = output(from, c, "c");
    require_type(from, out, type);
    multiply_into(out,
                  {input(from, a, "a"), input(from, b, "b"), from.required(alpha, "alpha"),
                   from.required(beta, "beta")},
                  how);
  });
}

twin_result twin_axpy(twin_type type, const void* alpha, const twin_array* x, twin_array* y,
                      const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const linalg::call& how) {
    const array_ref& out = output(from, y, "y");
    require_type(from, out, type);
    axpy(from.required(alpha, "alpha"), input(from, x, "x"), out, how);
  });
}

twin_result twin_solve(const twin_array* a, const twin_array* b, const twin_place* place,
                       twin_array** x) {
  return run_maths(__func__, place, [&](const call& from, const linalg::call& how) {
    give(from, x, [&] { return solution_of(from, input(from, a, "a"), input(from, b, "b"), how); });
  });
}

twin_result twin_solve_into(twin_array* out, const twin_array* a, const twin_array* b,
                            const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const linalg::call& how) {
    solve(output(from, out, "out"), input(from, a, "a"), input(from, b, "b"), how);
  });
}

twin_result twin_inverse(const twin_array* a, const twin_place* place, twin_array** inverse) {
  return run_maths(__func__, place, [&](const call& from, const linalg::call& how) {
    give(from, inverse, [&] { return solution_of(from, input(from, a, "a"), nullptr, how); });
  });
}

twin_result twin_sum(const twin_array* a, const twin_place* place, twin_array** sum) {
  return run_reduction(__func__, reduction::sum, a, place, sum);
}

twin_result twin_norm(const twin_array* a, const twin_place* place, twin_array** norm) {
  return run_reduction(__func__, reduction::norm, a, place, norm);
}

twin_result twin_min(const twin_array* a, const twin_place* place, twin_array** min) {
  return run_reduction(__func__, reduction::min, a, place, min);
}

twin_result twin_max(const twin_array* a, const twin_place* place, twin_array** max) {
  return run_reduction(__func__, reduction::max, a, place, max);
}
