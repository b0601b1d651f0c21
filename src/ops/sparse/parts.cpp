#include "ops/sparse/parts.hpp"

#include <twin/detail/reduction_core.hpp>

#include "base/text.hpp"
#include "coherence/storage.hpp"
#include "device/recording.hpp"
#include "ops/common/op_call.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/engine/terms.hpp"
#include "ops/reductions/reductions.hpp"

namespace twin::detail::sparse {

std::string shape_of(const pattern& a) { return fmt::format("{} x {}", a.rows, a.columns); }

void require_extents(const char* operation, index rows, index columns) {
  if (std::min(rows, columns) >= 0 && std::max(rows, columns) <= most_indices) return;
  fail<shape_error>("{}: the extents of a sparse matrix are from 0 to {}, not {} x {}", operation,
                    most_indices, rows, columns);
}

void require_entries(const op_call& call, index count) {
  if (count <= most_indices) return;
  fail<shape_error>("{}: a sparse matrix has at most {} entries, and this needs {}", call.operation,
                    most_indices, count);
}

void require_values(const op_call& call, const array_ref& values, index count) {
  if (!is_number(values->type)) refuse_type(call, values);
  require_rank(call, values, 1, 1);
  if (values->elements.size() == count) return;
  fail<shape_error>("{}: expected {} values, but {}", call.operation, count, described(values));
}

void require_same_type(const op_call& call, const array_ref& a, const array_ref& b) {
  if (a->type == b->type) return;
  fail<shape_error>("{}: the types differ: {} holds {}, and {} holds {}", call.operation,
                    name_of(a), name_of(a->type), name_of(b), name_of(b->type));
}

bool is_block(const array_ref& a) {
  return is_dense(a->elements, layout::row_major) && !view_of(*a).owner->has_strided_memory();
}

array_ref copied(const op_call& call, const array_ref& a) {
  if (!has_gaps(a) && recording::current() == nullptr) prefetch(a, call.at, call.where);
  return packed(call, a, layout::row_major);
}

array_ref as_block(const op_call& call, const array_ref& a) {
  return is_block(a) ? a : copied(call, a);
}

csr prepared(const op_call& call, const csr& a) {
  require_values(call, a.values, a.entries());
  return {a, as_block(call, a.values)};
}

index longest_row(const op_call& call, const pattern& a) {
  if (a.entries() == 0 || *a.longest_row > 0) return *a.longest_row;
  expression work(std::array{a.rows});
  return *a.longest_row =
             reduced_to_host(call, reduction::max,
                             work.load(slice_along(a.row_starts, 0, range{1, a.rows + 1})) -
                                 work.load(slice_along(a.row_starts, 0, range{0, a.rows})));
}

array_ref vector_of(const op_call& call, term value, element_type type) {
  array_ref out = new_vector(call, type, value.owner->size());
  value.owner->store(out, value);
  evaluate(call, *value.owner);
  return out;
}

array_ref gathered(const op_call& call, const array_ref& a, const array_ref& order) {
  expression work(order->elements.dimensions());
  const expression::table all = work.open(a);
  const term offset = as(work.load(order), type_of<index>) * work.stride(all, 0);
  return vector_of(call, work.gather(all, offset), a->type);
}

pattern pattern_of_keys(const op_call& call, index rows, index columns, const array_ref& keys) {
  require_entries(call, keys->elements.size());
  if (keys->elements.size() == 0) return zeros(index_type, rows, columns, call.where);
  expression starts(std::array{rows + 1});
  const term first =
      starts.search(starts.open(keys), starts.coordinate(0) * columns, map_function::less);
  expression indices(keys->elements.dimensions());
  return {rows, columns, vector_of(call, first, index_type),
          vector_of(call, indices.load(keys) % columns, index_type)};
}

void run_with(const op_call& call, std::initializer_list<operand> operands,
              const enqueue_kernel& enqueue) {
  run_operation(call.operation, operands, call.at, call.where, enqueue);
}

csr_view view_in(const pattern& a, std::span<const access> scopes) noexcept {
  return {a.rows,
          a.columns,
          a.entries(),
          reinterpret_cast<sparse_index*>(scopes[0].data()),
          reinterpret_cast<sparse_index*>(scopes[1].data()),
          scopes[2].data()};
}

csr build_by_rows(const op_call& call, const csr& a, const csr& b, index columns,
                  void (*kernel)(const op_call&, element_type, const pair_job&)) {
  const element_type type = a.values->type;
  csr out = zeros(type, a.rows, columns, call.where);
  const auto run = [&] {
    run_with(call,
             {{a.row_starts},
              {a.column_indices},
              {a.values},
              {b.row_starts},
              {b.column_indices},
              {b.values},
              {out.row_starts, access_mode::read_write},
              {out.column_indices, access_mode::overwrite},
              {out.values, access_mode::overwrite}},
             [&](std::span<const access> scopes) {
               kernel(call, type,
                      {view_in(a, scopes), view_in(b, scopes.subspan(3)),
                       view_in(out, scopes.subspan(6))});
             });
  };
  run();
  expression lengths(out.row_starts->elements.dimensions());
  const index entries = reduced_to_host(call, reduction::sum, lengths.load(out.row_starts));
  require_entries(call, entries);
  if (entries == 0) return out;
  out.row_starts = accumulate(reduction::sum, out.row_starts, 0, index_type, call);
  out.column_indices = new_vector(call, index_type, entries);
  out.values = new_vector(call, type, entries);
  run();
  return out;
}

csr zeros(element_type type, index rows, index columns, source_line where) {
  require_extents("twin::sparse_matrix", rows, columns);
  const auto vector = [&](element_type of, index length) {
    return make_array(of, {&length, 1}, layout::row_major, where);
  };
  return {{rows, columns, vector(index_type, rows + 1), vector(index_type, 0)}, vector(type, 0)};
}

}  // namespace twin::detail::sparse
