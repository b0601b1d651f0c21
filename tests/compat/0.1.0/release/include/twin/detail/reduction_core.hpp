#pragma once
#include <cstdint>
#include <twin/detail/array_core.hpp>
namespace twin::detail {
enum class reduction : std::uint8_t { sum, abs_sum, norm, min, max, argmin, argmax, abs_argmax };
TWIN_API array_ref reduce(reduction which, const array_ref& a, const place& at, source_line where);
TWIN_API void reduce_into(reduction which, const array_ref& out, const array_ref& a,
                          const place& at, source_line where);
enum class vector_sweep : std::uint8_t { cumsum, sort };
TWIN_API array_ref sweep(vector_sweep which, const array_ref& a, const place& at,
                         source_line where);
TWIN_API void sweep_into(vector_sweep which, const array_ref& out, const array_ref& a,
                         const place& at, source_line where);
}  // namespace twin::detail
