#include "coherence/victims.hpp"

#include <algorithm>

namespace twin::detail {

namespace {

/// The pages that a sweep keeps in flight take at most this part of the budget.
constexpr index in_flight_divisor = 4;

eviction_cost cost_of(const storage_context& context, const replica_set& replicas,
                      const replica& which, const box& region) {
  const region_map& validity = context.state.validity();
  const replica_mask holders = validity.summarize(region).somewhere;
  if ((holders & which.bit) == 0) return eviction_cost::stale;
  if (holders == which.bit) return eviction_cost::dirty;
  const replica_mask others = replicas.usable_besides(which);
  const auto is_unique = [&](const region_map::piece& part) {
    return (part.value & which.bit) != 0 && (part.value & others) == 0;
  };
  return std::ranges::any_of(validity.pieces(region), is_unique) ? eviction_cost::dirty
                                                                 : eviction_cost::shared;
}

/// Notes in `terms` why a part with these bounds must stay, and says whether it must. `needs_it` is
/// asked of each box that is open or held in its replica.
template <class Needs>
bool must_stay(const storage_context& context, const replica& which, const box& bounds,
               const Needs& needs_it, eviction_offer& terms) {
  const open_scopes& scopes = context.gate.scopes();
  const auto uses_it = [&](const scope_entry& open) {
    return open.replica == which.bit && open.region.volume() > 0 && needs_it(open.region);
  };
  const auto relies_on_it = [&](const scope_entry& open) {
    return (open.relies_on & which.bit) != 0 && open.region.overlaps(bounds);
  };
  if (scopes.find(uses_it) != nullptr) {
    terms.obstacle = "a scope is open";
  } else if (which.is_held_whole() || std::ranges::any_of(which.held_parts, needs_it)) {
    terms.obstacle = "its address is kept";
  } else if (context.gate.is_claimed(bounds) || scopes.find(relies_on_it) != nullptr) {
    terms.obstacle = "in use";
    terms.obstacle_will_pass = true;
  } else {
    return false;
  }
  return true;
}

victim whole_victim(const storage_context& context, const replica_set& replicas,
                    const replica& which) {
  eviction_offer terms{.last_used = which.last_used, .bytes = which.memory->capacity_bytes()};
  const auto uses_it = [&](const scope_entry& open) { return open.replica == which.bit; };
  if (context.gate.scopes().find(uses_it) != nullptr) {
    terms.obstacle = "a scope is open";
  } else if (which.holds > 0) {
    terms.obstacle = "its address is kept";
  } else if (replicas.is_seeking_room()) {
    terms.obstacle = "it needs more memory itself";
  } else if (!context.gate.is_quiet()) {
    terms.obstacle = "in use";
    terms.obstacle_will_pass = true;
  } else {
    terms.cost = cost_of(context, replicas, which, context.everything());
  }
  return {terms, &which};
}

victim page_victim(const storage_context& context, const replica_set& replicas,
                   const replica& which, const demand& need) {
  const page_table& table = which.memory->pages()->table;
  const page_layout layout = replicas.layout_of(which);
  const index bytes = table.mapped_count() * layout.page_bytes;
  eviction_offer refusal{.obstacle = "it has no pages", .bytes = bytes};
  const page_table::filter can_go = [&](index page) {
    const auto needs_it = [&](const box& region) { return layout.span_of(region).contains(page); };
    return !must_stay(context, which, layout.bounds_of(page), needs_it, refusal);
  };
  const auto offer = [&](index page, eviction_rank rank) {
    const eviction_cost cost = cost_of(context, replicas, which, layout.bounds_of(page));
    return victim{{.cost = cost, .last_used = table.last_used(page), .bytes = bytes, .rank = rank},
                  &which,
                  page};
  };

  const std::optional<index> oldest = table.oldest(can_go);
  if (!oldest) return {refusal, &which};
  victim found = offer(*oldest, eviction_rank::cold);
  // Before a page's first use there is no telling how long the sweep is, so an array that takes
  // part in it keeps all that it has.
  const std::uint64_t last_used = need.is_first_use ? which.last_used : found.terms.last_used;
  if (found.terms.cost == eviction_cost::stale || last_used < need.since) return found;

  const index in_flight = capacity_of(*which.device) / in_flight_divisor / layout.page_bytes;
  if (const std::optional<index> swept = table.newest_at_rest(in_flight, can_go)) {
    return offer(*swept, eviction_rank::swept);
  }
  found.terms.rank = eviction_rank::warm;
  return found;
}

}  // namespace

victim window_victim(const storage_context& context, const replica_set& replicas,
                     const replica& window) {
  eviction_offer terms{.last_used = window.last_used, .bytes = window.memory->capacity_bytes()};
  if (!must_stay(context, window, window.window, [](const box&) { return true; }, terms)) {
    terms.cost = cost_of(context, replicas, window, window.window);
  }
  return {terms, &window};
}

std::optional<victim> best_victim(const storage_context& context, const replica_set& replicas,
                                  const device_state& device, const demand& need) {
  std::optional<victim> best;
  index bytes = 0;
  for (const replica& each : replicas.all()) {
    if (each.device != &device || !each.memory || each.is_wrapped()) continue;
    victim next = each.is_paged()  ? page_victim(context, replicas, each, need)
                  : each.is_window ? window_victim(context, replicas, each)
                                   : whole_victim(context, replicas, each);
    eviction_offer& terms = next.terms;
    if (!each.is_paged() && terms.cost != eviction_cost::stale && terms.last_used >= need.since) {
      terms.rank = eviction_rank::warm;
    }
    bytes += terms.bytes;
    const auto order = [](const eviction_offer& offer) {
      return std::tuple(offer.obstacle != nullptr,
                        offer.obstacle != nullptr && !offer.obstacle_will_pass, offer.bytes == 0,
                        offer.order());
    };
    if (!best || order(terms) < order(best->terms)) best = next;
  }
  if (best) best->terms.bytes = bytes;
  return best;
}

}  // namespace twin::detail
