#pragma once

#include <twin/place.hpp>
#include <twin/source_line.hpp>

namespace twin::detail {

namespace linalg {

/// One call of an operation: its public name for errors and the report, where it runs, and who made
/// it. Released symbols spell out this namespace, so it stays here; all maths calls it `op_call`.
struct call {
  const char* operation;
  const place& at;
  source_line where;
};

}  // namespace linalg

using op_call = linalg::call;

}  // namespace twin::detail
