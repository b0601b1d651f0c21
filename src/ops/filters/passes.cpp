// Turns a filter's steps into passes over the array, and opens the arrays of each.

#include <algorithm>
#include <twin/detail/shape_core.hpp>

#include "array/operation.hpp"
#include "array/reservation.hpp"
#include "base/sizes.hpp"
#include "device/recording.hpp"
#include "ops/filters/arrangement.hpp"
#include "ops/filters/filter_tiles.hpp"
#include "ops/filters/long_box.hpp"

namespace twin::detail {

namespace filters {

namespace {

bool is_extreme(const filter_step& step) noexcept {
  return step.kind == step_kind::least || step.kind == step_kind::greatest;
}

/// Whether a float holds every value of the type.
bool fits_a_float(element_type type) noexcept { return type.size < 4 || type == type_of<float>; }

/// The types that a filter works in.
struct precision {
  precision(element_type from, element_type to, std::span<const filter_step> steps,
            integer_results integers)
      : truncates(integers == integer_results::truncated) {
    const bool only_selects = std::ranges::all_of(steps, is_extreme);
    follows_scipy = truncates && level_of(to) < 2 && !only_selects;
    const bool is_narrow = fits_a_float(from) && fits_a_float(to) && !follows_scipy;
    real = is_narrow ? type_of<float> : type_of<double>;
    between = truncates || (only_selects && from == to) ? to : real;
  }

  bool truncates;

  /// Truncation shows the last bit of a sum, so the sums must be SciPy's: in doubles, and in the
  /// order of the axes rather than that of the memory.
  bool follows_scipy;

  element_type real;
  element_type between;  ///< What one step hands to the next.
};

class filter_run {
 public:
  filter_run(const op_call& call, const precision& types)
      : call_(call), types_(types), kernels_(&filter_kernels::find(call, on_cpu)) {}

  /// Only the last pass writes `out`, so a failure leaves that as it was.
  void run(const array_ref& out, array_ref from, std::span<const checked_step> steps) const {
    const std::span<const index> extents = out->elements.dimensions();
    std::vector<checked_step> shortened;  // Another tile may need the steps as they were.
    while (!steps.empty()) {
      if (is_long(steps[0])) {
        steps = shortened = std::vector(steps.begin(), steps.end());
        shorten(shortened[0], from);
      }
      const std::size_t count =
          steps.size() > 1 && share_a_pass(steps[0], steps[1], extents) ? 2 : 1;
      const array_ref to = count == steps.size() ? out : new_array(call_, types_.between, extents);
      run_pass(to, from, steps.first(count));
      from = to;
      steps = steps.subspan(count);
    }
  }

 private:
  static constexpr filter_kernel_set on_cpu{};

  [[nodiscard]] bool is_long(const checked_step& step) const noexcept {
    const int most = types_.real == type_of<float> ? kernels_->most_floats : kernels_->most_doubles;
    return !step.window && step.axes[step.axis()].size > most;
  }

  [[nodiscard]] bool share_a_pass(const checked_step& first, const checked_step& second,
                                  std::span<const index> extents) const noexcept {
    return !first.window && !second.window && first.axis() < second.axis() &&
           is_densest(extents, second.axis()) &&
           second.axes[second.axis()].size <= longest_second_stage;
  }

  /// Makes a line of weights a window, or does all of a box but for dividing and storing.
  void shorten(checked_step& step, array_ref& from) const {
    const int axis = step.axis();
    const std::vector<double>& weights = step.stage.weights;
    if (weights.empty()) {
      from = folded_long_box(call_, from, types_.real, step);
      step.axes[axis] = {};
      return;
    }
    std::vector<index> extents(unsigned_size(from->elements.rank), 1);
    extents[unsigned_size(axis)] = std::ssize(weights);
    step.window = constant_window(extents, weights, call_);
  }

