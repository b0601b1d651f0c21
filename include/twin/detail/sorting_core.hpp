#pragma once

// The untyped core behind sorting.hpp and statistics.hpp, whose comments say what it does.

#include <cstdint>
#include <twin/detail/elementwise_core.hpp>

namespace twin {

/// The direction of a sort.
enum class sort_order : std::uint8_t { ascending = 0, descending = 1 };
inline constexpr sort_order ascending = sort_order::ascending;
inline constexpr sort_order descending = sort_order::descending;

/// Whether `searchsorted` gives the position before, or after, the elements that equal a value.
enum class search_side : std::uint8_t { left = 0, right = 1 };

namespace detail {

TWIN_API array_ref sort(const array_ref& a, int axis, sort_order order, const op_call& how);
TWIN_API void sort_into(const array_ref& out, const array_ref& a, int axis, sort_order order,
                        const op_call& how);
TWIN_API array_ref argsort(const array_ref& a, int axis, sort_order order, const op_call& how);

TWIN_API array_ref searchsorted(const array_ref& sorted, const argument& values, search_side side,
                                const op_call& how);

/// All but `values` are null unless `with_all` was asked for.
struct unique_arrays {
  array_ref values;
  array_ref indices;
  array_ref inverse;
  array_ref counts;
};
TWIN_API unique_arrays unique(const array_ref& a, bool with_all, const op_call& how);

struct histogram_arrays {
  array_ref counts;
  array_ref edges;
};

struct interval {
  double low;
  double high;
};

// `weights` may be null.

TWIN_API histogram_arrays histogram(const array_ref& a, index bins, std::optional<interval> range,
                                    const array_ref& weights, const op_call& how);
TWIN_API array_ref histogram(const array_ref& a, const array_ref& edges, const array_ref& weights,
                             const op_call& how);
TWIN_API array_ref bincount(const array_ref& a, index least_bins, const array_ref& weights,
                            const op_call& how);

/// The type of the edges that `histogram` makes.
constexpr element_type edge_type(element_type values) noexcept {
  return level_of(values) < 2 ? type_of<double> : values;
}

/// The type of the sums of weights.
constexpr element_type weight_sum_type(element_type weights) noexcept {
  return promoted(weights, type_of<double>);
}

}  // namespace detail

}  // namespace twin
