#pragma once

// The CPU's loops for the instructions that use a table.

#include "ops/engine/program.hpp"

namespace twin::detail {

/// Runs a `gather`, `search`, `scatter`, `scatter_add` or `tally` on `count` values of each of its
/// arguments, of which an absent one is null. `element` is the table's type, and `out` is for an
/// instruction that makes a value.
void run_on_table(const instruction& step, number_type element, std::byte* table,
                  const std::array<const std::byte*, 3>& arguments, index count, std::byte* out);

}  // namespace twin::detail