  void run_pass(const array_ref& to, const array_ref& from,
                std::span<const checked_step> steps) const {
    const auto apart = [&](const array_ref& input) {
      return operand{may_alias(to, input) ? packed(call_, input, layout::row_major) : input};
    };
    std::vector operands{apart(from), operand{to, access_mode::overwrite}};
    if (steps[0].window) operands.push_back(apart(steps[0].window));
    run_operation(call_.operation, operands, call_.at, call_.where,
                  [&](std::span<const access> scopes) {
                    kernels_->run(call_, job_for(operands, scopes, steps));
                  });
  }

  [[nodiscard]] filter_job job_for(std::span<const operand> operands,
                                   std::span<const access> scopes,
                                   std::span<const checked_step> steps) const {
    const checked_step& first = steps.front();
    const checked_step& last = steps.back();
    const geometry& input = scopes[0].elements();
    std::array<filter_axis, max_rank> axes;
    for (std::size_t d = 0; d < unsigned_size(input.rank); ++d) {
      axes[d] = (first.filtered[d] ? first : last).axes[d];
      axes[d].extent = input.extents[d];
      axes[d].from_stride = input.strides[d];
      axes[d].to_stride = scopes[1].elements().strides[d];
      if (first.window) axes[d].weight_stride = scopes[2].elements().strides[d];
    }
    const auto [shape, filters_x] =
        arranged(std::span(axes).first(unsigned_size(input.rank)), first.filtered | last.filtered);

    filter_job job{.shape = shape,
                   .real = number_of(types_.real),
                   .from_type = number_of(operands[0].array->type),
                   .to_type = number_of(operands[1].array->type),
                   .from = scopes[0].data(),
                   .to = scopes[1].data(),
                   .truncates = types_.truncates};
    if (first.window) {
      job.window = {first.stage.how, first.stage.value};
      job.weight_type = number_of(first.window->type);
      job.weights = scopes[2].data();
    } else if (steps.size() == 2) {
      job.along_y = first.stage;
      job.along_x = last.stage;
      job.stores_between = types_.truncates && types_.between != types_.real;
    } else {
      (filters_x ? job.along_x : job.along_y) = first.stage;
    }
    return job;
  }

  op_call call_;
  precision types_;
  const filter_kernel_set* kernels_;
};

}  // namespace

}  // namespace filters

array_ref constant_window(std::span<const index> extents, std::span<const double> values,
                          const op_call& how) {
  const recording::pause made_once;
  return make_array_from(type_of<double>, extents, values.data(), std::ssize(values), host,
                         how.where);
}

void run_filter(const array_ref& out, const array_ref& a, std::span<const filter_step> steps,
                integer_results integers, const op_call& how) {
  std::vector uses{writing(out), reading(a)};
  for (const filter_step& step : steps) uses.push_back(reading(step.window));
  const operand_reservation reserved(uses);
  require_ordered(how, a);
  require_ordered(how, out);
  require_output(how, out, a->elements.dimensions());

  const filters::precision types(a->type, out->type, steps, integers);
  const bool orders_a_window =
      types.follows_scipy && std::ranges::any_of(steps, [](const filter_step& step) {
        return step.window && step.kind == step_kind::weighted;
      });
  const bool reversed = natural_order(a->elements) == layout::column_major && !orders_a_window;
  std::vector<filters::checked_step> list;
  list.reserve(steps.size());
  for (const filter_step& step : steps) {
    list.push_back(filters::checked(how, step, a->elements.rank, reversed));
  }

  if (a->elements.size() == 0) return;
  if (list.empty() && a->type == out->type) {
    copy(how, a, out);
    return;
  }
  // A box of one element converts the values as any other filter would.
  if (list.empty()) list.push_back({.stage = {filters::combination::least}});
  const filters::filter_run passes(how, types);
  const auto filter = [&](const array_ref& to, const array_ref& from) {
    passes.run(to, from, list);
  };
  filters::filter_any_size(how, reversed ? transposed(out) : out, reversed ? transposed(a) : a,
                           list, types.real, std::cref(filter));
}

}  // namespace twin::detail
