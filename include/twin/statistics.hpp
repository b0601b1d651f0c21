#pragma once

// Counts of values in bins, as NumPy makes them. A bin holds its lower edge, and the last bin its
// upper edge too; NaN and values outside the edges are not counted. With `weights`, which have the
// shape of the values, a bin holds their sum in double precision, in no fixed order on CUDA.
//
// Everything here is enqueued at its place, and does not wait for the device unless it says so. It
// throws shape_error for bad bins or shapes, device_error if NVRTC is absent, and what opening a
// scope throws.

#include <twin/array.hpp>
#include <twin/detail/sorting_core.hpp>

namespace twin {

/// Bins of equal width from `low` to `high`: `twin::bins{256, 0, 1}`. With no edges they span the
/// values, and finding those waits for the device.
class bins {
 public:
  /// `count` bins that span the values, or that reach from `low` to `high`.
  explicit bins(index count) noexcept : count_(count) {}
  bins(index count, double low, double high) noexcept : count_(count), range_({low, high}) {}

  /// The number of bins, and their outer edges if those were given.
  [[nodiscard]] index count() const noexcept { return count_; }
  [[nodiscard]] std::optional<detail::interval> range() const noexcept { return range_; }

 private:
  index count_;
  std::optional<detail::interval> range_;
};

/// What `histogram` gives for bins of equal width. With weights, the counts are their sums.
template <class Count, class Edge>
struct histogram_result {
  vector<Count> counts;
  vector<Edge> edges;  ///< One more than there are bins.
};

namespace detail {

template <class Weight>
using weight_sum = number_for<weight_sum_type(number_type_of<Weight>)>;

template <class Count, class T>
auto typed_histogram(const histogram_arrays& made) {
  using edge = number_for<edge_type(number_type_of<T>), T>;
  return histogram_result<Count, edge>{vector<Count>(made.counts), vector<edge>(made.edges)};
}

}  // namespace detail

/// The counts in bins of equal width, and their edges, as a `histogram_result`. It waits only for
/// `bins` that have no edges.
template <detail::ordered_numeric T, int Rank>
[[nodiscard]] auto histogram(const array<T, Rank>& a, const bins& even,
                             const place& at = current_place(), source_line where = source_line()) {
  return detail::typed_histogram<index, T>(detail::histogram(
      detail::numbers_of(a), even.count(), even.range(), nullptr, {"twin::histogram", at, where}));
}
template <detail::ordered_numeric T, int Rank, detail::numeric Weight>
[[nodiscard]] auto histogram(const array<T, Rank>& a, const bins& even,
                             const array<Weight, Rank>& weights, const place& at = current_place(),
                             source_line where = source_line()) {
  return detail::typed_histogram<detail::weight_sum<Weight>, T>(
      detail::histogram(detail::numbers_of(a), even.count(), even.range(),
                        detail::numbers_of(weights), {"twin::histogram", at, where}));
}

/// The counts between `edges`. It checks that they do not fall, which may wait if a device has
/// them.
template <detail::ordered_numeric T, int Rank, detail::ordered_numeric Edge>
[[nodiscard]] vector<index> histogram(const array<T, Rank>& a, const vector<Edge>& edges,
                                      const place& at = current_place(),
                                      source_line where = source_line()) {
  return vector<index>(detail::histogram(detail::numbers_of(a), detail::numbers_of(edges), nullptr,
                                         {"twin::histogram", at, where}));
}
template <detail::ordered_numeric T, int Rank, detail::ordered_numeric Edge, detail::numeric Weight>
[[nodiscard]] auto histogram(const array<T, Rank>& a, const vector<Edge>& edges,
                             const array<Weight, Rank>& weights, const place& at = current_place(),
                             source_line where = source_line()) {
  return vector<detail::weight_sum<Weight>>(
      detail::histogram(detail::numbers_of(a), detail::numbers_of(edges),
                        detail::numbers_of(weights), {"twin::histogram", at, where}));
}

/// How often each of 0, 1, 2 ... occurs, in at least `least_bins` bins. Waits for the greatest
/// value. Throws index_error if one is negative.
template <detail::integer_numeric T>
[[nodiscard]] vector<index> bincount(const vector<T>& a, index least_bins = 0,
                                     const place& at = current_place(),
                                     source_line where = source_line()) {
  return vector<index>(
      detail::bincount(a.ref(), least_bins, nullptr, {"twin::bincount", at, where}));
}
template <detail::integer_numeric T, detail::numeric Weight>
[[nodiscard]] auto bincount(const vector<T>& a, const vector<Weight>& weights, index least_bins = 0,
                            const place& at = current_place(), source_line where = source_line()) {
  return vector<detail::weight_sum<Weight>>(detail::bincount(
      a.ref(), least_bins, detail::numbers_of(weights), {"twin::bincount", at, where}));
}

}  // namespace twin
