#include "coherence/planner.hpp"

#include <algorithm>

namespace twin::detail {

namespace {

/// How many of the latest moves a box may join. Stale boxes often repeat in a short pattern, as the
/// two ends of each row do.
constexpr std::size_t moves_to_try = 4;

bool extend(planned_move& move, const region_map::piece& next) noexcept {
  if (move.source != next.value) return false;
  indices step = move.step;
  if (move.count == 1) {
    for (int d = 0; d < next.region.rank; ++d) step[d] = next.region.lo[d] - move.first.lo[d];
  }
  if (move.first.shifted(step, move.count) != next.region) return false;
  move.step = step;
  ++move.count;
  return true;
}

}  // namespace

std::vector<planned_move> plan_moves(const region_map& validity, const box& region,
                                     replica_mask target, std::span<const replica_mask> sources,
                                     wanted which) {
  const auto source_for = [&](replica_mask holders) -> replica_mask {
    if ((holders & target) != 0)
      holders = which == wanted::all ? holders & ~(target | zero_replica) : 0;
    const auto found =
        std::ranges::find_if(sources, [&](replica_mask each) { return (holders & each) != 0; });
    return found == sources.end() ? 0 : *found;
  };

  std::vector<planned_move> moves;
  for (const region_map::piece& piece : validity.pieces(region, source_for)) {
    if (piece.value == 0) continue;
    const auto latest = std::span(moves).last(std::min(moves.size(), moves_to_try));
    if (std::none_of(latest.rbegin(), latest.rend(),
                     [&](auto& move) { return extend(move, piece); })) {
      moves.push_back({piece.value, piece.region});
    }
  }
  return moves;
}

index current_volume(const region_map& validity, const box& region, replica_mask replicas) {
  const region_map::summary all = validity.summarize(region);
  if ((all.everywhere & replicas) != 0) return region.volume();
  if ((all.somewhere & replicas) == 0) return 0;
  index volume = 0;
  for (const region_map::piece& piece : validity.pieces(region)) {
    if ((piece.value & replicas) != 0) volume += piece.region.volume();
  }
  return volume;
}

}  // namespace twin::detail
