#pragma once

#include <cstddef>
#include <twin/detail/element_type.hpp>

#include "base/strided_copy.hpp"

namespace twin::detail {

/// Evenly spaced elements.
struct strided_vector {
  std::byte* data;
  index step = 1;

  [[nodiscard]] bool is_dense() const noexcept { return step == 1; }
};

/// Work that turns a vector into another of its type and length. The input is either the output
/// itself or has no element in common with it.
struct vector_job {
  element_type type;
  index count;
  strided_vector input;
  strided_vector output;

  [[nodiscard]] index bytes() const noexcept { return count * type.size; }

  /// The copy of as many elements as the job has.
  [[nodiscard]] strided_copy copy(strided_vector from, strided_vector to) const noexcept {
    strided_copy result{.from = from.data, .to = to.data, .run = type.size};
    result.add_loop(count, from.step * type.size, to.step * type.size);
    return collapsed(result);
  }
};

}  // namespace twin::detail
