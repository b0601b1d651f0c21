// roll, pad, tile, repeat, triu and tril: each is one pass, which finds where every element of the
// result comes from.

#include <algorithm>
#include <twin/detail/shape_core.hpp>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "array/views.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "ops/common/broadcasting.hpp"
#include "ops/common/op_call.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/engine/terms.hpp"
#include "ops/rearranging/block_copies.hpp"
#include "ops/reductions/reductions.hpp"

namespace twin::detail {

namespace {

/// Builds a new array from one of the same rank. Along a dimension that is given no rule, indices
/// stay as they are.
class remapping {
 public:
  remapping(const op_call& call, const array_ref& a, const geometry& shape)
      : call_(call),
        out_(new_array(call, a->type, shape.dimensions(), a->layout)),
        work_(shape.dimensions()),
        table_(work_.open(a)),
        unchanged_(axis_map::ending_at(shape.rank, shape.rank)) {}

  [[nodiscard]] expression& work() noexcept { return work_; }
  [[nodiscard]] const array_ref& out() const noexcept { return out_; }

  /// Takes the element whose index along the dimension is `source`.
  void take_from(int dimension, term source) {
    unchanged_.dimensions[dimension] = axis_map::none;
    const term steps = source * work_.stride(table_, dimension);
    offset_ = offset_ ? *offset_ + steps : steps;
  }

  [[nodiscard]] term value(std::optional<term> enabled = std::nullopt) {
    const term rest = work_.offset(table_, unchanged_);
    return work_.gather(table_, offset_ ? *offset_ + rest : rest, enabled);
  }

  array_ref finish(term result) {
    work_.store(out_, result);
    evaluate(call_, work_);
    return out_;
  }
  array_ref finish() { return finish(value()); }

 private:
  const op_call& call_;
  array_ref out_;
  expression work_;
  expression::table table_;
  axis_map unchanged_;
  std::optional<term> offset_;
};

/// The index that a shift of `shift`, from 0 up to `extent`, moves to `i`.
term before_shift(term i, index shift, index extent) {
  const term moved = i - shift;
  return either(moved < 0, moved + extent, moved);
}

index within(index shift, index extent) noexcept {
  return extent == 0 ? 0 : (shift % extent + extent) % extent;
}

void require_counts(const op_call& call, const array_ref& a, std::span<const index> counts) {
  if (std::ssize(counts) != a->elements.rank) {
    fail<shape_error>("{}: there are {} counts, but {}", call.operation, counts.size(),
                      described(a));
  }
  for (const index count : counts) {
    if (count < 0) fail<shape_error>("{}: a count cannot be {}", call.operation, count);
    checked_product(count, 1, call.operation);
  }
}

/// The index in range that stands for `i`.
term padded_index(term i, index extent, pad_mode mode) {
  if (mode == pad_mode::wrap) return i % extent;
  if (mode == pad_mode::edge || extent == 1) return term_of(map_function::clip, i, 0, extent - 1);
  const index period = mode == pad_mode::reflect ? 2 * extent - 2 : 2 * extent;
  const term folded = i % period;
  return term_of(map_function::minimum, folded,
                 like(i, mode == pad_mode::reflect ? period : period - 1) - folded);
}

/// The sum of counts that are not negative.
index total_count(const op_call& call, const array_ref& counts) {
  const index most = (index{1} << 62) / std::max<index>(counts->elements.size(), 1);
  expression work(counts->elements.dimensions());
  const term count = as(work.load(counts), type_of<index>);
  const place at = place_to_inspect(call, counts);
  const index total = reduced_to_host({call.operation, at, call.where}, reduction::sum,
                                      either((count >= 0) & (count < most), count, most));
  if (total >= most) {
    fail<shape_error>("{}: {} holds a count that is negative, or too large", call.operation,
                      name_of(counts));
  }
  return total;
}

array_ref triangle(const op_call& call, const array_ref& a, index diagonal, map_function keeps) {
  const operand_reservation reserved{reading(a)};
  require_numeric(call, a);
  require_rank(call, a, 2, max_rank);
  array_ref out = new_array(call, a->type, a->elements.dimensions(), a->layout);
  expression work(a->elements.dimensions());
  indices column_less_row{};
  column_less_row[work.rank() - 2] = -1;
  column_less_row[work.rank() - 1] = 1;
  work.store(out,
             either(term_of(keeps, work.position(column_less_row), diagonal), work.load(a), 0));
  evaluate(call, work);
  return out;
}

}  // namespace

array_ref roll(const array_ref& a, std::span<const index> shifts,
               std::optional<std::span<const int>> axes, const op_call& how) {
  const operand_reservation reserved{reading(a)};
  require_numeric(how, a);
  const geometry& shape = a->elements;
  if (shifts.size() != (axes ? axes->size() : 1)) {
    fail<shape_error>("{}: there are {} shifts for {} axes", how.operation, shifts.size(),
                      axes ? axes->size() : 1);
  }
  if (!axes) {
    array_ref out = new_array(how, a->type, shape.dimensions(), a->layout);
    if (suits_block_copies(how, out, a)) {
      const bool has_flat_view = shape.rank == 1 || a->layout == layout::row_major;
      const array_ref rows = has_flat_view ? out : new_array(how, a->type, shape.dimensions());
      roll_by_copies(how, flattened(how, rows), flattened(how, a),
                     {within(shifts[0], shape.size())});
      if (!has_flat_view) copy(how, rows, out);
      return out;
    }
    expression work(shape.dimensions());
    const expression::table flat = work.open(flattened(how, a));
    const term source =
        before_shift(work.flat_position(), within(shifts[0], shape.size()), shape.size());
    work.store(out, work.gather(flat, source * work.stride(flat, 0)));
    evaluate(how, work);
    return out;
  }

  // Shifts along one axis add up, as in NumPy.
  indices totals{};
  axis_set shifted;
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    const int d = checked_axis(how.operation, (*axes)[i], shape.rank);
    totals[d] = within(totals[d] + within(shifts[i], shape.extents[d]), shape.extents[d]);
    shifted[d] = true;
  }
  remapping result(how, a, shape);
  if (suits_block_copies(how, result.out(), a)) {
    roll_by_copies(how, result.out(), a, totals);
    return result.out();
  }
  for (int d = 0; d < shape.rank; ++d) {
    if (!shifted[d]) continue;
    result.take_from(d, before_shift(result.work().coordinate(d), totals[d], shape.extents[d]));
  }
  return result.finish();
}

