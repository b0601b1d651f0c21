#pragma once

// Operands for a device that cannot hold them: any kind of view, with parts on either side.

#include <cmath>

#include "support/checks.hpp"
#include "support/dice.hpp"
#include "support/paging.hpp"

namespace twin_test {

using twin::host;

/// The order of a square matrix of `T` that is as large as the budget.
template <class T>
index order_of_budget(const small_device& small) {
  return static_cast<index>(std::sqrt(static_cast<double>(small.budget()) / sizeof(T)));
}

/// Whole numbers, so small that sums of their products are exact.
template <class T>
std::vector<T> small_numbers(dice& random, index count) {
  std::vector<T> values(static_cast<std::size_t>(count));
  std::uint64_t state = random.bits();
  for (T& each : values) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    each = static_cast<T>(static_cast<int>(state >> 61) - 3);
  }
  return values;
}

template <class T>
twin::matrix<T> any_view(dice& random, index rows, index columns) {
  using twin::range;
  const auto order = random.one_in(2) ? twin::layout::row_major : twin::layout::column_major;
  switch (random.between(0, 7)) {
    case 0:
      return twin::matrix<T>({rows + 3, columns + 5}, order)
          .slice(range{2, rows + 2}, range{1, columns + 1});
    case 1:
      return twin::matrix<T>({rows, 2 * columns}, order).slice(twin::all, range{0, 2 * columns, 2});
    case 2:
      return twin::flip(twin::matrix<T>({rows, columns}, order));
    case 3:
      return twin::vector<T>(rows * columns).reshape(twin::shape{rows, columns});
    case 4:
      return twin::array<T, 3>({3, (rows + 2) / 3, columns})
          .reshape(twin::shape{(rows + 2) / 3 * 3, columns})
          .slice(range{0, rows}, twin::all);
    default:
      return twin::matrix<T>({rows, columns}, order);
  }
}

/// Any view with these row-major values, of which the device alone may have a few.
template <class T>
twin::matrix<T> any_view(dice& random, index rows, index columns, const std::vector<T>& values) {
  const twin::matrix<T> made = any_view<T>(random, rows, columns);
  twin::copy(values, made, twin::host);
  if (random.one_in(2)) {
    const index i = random.between(0, rows - 1);
    const index j = random.between(0, columns - 1);
    made.slice(twin::range{i, i + 1}, twin::range{j, std::min(j + 3, columns)})
        .read_write(twin::current_place())
        .close();
  }
  return made;
}

}  // namespace twin_test
