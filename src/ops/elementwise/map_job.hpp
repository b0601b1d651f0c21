#pragma once

#include <cstddef>
#include <twin/detail/elementwise_core.hpp>

#include "ops/common/kernel_table.hpp"
#include "ops/common/walk.hpp"
#include "ops/elementwise/function_table.hpp"

namespace twin::detail {

/// Whether `function` leaves numbers of this kind as they are, and so needs no kernel.
constexpr bool is_identity(map_function function, element_kind kind) noexcept {
  return (function == map_function::conj || function == map_function::real) &&
         kind != element_kind::complex;
}

/// A function of each element of views in one memory. An input is either the output itself or has
/// no element in common with it.
struct map_job {
  struct input {
    const std::byte* data = nullptr;  ///< If null, `value` stands for every element.
    alignas(16) std::byte value[16] = {};
  };

  map_function function;
  element_type input_type;
  element_type output_type;
  walk loops;  ///< Over the output, then the inputs. It is not empty.
  std::byte* output;
  input inputs[2];
};

/// Enqueues the job at the place of the call.
void map_on_cpu(const op_call& call, const map_job& job);

using map_kernels = kernel_table<decltype(map_on_cpu)>;

}  // namespace twin::detail
