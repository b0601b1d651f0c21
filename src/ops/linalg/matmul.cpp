// matmul, tensordot and outer, which come down to a stack of products in one type.

#include <algorithm>
#include <twin/detail/linalg_core.hpp>
#include <twin/detail/shape_core.hpp>
#include <vector>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "array/views.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "ops/common/broadcasting.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/linalg/blas_stack.hpp"
#include "ops/linalg/stacks.hpp"
#include "ops/linalg/workspace.hpp"

namespace twin::detail::linalg {

namespace {

/// The extents of a `matmul`.
struct stack_shape {
  stack_shape(const op_call& how, const array_ref& a, const array_ref& b) {
    for (const array_ref* operand : {&a, &b}) {
      require_numeric(how, *operand);
      require_rank(how, *operand, 1, max_rank);
    }
    const geometry& left = a->elements;
    const geometry& right = b->elements;
    inner = left.extents[left.rank - 1];
    if (inner != right.extents[std::max(right.rank - 2, 0)]) {
      fail<shape_error>("{}: inner extents differ: {}, {}", how.operation, described(a),
                        described(b));
    }
    common_shape together(how);
    together.include(a, 2);
    together.include(b, 2);
    batch.assign(together.extents().begin(), together.extents().end());
    result = batch;
    if (left.rank > 1) result.push_back(rows = left.extents[left.rank - 2]);
    if (right.rank > 1) result.push_back(columns = right.extents[right.rank - 1]);
    for (const index extent : batch) count = checked_product(count, extent, how.operation);
  }

  /// The extents of a stack of such matrices. It has a dimension for the batch even if that has
  /// none.
  [[nodiscard]] std::vector<index> stack(index height, index width) const {
    std::vector<index> extents = batch;
    if (batch.empty()) extents.push_back(1);
    extents.insert(extents.end(), {height, width});
    return extents;
  }

