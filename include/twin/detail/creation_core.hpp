#pragma once

// The untyped core behind creation.hpp and random.hpp, whose comments say what it does.

#include <cstdint>
#include <twin/detail/elementwise_core.hpp>

namespace twin::detail {

/// The bounds and the step are host values. If all are integers, the arithmetic is exact.
TWIN_API array_ref arange(element_type type, const argument& start, const argument& stop,
                          const argument& step, const op_call& how);

/// The ends are host values.
TWIN_API array_ref linspace(element_type type, const argument& start, const argument& stop,
                            index count, bool with_stop, const op_call& how);

TWIN_API array_ref eye(element_type type, index rows, index columns, index offset, layout order,
                       const op_call& how);

/// A point in the stream of a seed. Each element takes one step.
struct random_state {
  std::uint64_t seed = 0;
  std::uint64_t counter = 0;
};

// Each fills `out` in logical row-major order, and then moves `state` past it.

TWIN_API void fill_uniform(const array_ref& out, random_state& state, double low, double high,
                           const op_call& how);
TWIN_API void fill_normal(const array_ref& out, random_state& state, double mean, double deviation,
                          const op_call& how);

/// The bounds are integers on the host.
TWIN_API void fill_integers(const array_ref& out, random_state& state, const argument& low,
                            const argument& high, const op_call& how);

}  // namespace twin::detail