array_ref pad(const array_ref& a, std::span<const index> before, std::span<const index> after,
              pad_mode mode, const argument& value, const op_call& how) {
  const operand_reservation reserved{reading(a), reading(value.array)};
  require_numeric(how, a);
  require_counts(how, a, before);
  require_counts(how, a, after);
  require_assignable(how, value, a, {});
  const geometry& inner = a->elements;
  geometry shape = inner;
  for (int d = 0; d < shape.rank; ++d) shape.extents[d] += before[d] + after[d];
  if (mode != pad_mode::constant && inner.size() == 0 && shape.size() > 0) {
    fail<shape_error>("{}: there is no element to pad with: {}", how.operation, described(a));
  }

  remapping result(how, a, shape);
  if (suits_block_copies(how, result.out(), a)) {
    pad_by_copies(how, result.out(), a, before, mode, value);
    return result.out();
  }
  expression& work = result.work();
  std::optional<term> is_inside;
  for (int d = 0; d < shape.rank; ++d) {
    if (shape.extents[d] == inner.extents[d]) continue;
    const term i = work.coordinate(d) - before[d];
    result.take_from(d, mode == pad_mode::constant ? i : padded_index(i, inner.extents[d], mode));
    if (mode != pad_mode::constant) continue;
    const term fits_here = as(i, type_of<std::uint64_t>) < inner.extents[d];
    is_inside = is_inside ? *is_inside & fits_here : fits_here;
  }
  if (!is_inside) return result.finish();
  return result.finish(either(*is_inside, result.value(is_inside), work.load(value, a->type)));
}

array_ref tile(const array_ref& a, std::span<const index> repeats, const op_call& how) {
  const operand_reservation reserved{reading(a)};
  require_numeric(how, a);
  require_counts(how, a, repeats);
  geometry shape = a->elements;
  for (int d = 0; d < shape.rank; ++d) {
    shape.extents[d] = checked_product(shape.extents[d], repeats[d], how.operation);
  }
  remapping result(how, a, shape);
  for (int d = 0; d < shape.rank; ++d) {
    if (repeats[d] > 1) result.take_from(d, result.work().coordinate(d) % a->elements.extents[d]);
  }
  return result.finish();
}

array_ref repeat(const array_ref& a, const argument& counts, int axis, const op_call& how) {
  const operand_reservation reserved{reading(a), reading(counts.array)};
  require_numeric(how, a);
  geometry shape = a->elements;
  axis = checked_axis(how.operation, axis, shape.rank);
  index& extent = shape.extents[axis];
  if (counts.array != nullptr) {
    require_integers(how, *counts.array);
    if (!broadcasts_to((*counts.array)->elements.dimensions(), {&extent, 1})) {
      fail<shape_error>("{}: the counts do not fit axis {}: {}, {}", how.operation, axis,
                        described(*counts.array), described(a));
    }
  } else if (level_of(counts.value_type.type) > 1 || !fits(whole_value(counts), type_of<index>) ||
             whole_value(counts) < 0) {
    fail<shape_error>("{}: a count is an integer that is not negative", how.operation);
  }

  if (counts.array == nullptr || (*counts.array)->elements.size() == 1) {
    const index each =
        counts.array == nullptr ? value_as<index>(counts) : total_count(how, *counts.array);
    extent = checked_product(extent, each, how.operation);
    remapping result(how, a, shape);
    result.take_from(axis, result.work().coordinate(axis) / each);
    return result.finish();
  }
  const index last = std::exchange(extent, total_count(how, *counts.array)) - 1;
  const array_ref ends = accumulate(reduction::sum, *counts.array, 0, type_of<index>, how);
  remapping result(how, a, shape);
  expression& work = result.work();
  const term passed = work.search(work.open(ends), work.coordinate(axis), map_function::less_equal);
  result.take_from(axis, term_of(map_function::minimum, passed, last));
  return result.finish();
}

array_ref triu(const array_ref& a, index diagonal, const op_call& how) {
  return triangle(how, a, diagonal, map_function::greater_equal);
}

array_ref tril(const array_ref& a, index diagonal, const op_call& how) {
  return triangle(how, a, diagonal, map_function::less_equal);
}

}  // namespace twin::detail
