#include "ops/engine/expression_jobs.hpp"

#include <algorithm>
#include <bit>

#include "base/sizes.hpp"

namespace twin::detail {

namespace {

index accumulated_size(const expression& work, std::span<const access> scopes) {
  if (std::ranges::count_if(work.program, &instruction::accumulates) != 1) return 0;
  const int slot = std::ranges::find_if(work.program, &instruction::accumulates)->slot;
  const auto* address =
      std::ranges::find(work.late_constants, slot, &expression::late_constant::slot);
  const geometry& view = scopes[address->use].elements();
  return is_dense(view, natural_order(view)) ? view.size() : 0;
}

indices strides_in_memory(const expression& work, const expression::operand_source& source,
                          std::span<const access> scopes) noexcept {
  if (source.use < 0) return source.strides;
  const bool is_open = source.use < std::ssize(scopes);
  return source.map.strides_of(is_open ? scopes[source.use].elements()
                                       : work.uses[source.use].array->elements);
}

/// Adds to each position the origin of its operand. It is a constant, so every tile has the same
/// program.
void shift_positions(map_job& job, std::span<const index> origins) {
  program shifted;
  std::array<std::uint8_t, most_instructions> ids{};
  const auto append = [&](const instruction& step) {
    return static_cast<std::uint8_t>(shifted.push_back(step));
  };
  constexpr std::uint8_t none = instruction::none;
  for (int i = 0; i < job.program.size(); ++i) {
    instruction step = job.program[i];
    for (std::uint8_t& each : step.arguments) {
      if (each != none) each = ids[each];
    }
    ids[i] = append(step);
    if (step.op != opcode::position) continue;
    const auto slot = static_cast<std::uint8_t>(job.constants.push_back(
        std::bit_cast<constant_bytes>(std::array<index, 2>{origins[step.slot]})));
    const std::uint8_t origin = append({opcode::constant, step.type, {}, slot, {none, none, none}});
    ids[i] = append({opcode::apply, step.type, map_function::add, 0, {ids[i], origin, none}});
  }
  job.program = shifted;
}

}  // namespace

operand_list operands_of(const expression& work) {
  operand_list operands;
  for (const expression::array_use& use : work.uses) {
    operands.emplace_back(uncounted(use.array), use.mode, use.named_at);
  }
  return operands;
}

map_job job_of(const expression& work, std::span<const index> extents,
               std::span<const access> scopes, const axis_order& order, const axis_set* reduced) {
  fixed_list<indices, most_operands> strides;
  for (const expression::operand_source& each : work.operands) {
    strides.push_back(strides_in_memory(work, each, scopes));
  }
  map_job job{.constants = work.constants,
              .program = work.program,
              .loops = {extents, order, reduced, strides},
              .accumulated_size = accumulated_size(work, scopes)};
  for (const expression::operand_source& each : work.operands) {
    const bool has_memory =
        each.use >= 0 && each.use < std::ssize(scopes) && !work.uses[each.use].is_table;
    job.data.push_back(has_memory ? scopes[each.use].data() : nullptr);
  }
  for (const auto& [slot, use, dimension] : work.late_constants) {
    const access& scope = scopes[use];
    const index word = dimension == expression::late_constant::address
                           ? reinterpret_cast<index>(scope.data())
                           : scope.elements().strides[dimension];
    std::memcpy(job.constants[slot].bytes, &word, sizeof word);
  }
  return job;
}

map_job job_of_part(const expression& work, const box& part, std::span<const access> scopes,
                    const axis_order& order, const axis_set* reduced, const axis_set& uncut) {
  indices extents{};
  for (int d = 0; d < work.rank(); ++d) extents[d] = uncut[d] ? work.shape()[d] : part.extent(d);
  map_job job = job_of(work, {extents.data(), unsigned_size(work.rank())}, scopes, order, reduced);

  std::array<index, most_operands> origins{};
  for (int i = 0; i < work.operands.size(); ++i) {
    const expression::operand_source& source = work.operands[i];
    const indices strides = strides_in_memory(work, source, scopes);
    for (int d = 0; d < work.rank(); ++d) {
      // A slice starts at the box, and a position at the whole shape.
      if (source.use >= 0 && uncut[d]) origins[i] -= part.lo[d] * strides[d];
      if (source.use < 0 && !uncut[d]) origins[i] += part.lo[d] * strides[d];
    }
    if (job.data[i] != nullptr) job.data[i] += origins[i] * work.uses[source.use].array->type.size;
  }
  shift_positions(job, origins);
  return job;
}

bool has_room_for_parts(const expression& work) noexcept {
  const auto positions = std::ranges::count(work.program, opcode::position, &instruction::op);
  return work.program.size() + 2 * positions <= most_instructions &&
         work.constants.size() + positions + reduction_part::constants <= most_constants;
}

}  // namespace twin::detail
