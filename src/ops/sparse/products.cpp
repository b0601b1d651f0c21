// Products of a sparse matrix with dense and sparse ones.

#include <twin/detail/reduction_core.hpp>

#include "array/reservation.hpp"
#include "base/text.hpp"
#include "ops/engine/terms.hpp"
#include "ops/reductions/reductions.hpp"
#include "ops/sparse/kernels.hpp"
#include "ops/sparse/parts.hpp"

namespace twin::detail::sparse {

namespace {

/// `inner` is the dimension of `x` that meets the sparse matrix's extent of `wanted`.
void require_factor(const op_call& call, const csr& a, const array_ref& x, int inner,
                    index wanted) {
  require_same_type(call, a.values, x);
  require_rank(call, x, 1, 2);
  if (x->elements.extents[inner] == wanted) return;
  fail<shape_error>("{}: inner extents differ: the sparse matrix is {}, and {}", call.operation,
                    shape_of(a), described(x));
}

std::vector<index> product_shape(const csr& a, const array_ref& x) {
  if (x->elements.rank < 2) return {a.rows};
  return {a.rows, x->elements.extents[1]};
}

term at(const array_ref& vector, term i) { return i.owner->gather(i.owner->open(vector), i); }
term index_in(const array_ref& vector, term i) { return as(at(vector, i), type_of<index>); }

/// For each entry of `a`, the number of terms of the product that it is in.
term terms_by_entry(expression& entries, const csr& a, const csr& b) {
  const term inner = as(entries.load(a.column_indices), type_of<index>);
  return index_in(b.row_starts, inner + 1) - index_in(b.row_starts, inner);
}

/// Lists every term of the product with its position, and assembles those.
csr multiply_by_sorting(const op_call& call, const csr& a, const csr& b) {
  expression entries(std::array{a.entries()});
  const array_ref ends =
      accumulate(reduction::sum, vector_of(call, terms_by_entry(entries, a, b), type_of<index>), 0,
                 std::nullopt, call);
  const auto count = element_at<index>(call, ends, {a.entries() - 1});
  require_entries(call, count);
  if (count == 0) return zeros(a.values->type, a.rows, b.columns, call.where);

  // For each term, the entries of `a` and of `b` that it is the product of.
  expression pairs(std::array{count});
  const term number = pairs.coordinate(0);
  const term left = pairs.search(pairs.open(ends), number, map_function::less_equal);
  const term right =
      index_in(b.row_starts, index_in(a.column_indices, left) + 1) - (at(ends, left) - number);
  const array_ref terms = new_vector(call, a.values->type, count);
  pairs.store(terms, at(a.values, left) * at(b.values, right));
  const term key =
      index_in(row_indices(a, call), left) * b.columns + index_in(b.column_indices, right);
  const array_ref keys = vector_of(call, key, type_of<index>);
  return assemble(plan_of_keys(call, a.rows, b.columns, keys), terms, call);
}

}  // namespace

void require_few_terms(const op_call& call, const csr& a, const csr& b) {
  // The first bound costs nothing, and the second reads only the starts of the rows.
  if (a.entries() * std::min(b.columns, b.entries()) <= most_indices) return;
  if (a.entries() * longest_row(call, b) <= most_indices) return;
  expression entries(std::array{a.entries()});
  require_entries(call, reduced_to_host(call, reduction::sum, terms_by_entry(entries, a, b)));
}

void multiply_into(const array_ref& out, const csr& a, const array_ref& x, const op_call& how) {
  const operand_reservation reserved{writing(out), reading(a.values), reading(x)};
  require_factor(how, a, x, 0, a.columns);
  require_output(how, out, x->type, product_shape(a, x));
  const csr matrix = prepared(how, a);
  if (out->elements.size() == 0) return;
  if (a.entries() == 0) {
    fill(out, constant_bytes().bytes, &how.at, how.where);
    return;
  }
  const array_ref input = as_block(how, x);
  const bool is_direct = is_block(out) && !may_alias(out, input) && !may_alias(out, matrix.values);
  const array_ref result = is_direct ? out : new_array(how, x->type, out->elements.dimensions());
  run_with(how,
           {{a.row_starts},
            {a.column_indices},
            {matrix.values},
            {input},
            {result, access_mode::overwrite}},
           [&](std::span<const access> scopes) {
             kernels_for(how).multiply(how, x->type,
                                       {view_in(a, scopes), scopes[3].data(), scopes[4].data(),
                                        out->elements.size() / a.rows});
           });
  if (!is_direct) copy(how, result, out);
}

array_ref multiply(const csr& a, const array_ref& x, const op_call& how) {
  const operand_reservation reserved{reading(a.values), reading(x)};
  array_ref out = new_array(how, x->type, product_shape(a, x));
  multiply_into(out, a, x, how);
  return out;
}

array_ref multiply(const array_ref& x, const csr& a, const op_call& how) {
  const operand_reservation reserved{reading(a.values), reading(x)};
  require_factor(how, a, x, x->elements.rank - 1, a.rows);
  const array_ref product = multiply(transpose(a, how), transposed(x), how);
  return x->elements.rank == 1 ? product : packed(how, transposed(product), layout::row_major);
}

csr multiply(const csr& a, const csr& b, const op_call& how) {
  const operand_reservation reserved{reading(a.values), reading(b.values)};
  require_same_type(how, a.values, b.values);
  if (a.columns != b.rows) {
    fail<shape_error>("{}: inner extents differ: the sparse matrices are {} and {}", how.operation,
                      shape_of(a), shape_of(b));
  }
  const csr left = prepared(how, a);
  const csr right = prepared(how, b);
  if (a.entries() == 0 || b.entries() == 0) {
    return zeros(a.values->type, a.rows, b.columns, how.where);
  }
  if (std::optional<csr> direct = kernels_for(how).multiply_sparse(how, left, right)) {
    return *std::move(direct);
  }
  return multiply_by_sorting(how, left, right);
}

}  // namespace twin::detail::sparse
