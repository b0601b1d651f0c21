#pragma once

// The CPU's loops for the instructions that use a table.

#include "ops/engine/program.hpp"
#include "ops/maths/conversions.hpp"

namespace twin::detail {

/// What a `combine` makes of an element and a value.
template <class T>
T combined_by(map_function function, T element, T value) noexcept {
  if constexpr (!maths::complex_number<T>) {
    if (function != map_function::add) {
      return maths::stored_extreme(element, value, function == map_function::maximum);
    }
  }
  return maths::stored_sum(element, value);
}

/// Runs a `gather`, `search`, `scatter`, `combine` or `tally` on `count` values of each of its
/// arguments, of which an absent one is null. `element` is the table's type, and `out` is for an
/// instruction that makes a value.
void run_on_table(const instruction& step, number_type element, std::byte* table,
                  const std::array<const std::byte*, 3>& arguments, index count, std::byte* out);

}  // namespace twin::detail
