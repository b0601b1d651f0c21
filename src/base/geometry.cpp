#include <algorithm>
#include <cstdlib>
#include <twin/detail/geometry.hpp>

#include "base/sizes.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

/// Leaves room to round a size up, and to add two, without overflow.
constexpr index largest_size = index{1} << 61;

/// The number of indices in `part`, once it is checked against a dimension.
index checked_length(const range& part, index extent, int dimension) {
  const bool forward = part.step > 0 && 0 <= part.begin && part.begin <= part.end &&  //
                       part.end <= extent;
  const bool backward = part.step < 0 && -1 <= part.end && part.end <= part.begin &&  //
                        part.begin < extent;
  if (!forward && !backward) {
    fail<shape_error>(
        "twin::slice: range [{}, {}) with step {} does not fit dimension {}, of extent {}",
        part.begin, part.end, part.step, dimension, extent);
  }
  if (part.begin == part.end) return 0;
  return (part.end - part.begin + (forward ? -1 : 1)) / part.step + 1;
}

[[noreturn, gnu::noinline]] void refuse_size(index a, index b, const char* operation) {
  fail<shape_error>("{}: the size overflows: {} times {} is more than memory can address",
                    operation, a, b);
}

}  // namespace

index checked_product(index a, index b, const char* operation) {
  index product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product > largest_size || product < -largest_size) {
    refuse_size(a, b, operation);
  }
  return product;
}

std::optional<index> dense_bytes(std::span<const index> extents, index element_size) noexcept {
  index bytes = element_size;
  for (const index extent : extents) {
    if (__builtin_mul_overflow(bytes, std::max<index>(extent, 1), &bytes)) return std::nullopt;
  }
  return std::ranges::count(extents, 0) > 0 ? 0 : bytes;
}

geometry dense_geometry(std::span<const index> extents, layout order, index unit,
                        index element_size, const char* operation) {
  if (extents.size() > max_rank) {
    fail<shape_error>("{}: rank {} is more than the most, {}", operation, extents.size(), max_rank);
  }
  geometry result;
  result.rank = static_cast<int>(extents.size());
  index count = 1;
  for (int step = 0; step < result.rank; ++step) {
    const int d = order == layout::row_major ? result.rank - 1 - step : step;
    if (extents[d] < 0) {
      fail<shape_error>("{}: extents cannot be negative, but the shape is {}", operation,
                        shape_text(extents));
    }
    result.extents[d] = extents[d];
    result.strides[d] = count * unit;
    // Counting an empty dimension as one keeps strides meaningful, as BLAS wants them.
    count = checked_product(count, std::max<index>(extents[d], 1), operation);
    checked_product(count, element_size, operation);
  }
  return result;
}

index geometry::extent(int d) const {
  if (d < 0 || d >= rank) fail<shape_error>("twin::extent: no dimension {} at rank {}", d, rank);
  return extents[d];
}

geometry sliced(const geometry& whole, std::span<const selector> selectors) {
  geometry result;
  result.offset = whole.offset;
  for (int d = 0; d < whole.rank; ++d) {
    const index extent = whole.extents[d];
    const selector& pick = selectors[d];
    if (pick.what == selector::kind::one) {
      if (pick.part.begin < 0 || pick.part.begin >= extent) {
        fail<shape_error>("twin::slice: index {} is outside dimension {}, of extent {}",
                          pick.part.begin, d, extent);
      }
      result.offset += pick.part.begin * whole.strides[d];
      continue;
    }
    const range part = pick.what == selector::kind::whole ? range(0, extent) : pick.part;
    const index length = checked_length(part, extent, d);
    if (length > 0) result.offset += part.begin * whole.strides[d];
    result.extents[result.rank] = length;
    result.strides[result.rank++] = whole.strides[d] * (length > 1 ? part.step : 1);
  }
  if (result.size() == 0) result.offset = 0;
  return result;
}

geometry transposed(const geometry& whole) {
  geometry result = whole;
  std::reverse(result.extents.begin(), result.extents.begin() + result.rank);
  std::reverse(result.strides.begin(), result.strides.begin() + result.rank);
  return result;
}

std::optional<geometry> try_reshaped(const geometry& whole, std::span<const index> extents) {
  geometry result = dense_geometry(extents, layout::row_major, 1, 1, "twin::reshape");
  if (result.size() != whole.size()) {
    fail<shape_error>("twin::reshape: {} has {} elements, but {} has {}",
                      shape_text(whole.dimensions()), whole.size(), shape_text(extents),
                      result.size());
  }
  result.offset = whole.offset;
  if (whole.size() == 0) return result;

  // From the fastest dimension up, each new one takes its extent from an evenly spaced run of old
  // elements, which grows by whole old dimensions while they continue it.
  index run = 1;
  index stride = 1;
  int next = whole.rank - 1;
  for (int d = result.rank - 1; d >= 0; --d) {
    for (; run % extents[d] != 0; --next) {
      if (whole.extents[next] == 1) continue;
      if (run == 1) {
        stride = whole.strides[next];
      } else if (whole.strides[next] != stride * run) {
        return std::nullopt;
      }
      run *= whole.extents[next];
    }
    result.strides[d] = stride;
    stride *= extents[d];
    run /= extents[d];
  }
  return result;
}

geometry reshaped(const geometry& whole, std::span<const index> extents) {
  if (const auto result = try_reshaped(whole, extents)) return *result;
  fail<shape_error>(
      "twin::reshape: this {} view cannot become {} without a copy, as its elements are not "
      "evenly spaced in row-major order; copy it to a row-major array first",
      shape_text(whole.dimensions()), shape_text(extents));
}

bool is_dense(const geometry& view, layout order, index unit) noexcept {
  index expected = unit;
  for (int step = 0; step < view.rank; ++step) {
    const int d = order == layout::row_major ? view.rank - 1 - step : step;
    if (view.extents[d] != 1 && view.strides[d] != expected) return view.size() == 0;
    expected *= view.extents[d];
  }
  return true;
}

layout natural_order(const geometry& view) noexcept {
  index first = 0;
  index last = 0;
  for (int d = 0; d < view.rank; ++d) {
    if (view.extents[d] <= 1) continue;
    last = std::abs(view.strides[d]);
    if (first == 0) first = last;
  }
  return first < last ? layout::column_major : layout::row_major;
}

}  // namespace twin::detail
