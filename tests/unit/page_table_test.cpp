#include "coherence/page_table.hpp"

#include <gtest/gtest.h>

#include <random>

namespace twin::detail {
namespace {

TEST(page_layout, the_boxes_of_a_page_are_the_elements_with_a_byte_in_it) {
  std::mt19937 random(1);
  const auto up_to = [&](index most) { return 1 + static_cast<index>(random()) % most; };
  for (int round = 0; round < 200; ++round) {
    const std::array extents{up_to(4), up_to(5), up_to(9)};
    const grid shape(extents, layout::row_major);
    const page_layout pages{shape, up_to(12), up_to(64)};
    for (index page = 0; page < pages.span_of(shape.whole()).end; ++page) {
      std::vector<index> expected;
      shape.for_each_offset(shape.whole(), [&](index flat) {
        const index first = flat * pages.element_size;
        if (first < (page + 1) * pages.page_bytes &&
            first + pages.element_size > page * pages.page_bytes) {
          expected.push_back(flat);
          EXPECT_TRUE(pages.span_of(shape.box_at(flat)).contains(page));
        }
      });
      std::vector<index> found;
      for (const box& part : pages.boxes_of(page)) {
        ASSERT_TRUE(pages.bounds_of(page).contains(part));
        shape.for_each_offset(part, [&](index flat) { found.push_back(flat); });
      }
      ASSERT_EQ(found, expected) << "round " << round;
    }
  }
}

TEST(page_layout, a_view_that_steps_across_the_ends_of_rows_is_no_lattice) {
  const grid shape(std::array<index, 2>{6, 4}, layout::row_major);
  EXPECT_TRUE(is_lattice(shape, {.rank = 2, .offset = 21, .extents = {3, 2}, .strides = {-8, 2}}));
  EXPECT_TRUE(is_lattice(shape, {.rank = 1, .offset = 3, .extents = {4}, .strides = {3}}));
  EXPECT_FALSE(is_lattice(shape, {.rank = 1, .offset = 3, .extents = {5}, .strides = {3}}));
  EXPECT_FALSE(is_lattice(shape, {.rank = 2, .offset = 1, .extents = {2, 2}, .strides = {2, 1}}));
}

TEST(page_table, keeps_mapped_pages_in_the_order_of_their_use) {
  page_table table(12, 1);
  const auto any = [](index) { return true; };
  for (index page = 0; page < 10; ++page) table.mapped(page, 2);
  table.used({0, 1}, 3);
  table.unmapped(1);
  EXPECT_EQ(table.oldest(any), 2);
  EXPECT_EQ(table.oldest([](index page) { return page != 2; }), 3);
  EXPECT_EQ(table.newest_at_rest(0, any), 0);
  EXPECT_EQ(table.newest_at_rest(100, any), 6);
  EXPECT_EQ(table.last_used(1), 2U);
  EXPECT_EQ(table.mapped_count(), 9);
  EXPECT_FALSE(table.has_all({0, 3}));
  EXPECT_TRUE(table.has_all({2, 10}));
  table.set_leaving(5);
  EXPECT_FALSE(table.has_all({2, 10}));
}

}  // namespace
}  // namespace twin::detail
