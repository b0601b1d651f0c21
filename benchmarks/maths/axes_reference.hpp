#pragma once

// Checks a reduction along axes with plain kernels.

#include <cstdint>

namespace bench {

enum class statistic : std::uint8_t { sum, max, argmax, mean, norm, variance };

/// An array of up to three dimensions in the memory of the GPU.
struct strided {
  const void* data = nullptr;
  std::int64_t extents[3] = {1, 1, 1};
  std::int64_t strides[3] = {};

  /// Valid while the array stays on the GPU.
  template <class Array>
  static strided of(const Array& a) {
    const auto scope = a.read();
    const auto view = scope.view();
    strided result{.data = view.data()};
    for (int d = 0; d < Array::rank; ++d) {
      result.extents[d] = view.extent(d);
      result.strides[d] = view.stride(d);
    }
    return result;
  }
};

/// Whether `found` is that statistic of the floats `input`, along the axes where it has extent 1.
/// It holds floats, or for `argmax` 64-bit positions.
bool reduces_to(const strided& input, statistic what, const strided& found);

}  // namespace bench
