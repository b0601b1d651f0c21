#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <twin/detail/geometry.hpp>

namespace twin::detail {

inline constexpr index KiB = 1024;
inline constexpr index MiB = 1024 * KiB;

constexpr index divide_up(index n, index by) noexcept { return (n + by - 1) / by; }
constexpr index round_up(index n, index to) noexcept { return divide_up(n, to) * to; }

/// A size that is known not to be negative, as the C library wants it.
constexpr std::size_t unsigned_size(index n) noexcept { return static_cast<std::size_t>(n); }

/// The common sizes become one load and store, not a call.
inline void copy_element(void* to, const void* from, index size) noexcept {
  if (size == 4) {
    std::memcpy(to, from, 4);
  } else if (size == 8) {
    std::memcpy(to, from, 8);
  } else {
    std::memcpy(to, from, unsigned_size(size));
  }
}

/// `a * b`. Throws shape_error, naming `operation`, if it would not fit in an address space.
index checked_product(index a, index b, const char* operation);

/// The geometry of unpadded elements, `unit` apart. Throws shape_error, naming `operation`, for a
/// negative extent or if `element_size` times their number overflows.
geometry dense_geometry(std::span<const index> extents, layout order, index unit,
                        index element_size, const char* operation);

/// `reshaped`, or nothing if strides cannot express it.
std::optional<geometry> try_reshaped(const geometry& whole, std::span<const index> extents);

/// The view with extent 1 in each dimension that it is broadcast along.
inline geometry without_repeats(geometry view) noexcept {
  for (int d = 0; d < view.rank; ++d) {
    if (view.strides[d] == 0 && view.extents[d] > 1) view.extents[d] = 1;
  }
  return view;
}

}  // namespace twin::detail
