// histogram and bincount.

#include <algorithm>
#include <cmath>
#include <limits>
#include <twin/detail/creation_core.hpp>
#include <twin/detail/sorting_core.hpp>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "base/text.hpp"
#include "ops/common/op_call.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/engine/terms.hpp"
#include "ops/reductions/reductions.hpp"
#include "ops/sorting/searching.hpp"

namespace twin::detail {

namespace {

void require_weights(const op_call& call, const array_ref& a, const array_ref& weights) {
  if (!weights) return;
  require_numeric(call, weights);
  if (!std::ranges::equal(a->elements.dimensions(), weights->elements.dimensions())) {
    fail<shape_error>("{}: the weights have another shape: {}, {}", call.operation, described(a),
                      described(weights));
  }
}

/// The number, or the weight, of the points in each bin.
array_ref count_into_bins(const op_call& call, term bin, term is_counted, index bins,
                          const array_ref& weights) {
  expression& work = *bin.owner;
  array_ref out = new_vector(call, weights ? weight_sum_type(weights->type) : type_of<index>, bins);
  const expression::table table = work.open(out, access_mode::read_write);
  if (weights) {
    work.combine(map_function::add, table, bin, work.load(weights), is_counted);
  } else {
    work.tally(table, bin, is_counted);
  }
  evaluate(call, work);
  return out;
}

array_ref count_between(const op_call& call, const array_ref& a, const array_ref& edges,
                        const array_ref& weights) {
  const index bins = edges->elements.size() - 1;
  const searched_table table(call, edges, a->type);
  expression work(a->elements.dimensions());
  const term value = as(work.load(a), table.type);
  const term passed = work.search(work.open(table.array), value, map_function::less_equal);
  const term is_counted = (passed > 0) & (value <= work.load(slice_along(table.array, 0, bins)));
  return count_into_bins(call, term_of(map_function::minimum, passed, bins) - 1, is_counted, bins,
                         weights);
}

/// Arithmetic finds the nearest edge, and comparing with that edge makes the bin exact. The edge is
/// computed as `linspace` does it, so that the count need not wait for an array of them.
array_ref count_evenly(const op_call& call, const array_ref& a, interval range, index bins,
                       const array_ref& weights) {
  expression work(a->elements.dimensions());
  const term value = as(work.load(a), edge_type(a->type));
  const term low = like(value, range.low);
  const term is_counted = (value >= low) & (value <= range.high);
  const double scale = static_cast<double>(bins) / (range.high - range.low);
  const term nearest = as((value - low) * scale + 0.5, type_of<std::int32_t>);
  const double step = (range.high - range.low) / static_cast<double>(bins);
  const term is_below = value < as(as(nearest, type_of<double>) * step + range.low, value.type);
  return count_into_bins(call, term_of(map_function::minimum, nearest - is_below, bins - 1),
                         is_counted, bins, weights);
}

/// Whether all the rounding in `count_evenly` comes to less than half a bin.
bool has_wide_bins(element_type type, interval range, index bins) {
  if (is_short_float(type) || bins > 1 << 20) return false;
  const bool is_float = type == type_of<float>;
  const double epsilon = is_float ? 0x1p-23 : 0x1p-52;
  const double largest = std::max(std::abs(range.low), std::abs(range.high));
  const double width = (range.high - range.low) / static_cast<double>(bins);
  return width > 16 * epsilon * largest && width > (is_float ? 1e-30 : 1e-290) &&
         largest < (is_float ? 1e30 : 1e290);
}

interval range_of(const op_call& call, const array_ref& a) {
  if (a->elements.size() == 0) return {0, 1};
  const array_ref least = reduce(reduction::min, a, {.type = type_of<double>}, call);
  const array_ref greatest = reduce(reduction::max, a, {.type = type_of<double>}, call);
  return {element_at<double>(call, least), element_at<double>(call, greatest)};
}

}  // namespace

histogram_arrays histogram(const array_ref& a, index bins, std::optional<interval> given,
                           const array_ref& weights, const op_call& how) {
  const operand_reservation reserved{reading(a), reading(weights)};
  require_ordered(how, a);
  require_weights(how, a, weights);
  if (bins < 1 || bins == std::numeric_limits<index>::max()) {
    fail<shape_error>("{}: there cannot be {} bins", how.operation, bins);
  }
  interval range = given ? *given : range_of(how, a);
  if (!std::isfinite(range.high - range.low) || range.high < range.low) {
    fail<shape_error>("{}: the bins cannot span from {} to {}, {}", how.operation, range.low,
                      range.high,
                      given ? "as was asked" : "as the values of " + name_of(a) + " do");
  }
  if (range.low == range.high) range = {range.low - 0.5, range.high + 0.5};

  const element_type type = edge_type(a->type);
  const array_ref counts =
      has_wide_bins(type, range, bins) ? count_evenly(how, a, range, bins, weights) : nullptr;
  const array_ref edges = linspace(type, argument::of_value(range.low),
                                   argument::of_value(range.high), bins + 1, true, how);
  return {counts ? counts : count_between(how, a, edges, weights), edges};
}

array_ref histogram(const array_ref& a, const array_ref& edges, const array_ref& weights,
                    const op_call& how) {
  const operand_reservation reserved{reading(a), reading(edges), reading(weights)};
  require_ordered(how, a);
  require_ordered(how, edges);
  require_rank(how, edges, 1, 1);
  require_weights(how, a, weights);
  const index bins = edges->elements.size() - 1;
  if (bins < 1)
    fail<shape_error>("{}: a bin has two edges, but {}", how.operation, described(edges));

  expression work({&bins, 1});
  const term rises = work.load(slice_along(edges, 0, range(0, bins))) <=
                     work.load(slice_along(edges, 0, range(1, bins + 1)));
  const place at = place_to_inspect(how, edges);
  if (reduced_to_host({how.operation, at, how.where}, reduction::sum, rises) != bins) {
    fail<shape_error>("{}: the edges, {}, are not in ascending order", how.operation,
                      name_of(edges));
  }
  return count_between(how, a, edges, weights);
}

array_ref bincount(const array_ref& a, index least_bins, const array_ref& weights,
                   const op_call& how) {
  const operand_reservation reserved{reading(a), reading(weights)};
  require_integers(how, a);
  require_rank(how, a, 1, 1);
  require_weights(how, a, weights);
  if (least_bins < 0) fail<shape_error>("{}: there cannot be {} bins", how.operation, least_bins);

  index bins = least_bins;
  if (a->elements.size() > 0) {
    constexpr index refused = std::numeric_limits<index>::max();
    expression check(a->elements.dimensions());
    const term value = as(check.load(a), type_of<index>);
    const place at = place_to_inspect(how, a);
    const index greatest = reduced_to_host({how.operation, at, how.where}, reduction::max,
                                           either(value >= 0, value, refused));
    if (greatest == refused) {
      fail<index_error>("{}: {} holds a value that is negative, or too large to have a bin",
                        how.operation, name_of(a));
    }
    bins = std::max(bins, greatest + 1);
  }
  expression work(a->elements.dimensions());
  const term bin = as(work.load(a), type_of<index>);
  return count_into_bins(how, bin, as(bin, type_of<std::uint64_t>) < bins, bins, weights);
}

}  // namespace twin::detail