  std::vector<index> batch;
  std::vector<index> result;
  index count = 1;
  index rows = 1;
  index inner = 1;
  index columns = 1;
};

/// The type that there is a product for. Integers give the same low bits in a wider or signed type.
element_type working_type(const op_call& how, element_type type) {
  if (level_of(type) < 2) return type.size == 8 ? type_of<std::int64_t> : type_of<std::int32_t>;
  const bool is_native =
      type.size > 2 || linalg_kernels::find(how, cpu_kernels()).multiplies(how, type);
  return is_native ? type : type_of<float>;
}

/// An operand in the working type, as a matrix of `rows` by `columns` for each of the batch.
array_ref stack_of(const op_call& how, array_ref operand, element_type type,
                   const stack_shape& shape, index rows, index columns) {
  if (holds_integers(operand->type) && holds_integers(type) && operand->type.size == type.size) {
    operand = retyped(operand, type);
  } else if (operand->type != type) {
    operand = cast(operand, type, how.at, how.where);
  }
  if (operand->elements.rank == 1) operand = expand_dims(operand, std::array{rows == 1 ? 0 : 1});
  return broadcast_to(operand, shape.stack(rows, columns));
}

void run_matmul(const op_call& how, const array_ref& out, const array_ref& a, const array_ref& b,
                const stack_shape& shape, bool is_new) {
  if (out->elements.size() == 0) return;
  if (shape.inner == 0) {
    assign(out, argument::of_value(false), how);
    return;
  }
  const element_type exact = promoted(a->type, b->type);
  const element_type type = working_type(how, exact);
  const array_ref left = stack_of(how, a, type, shape, shape.rows, shape.inner);
  const array_ref right = stack_of(how, b, type, shape, shape.inner, shape.columns);
  const std::vector<index> extents = shape.stack(shape.rows, shape.columns);
  const bool is_one_step = is_new || shape.count == 1 || !holds_integers(type);
  if (out->type == type && exact == type && is_one_step && !may_alias(out, a) &&
      !may_alias(out, b)) {
    const array_ref merged = try_reshape(out, std::array{shape.count, shape.rows, shape.columns});
    if (merged && is_blas_stack(merged)) {
      multiply_stacks(how, try_reshape(merged, extents), left, right);
      return;
    }
  }
  array_ref result = new_array(how, type, shape.result);
  multiply_stacks(how, reshape(result, extents), left, right);
  if (exact != type && exact != out->type) result = cast(result, exact, how.at, how.where);
  assign(out, argument::of_array(result), how);
}

/// The operand as a matrix: its `summed` axes are one dimension, and the others are the other.
array_ref as_matrix(const op_call& how, const array_ref& operand, std::span<const int> summed,
                    bool summed_first, std::vector<index>& kept) {
  const geometry& shape = operand->elements;
  const auto is_summed = checked_axes(how.operation, summed, shape.rank);
  std::vector<int> axes;
  index along = 1;
  index across = 1;
  for (int d = 0; d < shape.rank; ++d) {
    (is_summed[d] ? along : across) *= shape.extents[d];
    if (is_summed[d]) continue;
    axes.push_back(d);
    kept.push_back(shape.extents[d]);
  }
  axes.insert(summed_first ? axes.begin() : axes.end(), summed.begin(), summed.end());
  return reshaped(how, permute(operand, axes),
                  summed_first ? std::array{along, across} : std::array{across, along});
}

}  // namespace

array_ref matmul(const array_ref& a, const array_ref& b, const op_call& how) {
  const operand_reservation reserved{reading(a), reading(b)};
  const stack_shape shape(how, a, b);
  array_ref out = new_array(how, promoted(a->type, b->type), shape.result);
  run_matmul(how, out, a, b, shape, true);
  return out;
}

void matmul_into(const array_ref& out, const array_ref& a, const array_ref& b, const op_call& how) {
  const operand_reservation reserved{writing(out), reading(a), reading(b)};
  const stack_shape shape(how, a, b);
  const element_type type = promoted(a->type, b->type);
  require_output(how, out, is_numeric(out->type) && stores_as(type, out->type) ? out->type : type,
                 shape.result);
  run_matmul(how, out, a, b, shape, false);
}

array_ref tensordot(const array_ref& a, const array_ref& b, std::span<const int> axes_of_a,
                    std::span<const int> axes_of_b, const op_call& how) {
  const operand_reservation reserved{reading(a), reading(b)};
  require_numeric(how, a);
  require_numeric(how, b);
  const auto extent = [&](const array_ref& of, int axis) {
    return of->elements.extents[checked_axis(how.operation, axis, of->elements.rank)];
  };
  if (!std::ranges::equal(axes_of_a, axes_of_b,
                          [&](int i, int j) { return extent(a, i) == extent(b, j); })) {
    fail<shape_error>("{}: the axes to sum over differ in number or extent: {}, {}", how.operation,
                      described(a), described(b));
  }
  std::vector<index> kept;
  const array_ref left = as_matrix(how, a, axes_of_a, false, kept);
  const array_ref right = as_matrix(how, b, axes_of_b, true, kept);
  const stack_shape shape(how, left, right);
  array_ref out = new_array(how, promoted(a->type, b->type), kept);
  run_matmul(how, reshape(out, shape.result), left, right, shape, true);
  return out;
}

array_ref outer(const array_ref& a, const array_ref& b, const op_call& how) {
  // Views of vectors need no reservation, which leaves the product free to be deferred.
  std::optional<operand_reservation> reserved;
  if (a->elements.rank != 1 || b->elements.rank != 1) {
    reserved.emplace(std::initializer_list<operand_reservation::use>{reading(a), reading(b)});
  }
  const array_ref column = expand_dims(reserved ? flattened(how, a) : a, std::array{1});
  const array_ref row = reserved ? flattened(how, b) : b;
  return apply(map_function::multiply,
               std::array{argument::of_array(column), argument::of_array(row)}, how);
}

}  // namespace twin::detail::linalg
