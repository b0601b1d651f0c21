#pragma once

// The untyped core behind reductions.hpp, whose comments say what it does. It checks types and
// shapes itself, and throws error for a type that an operation does not take.

#include <cstdint>
#include <twin/detail/array_core.hpp>

namespace twin::detail {

enum class reduction : std::uint8_t {
  sum = 0,
  abs_sum = 1,
  norm = 2,
  min = 3,
  max = 4,
  argmin = 5,
  argmax = 6,
  abs_argmax = 7,
};

TWIN_API array_ref reduce(reduction which, const array_ref& a, const place& at, source_line where);
TWIN_API void reduce_into(reduction which, const array_ref& out, const array_ref& a,
                          const place& at, source_line where);

/// The operations that turn a vector into another of its type and length.
enum class vector_sweep : std::uint8_t { cumsum = 0, sort = 1 };

TWIN_API array_ref sweep(vector_sweep which, const array_ref& a, const place& at,
                         source_line where);
TWIN_API void sweep_into(vector_sweep which, const array_ref& out, const array_ref& a,
                         const place& at, source_line where);

}  // namespace twin::detail
