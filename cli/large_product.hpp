#pragma once

// Products of files that need not fit in memory, computed in bands so that progress can be shown.

#include <algorithm>
#include <twin/linalg.hpp>
#include <twin/settings.hpp>

#include "operands.hpp"

namespace twin::cli {

/// Writes `a` times `b` to `product`, whose values are then current on the host. It cuts the rows
/// of `a`, or the inner extent if that is longer and the product is small.
template <class T>
void multiply_in_bands(const matrix<T>& product, const matrix<const T>& a, const matrix<const T>& b,
                       const request& asked, const progress_callback& tell) {
  constexpr index size = sizeof(T);
  constexpr index most_bands = 100;
  // With fewer rows, sending a `b` that cannot stay on the device takes longer than using it.
  constexpr index least_rows_to_resend = 8192;

  const device where = asked.device();
  const auto [rows, inner, columns] = std::tuple(a.extent(0), a.extent(1), b.extent(1));
  const bool by_rows = rows >= inner || is_large(product.size() * size, asked);
  const index length = by_rows ? rows : inner;
  const index step_bytes = (columns + (by_rows ? inner : rows)) * size;
  const index room = where.kind() == device_kind::cpu ? INT64_MAX : memory_budget(where);
  const index band_bytes = std::min(large_bytes(asked), room) / 4;
  index band = std::max(band_bytes / std::max(step_bytes, size), length / most_bands + 1);
  if (by_rows && b.size() * size > room / 2) band = std::max(band, least_rows_to_resend);

  tell(0);
  for (index first = 0; first < length; first += band) {
    const index last = std::min(first + band, length);
    const range part{first, last};
    if (by_rows) {
      dot_into(product.slice(part, all), a.slice(part, all), b, where);
      // The band before comes down while this one is computed.
      if (first > 0) product.slice(range{first - band, first}, all).read(host).close();
    } else {
      place(where).stream().synchronize();
      gemm(T(1), a.slice(all, part), b.slice(part, all), T(first > 0 ? 1 : 0), product, where);
    }
    tell(static_cast<double>(last) / static_cast<double>(length));
  }
  product.read(host).close();
}

}  // namespace twin::cli
