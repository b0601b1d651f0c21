#pragma once

#include <twin/detail/elementwise_core.hpp>

namespace twin::detail {

/// The shape that some arrays broadcast to, by NumPy's rule. They must outlive it.
class common_shape {
 public:
  explicit common_shape(const op_call& call) noexcept : operation_(call.operation) {}

  /// Takes in an array, but for its last `ignored` dimensions. Throws shape_error, naming it and
  /// the array that it does not fit.
  void include(const array_ref& array, int ignored = 0);

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] std::span<const index> extents() const noexcept {
    return std::span(extents_).last(static_cast<std::size_t>(rank_));
  }

  /// The layout of the first array of the highest rank.
  [[nodiscard]] layout order() const noexcept { return order_; }

 private:
  const char* operation_;
  int rank_ = 0;
  layout order_ = layout::row_major;

  // Aligned at their ends: the extents, and the array that each is from.
  indices extents_{1, 1, 1, 1, 1, 1, 1, 1};
  std::array<const array_ref*, max_rank> sources_{};
};

/// Whether `given` can be repeated to the shape `wanted`.
bool broadcasts_to(std::span<const index> given, std::span<const index> wanted) noexcept;

/// Throws shape_error unless `values` can be stored in elements of `target` that have this shape,
/// as `assign` stores them.
void require_assignable(const op_call& call, const argument& values, const array_ref& target,
                        std::span<const index> extents);

}  // namespace twin::detail
