#include "ops/engine/reduction_plan.hpp"

#include <algorithm>
#include <bit>

#include "base/sizes.hpp"

namespace twin::detail {

namespace {

constexpr index warp = 32;

/// Neighbouring threads that fill the unit in which a GPU reads memory.
constexpr index sector = 8;

/// Several times what a large GPU holds at once.
constexpr index threads_wanted = index{1} << 20;

/// What a thread should load together, and what it should add before a merge is worth its cost.
constexpr index batch = 8;
constexpr index least_share = 32;

index power_of_two_above(index n) { return static_cast<index>(std::bit_ceil(unsigned_size(n))); }
index power_of_two_below(index n) { return static_cast<index>(std::bit_floor(unsigned_size(n))); }

/// The length of the innermost evenly spaced run of the `axes` of a view.
index innermost_run(const geometry& view, const axis_order& axes) {
  index run = 1;
  for (int i = axes.size() - 1; i >= 0; --i) {
    if (view.strides[axes[i]] != view.strides[axes.back()] * run) break;
    run *= view.extents[axes[i]];
  }
  return run;
}

}  // namespace

reduction_plan::reduction_plan(const geometry& input, const axis_set& reduced,
                               bool in_logical_order)
    : axes(reduced) {
  const axis_order in_memory = memory_order(input);
  int first_inner = in_memory.size();
  axis_order along;
  for (int i = 0; i < in_memory.size(); ++i) {
    const int d = in_memory[i];
    (reduced[d] ? count : results) *= input.extents[d];
    if (!reduced[d]) continue;
    along.push_back(d);
    first_inner = i + 1;
  }
  if (in_logical_order || results == 1) {
    std::ranges::make_heap(along);
    std::ranges::sort_heap(along);
    if (!in_logical_order && natural_order(input) == layout::column_major) {
      std::ranges::reverse(along);
    }
  }

  for (int i = 0; i < first_inner; ++i) {
    if (!reduced[in_memory[i]]) order.push_back(in_memory[i]);
  }
  for (const int d : along) order.push_back(d);
  for (int i = first_inner; i < in_memory.size(); ++i) {
    order.push_back(in_memory[i]);
    inner *= input.extents[in_memory[i]];
  }

  if (results == 1) {
    plan_one_result();
  } else if (results > 0 && count > 0) {
    plan_many_results(innermost_run(input, along));
  }
  chunks = std::max<index>(divide_up(count, chunk_length), 1);
}

reduction_plan reduction_plan::for_extents(const indices& extents) const noexcept {
  reduction_plan part = *this;
  part.results = part.count = part.inner = 1;
  bool is_inside = false;
  for (const int d : order) {
    is_inside = is_inside || axes[d];
    (axes[d] ? part.count : part.results) *= extents[d];
    if (is_inside && !axes[d]) part.inner *= extents[d];
  }
  return part;
}

// Released programs count on the bits of these sums.
void reduction_plan::plan_one_result() {
  constexpr index shortest_chunk = 8192;
  constexpr index most_chunks = 4096;
  lanes = merge_lanes = most_lanes;
  chunk_length = round_up(std::max<index>(divide_up(count, most_chunks), 1), shortest_chunk);
}

void reduction_plan::plan_many_results(index run) {
  // A warp should read neighbouring addresses: across the inner results, and then along the run.
  group = std::min(power_of_two_above(inner), warp);
  lanes = std::min(std::max<index>(sector / group, 1), power_of_two_above(divide_up(count, batch)));
  while (lanes * group < warp && count >= lanes * least_share) lanes *= 2;
  const bool has_short_runs = run < count && run * group < warp;
  if (has_short_runs) lanes = std::min(lanes, power_of_two_below(run));

  // More lanes, and then chunks, make up the threads that the results alone do not.
  const index enough = has_short_runs ? most_lanes : threads_wanted;
  while (results * lanes < enough && lanes * group < most_lanes && count >= lanes * least_share) {
    lanes *= 2;
  }
  const index wanted = std::clamp<index>(threads_wanted / (results * lanes), 1,
                                         std::max<index>(count / (lanes * least_share), 1));
  chunk_length = round_up(divide_up(count, wanted), lanes * batch);
  merge_lanes = std::min(power_of_two_above(divide_up(wanted, batch)), most_lanes);
}

}  // namespace twin::detail
