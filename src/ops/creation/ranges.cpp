// arange, linspace and eye.

#include <cmath>
#include <twin/detail/creation_core.hpp>
#include <twin/detail/shape_core.hpp>

#include "array/reservation.hpp"
#include "base/text.hpp"
#include "ops/common/op_call.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/engine/terms.hpp"

namespace twin::detail {

namespace {

/// Far more than any memory holds, and exact as a double.
constexpr index longest_range = index{1} << 60;

void require_made(const op_call& call, element_type type, int most_level,
                  std::initializer_list<argument> bounds) {
  if (!is_numeric(type)) fail<shape_error>("{} cannot make {}", call.operation, name_of(type));
  for (const argument& bound : bounds) {
    if (bound.array != nullptr || level_of(bound.value_type.type) > most_level) {
      fail<shape_error>("{}: {} cannot be a bound for {}", call.operation,
                        bound.array != nullptr ? "an array" : "a complex number", name_of(type));
    }
  }
}

/// `first + i * step`.
template <class T>
array_ref progression_of(const op_call& call, element_type type, index count, T first, T step) {
  array_ref out = new_vector(call, type, count);
  expression work({&count, 1});
  work.store(out, as(work.coordinate(0), type_of<T>) * step + first);
  evaluate(call, work);
  return out;
}

array_ref whole_range(const op_call& call, element_type type, __int128_t start, __int128_t stop,
                      __int128_t step) {
  const __int128_t count =
      std::max<__int128_t>((stop - start + step - (step > 0 ? 1 : -1)) / step, 0);
  if (count > longest_range)
    fail<shape_error>("{}: {} elements are too many", call.operation, count);
  const __int128_t last = start + (count - 1) * step;
  for (const __int128_t end : {start, last}) {
    if (count > 0 && !fits(end, type)) throw_value_too_large(fmt::format("{}", end), type);
  }
  const auto length = static_cast<index>(count);
  if (start < 0 || last < 0) {
    return progression_of(call, type, length, static_cast<index>(start), static_cast<index>(step));
  }
  return progression_of(call, type, length, static_cast<std::uint64_t>(start),
                        static_cast<std::uint64_t>(step));
}

}  // namespace

array_ref arange(element_type type, const argument& start, const argument& stop,
                 const argument& step, const op_call& how) {
  const operand_reservation unshared;
  require_made(how, type, 2, {start, stop, step});
  const auto first = value_as<double>(start);
  const auto by = value_as<double>(step);
  if (by == 0) fail<shape_error>("{}: the step cannot be 0", how.operation);
  const auto is_whole = [](const argument& each) { return level_of(each.value_type.type) < 2; };
  if (is_whole(start) && is_whole(stop) && is_whole(step)) {
    return whole_range(how, type, whole_value(start), whole_value(stop), whole_value(step));
  }
  const double count = std::ceil((value_as<double>(stop) - first) / by);
  if (std::isnan(count) || count > static_cast<double>(longest_range)) {
    fail<shape_error>("{}: steps of {} from {} do not reach {}", how.operation, by, first,
                      value_as<double>(stop));
  }
  // NumPy's step is the distance between its first two elements.
  return progression_of(how, type, static_cast<index>(std::max(count, 0.0)), first,
                        first + by - first);
}

array_ref linspace(element_type type, const argument& start, const argument& stop, index count,
                   bool with_stop, const op_call& how) {
  const operand_reservation unshared;
  require_made(how, type, level_of(type) == 3 ? 3 : 2, {start, stop});
  array_ref out = new_vector(how, type, count);
  const element_type working = promoted(type, type_of<double>);
  const auto steps = static_cast<double>(std::max<index>(count - (with_stop ? 1 : 0), 1));
  const std::complex<double> step =
      (value_as<std::complex<double>>(stop) - value_as<std::complex<double>>(start)) / steps;

  expression work({&count, 1});
  const term i = work.coordinate(0);
  const term value =
      as(i, working) * work.load(argument::of_value(step), working) + work.load(start, working);
  const term exact =
      either(i != (with_stop && count > 1 ? count - 1 : -1), value, work.load(stop, working));
  work.store(out, holds_integers(type) ? term_of(map_function::floor, exact) : exact);
  evaluate(how, work);
  return out;
}

array_ref eye(element_type type, index rows, index columns, index offset, layout order,
              const op_call& how) {
  require_made(how, type, 0, {});
  array_ref out = new_array(how, type, std::array{rows, columns}, order);
  assign(diagonal(out, offset, 0, 1), argument::of_value(true), how);
  return out;
}

}  // namespace twin::detail
