// Products of any rank.

#include <twin/detail/linalg_core.hpp>

#include "arguments.hpp"
#include "handles.hpp"
#include "maths_call.hpp"

using namespace twin::c;
using twin::detail::op_call;
namespace linalg = twin::detail::linalg;

twin_result twin_matmul(const twin_array* a, const twin_array* b, const twin_place* place,
                        twin_array** product) {
  return give_maths(__func__, place, product, [&](const call& from, const op_call& how) {
    return linalg::matmul(input(from, a, "a"), input(from, b, "b"), how);
  });
}

twin_result twin_matmul_into(twin_array* out, const twin_array* a, const twin_array* b,
                             const twin_place* place) {
  return run_maths(__func__, place, [&](const call& from, const op_call& how) {
    linalg::matmul_into(output(from, out, "out"), input(from, a, "a"), input(from, b, "b"), how);
  });
}

twin_result twin_outer(const twin_array* a, const twin_array* b, const twin_place* place,
                       twin_array** product) {
  return give_maths(__func__, place, product, [&](const call& from, const op_call& how) {
    return linalg::outer(input(from, a, "a"), input(from, b, "b"), how);
  });
}

twin_result twin_tensordot(const twin_array* a, const twin_array* b, int32_t count,
                           const int32_t* axes_of_a, const int32_t* axes_of_b,
                           const twin_place* place, twin_array** product) {
  return give_maths(__func__, place, product, [&](const call& from, const op_call& how) {
    return linalg::tensordot(input(from, a, "a"), input(from, b, "b"),
                             axes_from(from, count, axes_of_a, "axes_of_a"),
                             axes_from(from, count, axes_of_b, "axes_of_b"), how);
  });
}
