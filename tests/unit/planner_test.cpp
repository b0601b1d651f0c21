#include "coherence/planner.hpp"

#include <gtest/gtest.h>

#include "unit/boxes.hpp"

namespace twin::detail {
namespace {

constexpr replica_mask first_gpu = 2;
constexpr replica_mask second_gpu = 4;
constexpr std::array<replica_mask, 4> sources{zero_replica, second_gpu, host_replica, first_gpu};

using moves = std::vector<planned_move>;

TEST(plans, are_empty_when_the_box_is_current) {
  region_map validity({1, {0}, {100}}, host_replica);
  validity.assign({1, {20}, {60}}, host_replica | first_gpu);
  EXPECT_EQ(plan_moves(validity, {1, {20}, {60}}, first_gpu, sources), moves());
}

TEST(plans, clip_stale_pieces_to_the_box_and_join_those_with_one_source) {
  region_map validity({1, {0}, {100}}, host_replica);
  validity.assign({1, {20}, {60}}, second_gpu);
  validity.assign({1, {30}, {40}}, second_gpu | host_replica);
  validity.assign({1, {60}, {100}}, first_gpu);
  const moves plan = plan_moves(validity, {1, {20}, {90}}, first_gpu, sources);
  EXPECT_EQ(plan, moves({{second_gpu, {1, {20}, {60}}}}));
}

TEST(plans, make_one_move_of_every_third_row_or_column) {
  const box whole{2, {0, 0}, {30, 30}};
  for (const int d : {0, 1}) {
    region_map validity(whole, first_gpu);
    box line = whole;
    line.hi[d] = 1;
    indices step{};
    step[d] = 3;
    for (index i = 0; i < 10; ++i) validity.assign(line.shifted(step, i), host_replica);
    EXPECT_EQ(plan_moves(validity, whole, first_gpu, sources),
              moves({{host_replica, line, 10, step}}));
  }
}

TEST(plans, bring_each_wanted_element_once_from_the_first_source_that_has_it) {
  twin_test::dice random(1);
  for (int round = 0; round < 1000; ++round) {
    const box domain = random_domain(random);
    region_map validity(domain, zero_replica);
    for (index edits = random.between(0, 15); edits > 0; --edits) {
      validity.assign(random_part(domain, random), random.between(1, 7));
    }
    const box where = random_part(domain, random);
    const replica_mask target = replica_mask{1} << random.between(0, 2);
    const wanted which = random.one_in(3) ? wanted::all : wanted::stale;

    std::map<indices, replica_mask> expected;
    index current = 0;
    for (const indices& point : points_of(where)) {
      const replica_mask holders = validity.at(point);
      if ((holders & target) != 0) ++current;
      if ((holders & target) != 0 && which == wanted::stale) continue;
      for (const replica_mask source : sources) {
        if (source != target && (holders & source) != 0) expected.emplace(point, source);
      }
    }

    std::vector<replica_mask> others(sources.begin(), sources.end());
    std::erase(others, target);
    std::map<indices, replica_mask> planned;
    for (const planned_move& move : plan_moves(validity, where, target, others, which)) {
      for (index i = 0; i < move.count; ++i) {
        ASSERT_TRUE(move.bounds().contains(move.nth(i))) << round;
        for (const indices& point : points_of(move.nth(i))) {
          ASSERT_TRUE(planned.emplace(point, move.source).second) << round;
        }
      }
    }
    ASSERT_EQ(planned, expected) << round;
    ASSERT_EQ(current_volume(validity, where, target), current) << round;
  }
}

}  // namespace
}  // namespace twin::detail
