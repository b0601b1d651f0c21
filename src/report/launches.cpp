// The maths' launches by source line, and why results were not fused.

#include <algorithm>
#include <array>
#include <map>

#include "report/report.hpp"

namespace twin::detail::report {

namespace {

/// In the order of `unfused`.
constexpr auto reasons = std::to_array<reason_text>({
    {"open_scope", "an operand had an open scope or an export"},
    {"kept_address", "an operand's address was kept, as by a NumPy view or a tensor"},
    {"wrapped_memory", "an operand was in the caller's memory"},
    {"borrowed_stream", "the stream was borrowed"},
    {"no_room", "the device was short of memory"},
    {"no_compiler", "the device's compiler is not installed"},
    {"other_place", "it was used at another place"},
    {"reshaped", "it was used through a view that its operands have no strides for"},
    {"reused", "it was used too often to compute it each time"},
    {"broadcast", "it was broadcast to many more elements"},
    {"too_long", "the expression had reached its limit"},
    {"too_many", "too many results, or too much memory, were waiting"},
    {"input_written", "an operand was about to be written"},
    {"needed_whole", "an operation needed it in memory"},
});
static_assert(reasons.size() == unfused_reasons);

}  // namespace

const reason_text& text_of_reason(std::size_t reason) { return reasons.at(reason); }

std::vector<launch_row> summed_by_line(std::span<const launch_row> rows) {
  std::map<kept_line, launch_tally> sums;
  for (const launch_row& each : rows) {
    if (each.tally.count > 0) sums[each.where] += each.tally;
  }
  std::vector<launch_row> result;
  result.reserve(sums.size());
  for (const auto& [where, tally] : sums) result.push_back({where, tally});
  std::ranges::stable_sort(result, std::greater(),
                           [](const launch_row& each) { return each.tally.count; });
  return result;
}

}  // namespace twin::detail::report
