#include "base/short_list.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

namespace twin::detail {

namespace {

TEST(short_lists, keep_their_values_in_place_and_destroy_each_once_at_any_length) {
  for (const std::size_t length : {0, 1, 4, 5, 100}) {
    const auto shared = std::make_shared<int>();
    {
      short_list<std::shared_ptr<int>, 4> list(length);
      for (std::size_t i = 0; i < length; ++i) list.emplace_back(shared);
      list.clear();
      EXPECT_EQ(shared.use_count(), 1);

      std::vector<const std::shared_ptr<int>*> places(length);
      for (auto& each : places) each = &list.emplace_back(shared);
      EXPECT_EQ(list.end() - list.begin(), length);
      for (std::size_t i = 0; i < length; ++i) EXPECT_EQ(list.begin() + i, places[i]);
      EXPECT_EQ(shared.use_count(), 1 + length);
    }
    EXPECT_EQ(shared.use_count(), 1);
  }
}

}  // namespace

}  // namespace twin::detail
