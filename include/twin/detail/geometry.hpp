#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <twin/attributes.hpp>
#include <twin/shape.hpp>

namespace twin::detail {

using indices = std::array<index, max_rank>;

/// Where the elements of a view lie: element (i, j, ...) is at `offset + i * strides[0] + ...`.
/// Arrays count offsets and strides in elements, untracked memory in bytes.
struct geometry {
  int rank = 0;
  index offset = 0;
  indices extents{};
  indices strides{};

  [[nodiscard]] std::span<const index> dimensions() const noexcept {
    return {extents.data(), static_cast<std::size_t>(rank)};
  }

  [[nodiscard]] index size() const noexcept {
    index product = 1;
    for (const index extent : dimensions()) product *= extent;
    return product;
  }

  template <int Rank>
  [[nodiscard]] twin::shape<Rank> shape() const noexcept {
    twin::shape<Rank> result;
    for (int d = 0; d < Rank; ++d) result[d] = extents[static_cast<std::size_t>(d)];
    return result;
  }

  /// The extent of dimension `d`. Throws shape_error if there is none.
  [[nodiscard]] TWIN_API index extent(int d) const;
};

/// One argument of `slice`.
struct selector {
  enum class kind : std::uint8_t { whole = 0, some = 1, one = 2 };

  kind what;
  range part;

  constexpr selector(all_t /*all*/) noexcept : what(kind::whole), part(0, 0) {}
  constexpr selector(range some) noexcept : what(kind::some), part(some) {}
  template <std::integral I>
  constexpr selector(I i) noexcept : what(kind::one), part(i, i) {}
};

template <class S>
concept slice_argument = std::convertible_to<S, selector>;

template <class... Selectors>
inline constexpr int sliced_rank = (0 + ... + (std::integral<Selectors> ? 0 : 1));

/// The part of `whole` that `selectors` pick, one for each dimension. Throws shape_error.
TWIN_API geometry sliced(const geometry& whole, std::span<const selector> selectors);

/// `whole` with its dimensions in reverse order.
TWIN_API geometry transposed(const geometry& whole);

/// The same elements in row-major order under new extents. Throws shape_error if the count differs
/// or strides cannot express it.
TWIN_API geometry reshaped(const geometry& whole, std::span<const index> extents);

/// The bytes that elements take without gaps, or nothing if that or a stride overflows.
TWIN_API std::optional<index> dense_bytes(std::span<const index> extents,
                                          index element_size) noexcept;

/// Whether the elements lie without gaps in `order`, neighbours being `unit` apart.
TWIN_API bool is_dense(const geometry& view, layout order, index unit = 1) noexcept;

/// The logical order that follows the view through its memory more closely.
TWIN_API layout natural_order(const geometry& view) noexcept;

}  // namespace twin::detail
