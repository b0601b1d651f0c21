#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "ops/linalg/cpu/loops.hpp"

namespace twin::detail::linalg::cpu {

namespace {

/// Calls `visit(T{}, j)` for each column, on several threads if there is enough work.
template <class Visit>
void for_each_column(const scaling& work, const Visit& visit) {
  parallel_ranges(work.x.columns, divide_up(32 * KiB, work.x.rows), [&](index begin, index end) {
    with_floating(work.type, [&](auto zero) {
      for (index j = begin; j < end; ++j) visit(zero, j);
    });
  });
}

/// Whether a column is finite and its largest element is in [least, past). This is the usual case,
/// and comparing is several times quicker than taking each exponent.
template <class T>
bool peaks_between(const matrix_view& x, index j, double least, double past) noexcept {
  bool reaches = false;
  for (index i = 0; i < x.rows; ++i) {
    const double size = larger_part(x.at<T>(i, j));
    if (!(size < past)) return false;
    reaches |= size >= least;
  }
  return reaches;
}

}  // namespace

void scale_columns(const scaling& work, const scaling_goal& goal) {
  const double least = std::ldexp(1.0, goal.largest.lowest);
  const double past = std::ldexp(2.0, goal.largest.highest);
  for_each_column(work, [&]<class T>(T, index j) {
    work.columns[j] = {};
    if (work.rows == nullptr && peaks_between<T>(work.x, j, least, past)) return;
    exponent_range found;
    const bool is_finite = work.measure<T>(j, 0, 1, found);
    work.columns[j] = {goal.exponent_for(found), is_finite ? 1 : 0};
    work.multiply<T>(j, 0, 1, work.columns[j].exponent);
  });
}

void unscale_columns(const scaling& work) {
  for_each_column(
      work, [&]<class T>(T, index j) { work.multiply<T>(j, 0, 1, -work.columns[j].exponent); });
}

void check_pivots(const lu_view& lu, exponent_range allowed, int* status) {
  with_floating(lu.type, [&]<class T>(T) {
    for (index i = 0; i < lu.factors.rows && *status == 0; ++i) {
      if (!has_exponent_in(allowed, lu.factors.at<T>(i, i))) *status = pivot_out_of_range;
    }
  });
}

}  // namespace twin::detail::linalg::cpu
