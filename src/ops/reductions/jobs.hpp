#pragma once

#include <cstddef>
#include <twin/detail/reduction_core.hpp>

#include "base/strided_copy.hpp"
#include "ops/common/kernel_table.hpp"
#include "ops/common/walk.hpp"

namespace twin::detail {

TWIN_KERNEL constexpr bool gives_position(reduction which) noexcept {
  return which == reduction::argmin || which == reduction::argmax || which == reduction::abs_argmax;
}

/// A reduction of one view to one element of the same memory, which may be in the view.
struct reduce_job {
  reduction which;
  element_type type;
  walk loops;
  const std::byte* input;
  std::byte* output;

  [[nodiscard]] TWIN_KERNEL bool wants_position() const noexcept { return gives_position(which); }
};

/// Evenly spaced elements.
struct strided_vector {
  std::byte* data;
  index step = 1;

  [[nodiscard]] bool is_dense() const noexcept { return step == 1; }
};

/// A running sum or a sort of at least two elements. The input is either the output itself or has
/// no element in common with it.
struct sweep_job {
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

// Each enqueues its job at the place of the call, and takes what scratch memory it needs first.

void reduce_on_cpu(const op_call& call, const reduce_job& job);
void cumsum_on_cpu(const op_call& call, const sweep_job& job);
void sort_on_cpu(const op_call& call, const sweep_job& job);

struct reduction_kernel_set {
  decltype(&reduce_on_cpu) reduce;
  decltype(&cumsum_on_cpu) cumsum;
  decltype(&sort_on_cpu) sort;
};

using reduction_kernels = kernel_table<const reduction_kernel_set>;

}  // namespace twin::detail
