#include "ops/engine/tiled_evaluation.hpp"

#include <algorithm>

#include "array/view_lifetime.hpp"
#include "base/sizes.hpp"
#include "coherence/storage.hpp"
#include "memory/budget.hpp"
#include "memory/work_memory.hpp"
#include "ops/engine/cpu/loops.hpp"
#include "ops/engine/expression_jobs.hpp"
#include "ops/engine/expression_tiles.hpp"
#include "ops/engine/terms.hpp"

namespace twin::detail {

namespace {

using slice_list = std::span<const operand>;
using scope_list = std::span<const access>;

index budget_at(const place& at) { return capacity_of(*memory_owner(at)); }

/// Calls `run` with the tiles, unless they would not fit. An array whose slices are not compact
/// boxes of its storage is replaced by a copy on the host.
template <class Run>
bool with_tiles(const op_call& call, expression& work, const tile_terms& terms,
                const tile_request& request, const Run& run) {
  if (work.size() == 0 || !has_room_for_parts(work)) return false;
  std::optional<expression_tiles> tiles(std::in_place, work, request);
  if (!tiles->fit()) return false;

  std::vector<std::pair<array_ref, array_ref>> staged_outputs;
  const bool is_column_major = request.order.size() > 1 && request.order[0] > request.order.back();
  const layout order = is_column_major ? layout::column_major : layout::row_major;
  while (const std::optional<int> scattered = tiles->first_scattered()) {
    if (terms.kind == tiling::overlapped) return false;
    expression::array_use& use = work.uses[*scattered];
    if (use.mode == access_mode::read) {
      use.array = packed_on_host(call, use.array, order);
    } else {
      const array_ref out = use.array;
      use.array = new_array(call, out->type, out->elements.dimensions(), order);
      staged_outputs.emplace_back(use.array, out);
    }
    tiles.emplace(work, request);
  }
  run(*tiles);
  const place here = host;
  for (const auto& [from, to] : staged_outputs) copy({call.operation, here, call.where}, from, to);
  return true;
}

void run_each(const op_call& call, const expression& work, const tile_terms& terms, index count,
              std::function<tile_slices(index)> tile_at,
              std::function<void(index, slice_list)> run) {
  run_tiles(terms, {call.operation, operands_of(work), count, std::move(tile_at), std::move(run)},
            call.at, call.where);
}

/// The number of a point among the elements of its result.
index position_of(const expression& work, const reduction_plan& plan, const indices& point) {
  index position = 0;
  for (const int d : plan.order) {
    if (plan.axes[d]) position = position * work.shape()[d] + point[d];
  }
  return position;
}

indices extents_of(const box& part) noexcept {
  indices extents{};
  for (int d = 0; d < part.rank; ++d) extents[d] = part.extent(d);
  return extents;
}

/// The job that gives a tile's own results. Its plan has the tile's extents along the kept axes,
/// and along the others unless they are `uncut`.
reduce_job job_of_tile(const expression& work, const reduction_step& step, const box& part,
                       scope_list scopes, const axis_set& uncut = {}) {
  indices extents = extents_of(part);
  for (int d = 0; d < work.rank(); ++d) {
    if (uncut[d]) extents[d] = work.shape()[d];
  }
  return {job_of_part(work, part, scopes, step.plan.order, &step.plan.axes, uncut),
          step.reducer,
          step.plan.for_extents(extents),
          step.correction,
          {}};
}

const reducer_loops& reducer_of_step(const expression& work, const reduction_step& step) {
  return loops_of(step.reducer, work.program[work.program.back().arguments[0]].type);
}

/// Runs tiles that each have all the elements of their results.
void run_whole_results(const op_call& call, const expression& work, const reduction_step& step,
                       const tile_terms& terms, const expression_tiles& tiles,
                       decltype(&reduce_on_cpu) kernel) {
  run_each(
      call, work, terms, tiles.size(),
      [&](index number) { return tile_slices{tiles.slices(number)}; },
      [&](index number, slice_list slices) {
        run_operation(call.operation, slices, call.at, call.where, [&](scope_list scopes) {
          kernel(call, job_of_tile(work, step, tiles[number], scopes));
        });
      });
}

/// The states of a group's lanes and chunks stay on the device from one part to the next. Only its
/// last part opens the output.
void reduce_in_parts(const op_call& call, const expression& work, const reduction_step& step,
                     const tile_terms& terms, const expression_tiles& tiles) {
  const reduction_plan& plan = step.plan;
  const index results = plan.for_extents(extents_of(tiles[0])).results;
  const index state_size = reducer_of_step(work, step).state_size;
  const index lane_bytes = round_up(results * plan.lanes * state_size, 256);
  const work_memory states(call.at, 2 * lane_bytes + results * plan.chunks * state_size);
  const auto tile_at = [&](index number) {
    std::vector<operand> slices = tiles.slices(number);
    if (!tiles.ends_group(number)) slices.pop_back();
    return tile_slices{std::move(slices)};
  };
  run_each(call, work, terms, tiles.size(), tile_at, [&](index number, slice_list slices) {
    const box part = tiles[number];
    const reduction_part range{.first = position_of(work, plan, part.lo),
                               .end = position_of(work, plan, part.last()) + 1,
                               .lanes_before = states.data() + number % 2 * lane_bytes,
                               .lanes_after = states.data() + (1 - number % 2) * lane_bytes,
                               .chunk_states = states.data() + 2 * lane_bytes};
    run_operation(call.operation, slices, call.at, call.where, [&](scope_list scopes) {
      engine_for(call).reduce_part(call, job_of_tile(work, step, part, scopes, plan.axes), range);
    });
  });
}

map_function function_of(reducer_kind running) noexcept {
  if (running == reducer_kind::summing) return map_function::add;
  if (running == reducer_kind::multiplying) return map_function::multiply;
  return running == reducer_kind::least ? map_function::minimum : map_function::maximum;
}

/// Each part is scanned alone, in the reducer's own precision, and then combined with the result
/// of the parts before it.
void scan_in_parts(const op_call& call, const expression& work, const reduction_step& step,
                   const tile_terms& terms, const expression_tiles& tiles, element_type wide) {
  const int axis = *std::ranges::find_if(step.plan.order, [&](int d) { return step.plan.axes[d]; });
  const layout order = natural_order(work.uses.back().array->elements);
  const auto rank = unsigned_size(work.rank());
  const array_ref scratch = new_vector(call, wide, tiles[0].volume());
  const array_ref totals = new_vector(call, wide, tiles[0].volume() / tiles[0].extent(axis));
  const auto shaped = [&](const array_ref& memory, const indices& extents) {
    return make_view(memory, [&](const geometry& /*all*/) {
      return dense_geometry({extents.data(), rank}, order, 1, 1, call.operation);
    });
  };
  const auto combine = [&](const array_ref& out, const array_ref& before, const array_ref& own) {
    expression sum(out->elements.dimensions());
    sum.store(out, before ? term_of(function_of(step.reducer), sum.load(before), sum.load(own))
                          : sum.load(own));
    evaluate(call, sum);
  };
  const auto run = [&](index number, slice_list slices) {
    const box part = tiles[number];
    indices extents = extents_of(part);
    const array_ref own = shaped(scratch, extents);
    std::vector<operand> operands(slices.begin(), slices.end());
    operands.back().array = own;
    run_operation(call.operation, operands, call.at, call.where, [&](scope_list scopes) {
      reduce_job job = job_of_tile(work, step, part, scopes);
      job.values.program[job.values.program.size() - 1].type = number_of(wide);
      engine_for(call).scan(call, job);
    });

    const index length = std::exchange(extents[axis], 1);
    const array_ref total = shaped(totals, extents);
    const array_ref before = tiles.starts_group(number) ? nullptr : total;
    combine(slices.back().array, before, own);
    if (tiles.ends_group(number)) return;
    combine(total, before, slice_along(own, axis, range(length - 1, length)));
  };
  run_each(
      call, work, terms, tiles.size(),
      [&](index number) { return tile_slices{tiles.slices(number)}; }, run);
}

}  // namespace

array_ref packed_on_host(const op_call& call, const array_ref& input, layout order) {
  const place here = host;
  return packed({call.operation, here, call.where}, input, order);
}

bool map_in_tiles(const op_call& call, expression& work, const axis_order& order,
                  const tile_terms& terms) {
  const tile_request request{.order = order, .bytes = terms.bytes, .budget = budget_at(call.at)};
  return with_tiles(call, work, terms, request, [&](const expression_tiles& tiles) {
    const auto tile_at = [&](index number) {
      return tile_slices{tiles.slices(number), !tiles.is_written_again(number)};
    };
    run_each(call, work, terms, tiles.size(), tile_at, [&](index number, slice_list slices) {
      run_operation(call.operation, slices, call.at, call.where, [&](scope_list scopes) {
        engine_for(call).map(call, job_of_part(work, tiles[number], scopes, order, nullptr));
      });
    });
  });
}

bool reduce_in_tiles(const op_call& call, expression& work, const reduction_step& step,
                     const tile_terms& terms) {
  const reduction_plan& plan = step.plan;
  const tile_request request{
      .order = plan.order,
      .reduced = plan.axes,
      .bytes = terms.bytes,
      .budget = budget_at(call.at),
      .state_bytes = (2 * plan.lanes + plan.chunks) * reducer_of_step(work, step).state_size};
  return with_tiles(call, work, terms, request, [&](const expression_tiles& tiles) {
    if (tiles.parts() > 1) {
      reduce_in_parts(call, work, step, terms, tiles);
    } else {
      run_whole_results(call, work, step, terms, tiles, engine_for(call).reduce);
    }
  });
}

bool scan_in_tiles(const op_call& call, expression& work, const reduction_step& step,
                   tile_terms terms) {
  // The cuts decide how it rounds, so they go by sizes alone, and not by what the device holds now.
  operand_list storages = operands_of(work);
  for (operand& each : storages) each.array = {array_ref(), &view_of(*each.array).owner->whole()};
  const tile_terms at_worst = tiling_for(storages, call.at, overlap::pointless);
  if (!terms && !at_worst) return false;
  const bool is_small = footprint(operands_of(work)) <= budget_at(call.at) / 4;
  if (!terms && is_small) return false;
  if (!terms) terms = at_worst;

  const element_type wide = element_for(reducer_of_step(work, step).result_type);
  const tile_request request{.order = step.plan.order,
                             .reduced = step.plan.axes,
                             .bytes = is_small ? tile_request::any_size : terms.bytes,
                             .budget = budget_at(call.at),
                             .state_bytes = 4 * wide.size,
                             .scratch_bytes = wide.size};
  return with_tiles(call, work, terms, request, [&](const expression_tiles& tiles) {
    if (tiles.parts() > 1) {
      scan_in_parts(call, work, step, terms, tiles, wide);
    } else {
      run_whole_results(call, work, step, terms, tiles, engine_for(call).scan);
    }
  });
}

}  // namespace twin::detail
