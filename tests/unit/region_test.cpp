#include <gtest/gtest.h>

#include <vector>

#include "base/sizes.hpp"
#include "region/grid.hpp"
#include "region/region_map.hpp"
#include "unit/boxes.hpp"

namespace twin::detail {
namespace {

using twin_test::dice;
using value = region_map::value_type;

/// A map after some random edits, beside the value of each point.
struct edited_map {
  explicit edited_map(dice& random) : domain(random_domain(random)), map(domain, 1) {
    for (const indices& point : points_of(domain)) plain[point] = 1;
    for (index edits = random.between(0, 12); edits > 0; --edits) {
      const box where = random_part(domain, random);
      const value bits = random.bits() % 4;
      const bool assigns = random.one_in(2);
      if (assigns) {
        map.assign(where, bits);
      } else {
        map.update(where, [&](value old) { return old ^ bits; });
      }
      for (const indices& point : points_of(where))
        plain[point] = (assigns ? 0 : plain[point]) ^ bits;
    }
  }

  box domain;
  region_map map;
  std::map<indices, value> plain;
};

TEST(region_maps, give_each_point_its_value_and_summarize_any_box) {
  dice random(1);
  for (int round = 0; round < 400; ++round) {
    const edited_map made(random);
    for (const auto& [point, expected] : made.plain)
      ASSERT_EQ(made.map.at(point), expected) << round;

    const box where = random_part(made.domain, random);
    region_map::summary expected{~value{0}, 0};
    for (const indices& point : points_of(where)) {
      expected.everywhere &= made.plain.at(point);
      expected.somewhere |= made.plain.at(point);
    }
    ASSERT_EQ(made.map.summarize(where).everywhere, expected.everywhere) << round;
    ASSERT_EQ(made.map.summarize(where).somewhere, expected.somewhere) << round;
  }
}

TEST(region_maps, pieces_cover_a_box_exactly_once) {
  dice random(2);
  for (int round = 0; round < 400; ++round) {
    const edited_map made(random);
    const box where = random_part(made.domain, random);
    const value mask = random.between(1, 3);
    std::map<indices, value> expected;
    for (const indices& point : points_of(where)) expected[point] = made.plain.at(point) & mask;

    std::map<indices, value> found;
    for (const auto& piece : made.map.pieces(where, [&](value each) { return each & mask; })) {
      ASSERT_GT(piece.region.volume(), 0) << round;
      for (const indices& point : points_of(piece.region)) {
        ASSERT_TRUE(found.emplace(point, piece.value).second) << round;
      }
    }
    ASSERT_EQ(found, expected) << round;
  }
}

TEST(region_maps, have_one_form_whatever_their_history) {
  dice random(3);
  for (int round = 0; round < 300; ++round) {
    edited_map made(random);
    region_map by_points(made.domain, 7);
    for (const auto& [point, each] : made.plain)
      by_points.assign(point_box(made.domain.rank, point), each);
    ASSERT_EQ(made.map.pieces(made.domain), by_points.pieces(made.domain)) << round;
    ASSERT_EQ(made.map.size(), by_points.size()) << round;
    ASSERT_EQ(made.map.size(), std::ssize(made.map.pieces(made.domain))) << round;
    made.map.update(made.domain, [](value) { return value{5}; });
    ASSERT_EQ(made.map.size(), 1) << round;
  }
}

TEST(region_maps, hold_a_hole_in_a_matrix_as_five_pieces) {
  const box domain{2, {0, 0}, {index{1} << 30, index{1} << 30}};
  region_map map(domain, 1);
  map.assign({2, {10, 20}, {30, 40}}, 2);
  EXPECT_EQ(map.size(), 5);
  EXPECT_EQ(map.pieces(domain).at(2), region_map::piece({{2, {10, 20}, {30, 40}}, 2}));
}

geometry random_slice(const geometry& whole, dice& random) {
  std::vector<selector> selectors;
  for (const index extent : whole.dimensions()) {
    const index low = random.between(0, extent - 1);
    const index high = random.between(low, extent - 1);
    const index step = random.among({1, 1, 2, 3, 7});
    const std::array<selector, 5> choices{all, all, low, range{low, high + 1, step},
                                          range{high, low - 1, -step}};
    selectors.push_back(random.pick(choices));
  }
  return sliced(whole, selectors);
}

box smallest_cover(const grid& storage, const geometry& view) {
  box result = storage.box_at(view.offset);
  if (view.rank == 0) return result;
  for (const indices& point : points_of({view.rank, {}, view.extents})) {
    index offset = view.offset;
    for (int d = 0; d < view.rank; ++d) offset += point[d] * view.strides[d];
    result.cover(storage.box_at(offset));
  }
  return result;
}

TEST(grids, number_points_slowest_dimension_first) {
  const std::array<index, 3> extents{2, 3, 4};
  EXPECT_EQ(grid(extents, layout::row_major).point_at(17), indices({1, 1, 1}));
  EXPECT_EQ(grid(extents, layout::column_major).point_at(17), indices({2, 2, 1}));
  EXPECT_EQ(grid(extents, layout::column_major).offset_of({2, 2, 1}), 17);
  EXPECT_EQ(grid({}, layout::row_major).whole(), box({1, {0}, {1}}));
}

TEST(grids, cover_slices_of_any_reshape_with_the_smallest_box) {
  dice random(4);
  const std::vector<std::vector<index>> shapes{{120},     {10, 12},      {24, 5},
                                               {4, 5, 6}, {3, 1, 2, 20}, {2, 3, 2, 5, 2}};
  for (int round = 0; round < 4000; ++round) {
    const auto& own = random.pick(shapes);
    const layout order = random.one_in(3) ? layout::column_major : layout::row_major;
    const grid storage(own, order);
    geometry view =
        dense_geometry(random.one_in(2) ? own : random.pick(shapes), order, 1, 1, "test");
    if (random.one_in(3)) view = transposed(view);
    view = random_slice(view, random);
    ASSERT_EQ(storage.cover(view), smallest_cover(storage, view)) << round;
  }
}

TEST(grids, never_cover_less_than_a_large_reshaped_view) {
  dice random(5);
  const grid storage(std::array<index, 3>{30, 50, 70}, layout::row_major);
  const std::vector<std::vector<index>> shapes{{105'000}, {350, 300}, {21, 100, 50}};
  for (int round = 0; round < 40; ++round) {
    const geometry whole = dense_geometry(random.pick(shapes), layout::row_major, 1, 1, "test");
    const geometry view = random_slice(whole, random);
    ASSERT_TRUE(storage.cover(view).contains(smallest_cover(storage, view))) << round;
    ASSERT_TRUE(storage.whole().contains(storage.cover(view))) << round;
  }
}

}  // namespace
}  // namespace twin::detail
