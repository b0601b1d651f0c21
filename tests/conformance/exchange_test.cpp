// `exchange`: the old element and the new one, in one step.

#include <algorithm>
#include <thread>

#include "support/checks.hpp"

namespace twin_test {
namespace {

using twin::host;
using int_vector = twin::vector<int>;

TWIN_DEVICE_SUITE(exchanging);
TWIN_GPU_SUITE(exchanging_on_a_gpu);

TEST_P(exchanging, gives_the_old_value_wherever_it_is) {
  const int_vector x(4);
  EXPECT_EQ(x.exchange(1, 5), 0);
  EXPECT_EQ(x.exchange(1, 6), 5);
  add(x.read_write(gpu()), 10);
  EXPECT_EQ(x.exchange(1, 7), 16);
  EXPECT_EQ(x.exchange(1, 8), 7);
  add(x.read_write(host), 1);
  x.prefetch(gpu());
  EXPECT_EQ(x.exchange(2, -1), 11);
  EXPECT_EQ(seen_at(gpu(), x), (ints{11, 9, -1, 11}));
  EXPECT_EQ(x.to_vector(), (ints{11, 9, -1, 11}));
}

TEST_P(exchanging, works_through_views_and_on_elements_of_any_size) {
  const auto a = counted_at(gpu(), twin::shape(3, 4), twin::layout::column_major);
  EXPECT_EQ(a.transposed().exchange(3, 1, -1), 7);
  EXPECT_EQ(seen_at(gpu(), a)[7], -1);

  const auto check = [&]<class T>(T first, T second) {
    const twin::vector<T> x(3);
    x.fill(first, gpu());
    EXPECT_TRUE(x.exchange(1, second) == first);
    EXPECT_TRUE(x.clone().to_vector() == (std::vector{first, second, first}));
  };
  check('a', 'b');
  check(1.5, -2.5);
  check(std::array<char, 4>{1, 2, 3, 4}, std::array<char, 4>{5, 6, 7, 8});
  check(std::array<int, 3>{1, 2, 3}, std::array<int, 3>{4, 5, 6});
  check(std::array<int, 300>{1, 2, 3}, std::array<int, 300>{4, 5, 6});
}

TEST_P(exchanging, is_refused_out_of_bounds_and_under_a_reader_elsewhere) {
  const auto x = counted_at(gpu(), 3);
  EXPECT_ERROR(shape_error, x.exchange(3, 0));
  {
    const auto open = x.read(gpu());
    EXPECT_TRUE(throws<twin::access_error>([&] { x.exchange(1, 9); }, {"exchange"}));
  }
  EXPECT_EQ(x.to_vector(), counting(3));
}

TEST_P(exchanging, loses_no_value_between_threads) {
  constexpr int rounds = 40;
  constexpr int threads = 4;
  const int_vector x(2);
  for (int round = 0; round < rounds; ++round) {
    set_all(x.overwrite(gpu()), 0);
    ints seen = repeated(threads + 1, -1);
    {
      std::vector<std::jthread> all;
      all.reserve(threads);
      for (int t = 1; t <= threads; ++t) {
        all.emplace_back([&, t] { seen[static_cast<std::size_t>(t)] = x.exchange(1, t); });
      }
    }
    seen[0] = seen_at(gpu(), x)[1];
    std::ranges::sort(seen);
    ASSERT_EQ(seen, counting(threads + 1));
  }
}

TEST_P(exchanging_on_a_gpu, takes_one_round_trip_and_leaves_nothing_to_deliver) {
  const auto check = [&]<class T>(T reset) {
    const twin::stream stream(gpu());
    const twin::vector<T> x(3);
    x.fill(reset, stream);
    meter link;
    for (int i = 0; i < 50; ++i) {
      if (i == 0) stall(stream);
      add(x.read_write(stream), static_cast<T>(i));
      ASSERT_EQ(x.exchange(1, reset), reset + static_cast<T>(i));
      ASSERT_EQ(x.get(1), reset);
      ASSERT_EQ(x.status(gpu()) == twin::status::synchronized, !twin::is_checking());
    }
    EXPECT_EQ(seen_at(twin::stream(gpu()), x)[1], reset);
    EXPECT_EQ(link.take().up, 50 * sizeof(T));
  };
  check(7);
  check((std::int64_t{5} << 40) + 3);
}

TEST_P(exchanging_on_a_gpu, reaches_every_device_that_holds_the_element) {
  const auto x = counted_at(gpu(), 3);
  const twin::device other = twin::device::sim(3);
  x.prefetch(other);
  EXPECT_EQ(x.exchange(1, 9), 1);
  EXPECT_EQ(seen_at(other, x), (ints{0, 9, 2}));
  EXPECT_EQ(seen_at(gpu(), x), (ints{0, 9, 2}));
}

TEST_P(exchanging_on_a_gpu, neither_overtakes_a_reader_nor_waits_for_it) {
  const auto x = counted_at(gpu(), 3);
  const twin::stream other(gpu());
  auto open = x.read(other);
  std::optional<gate> reader(std::in_place, other);
  const snapshot<int> late(open);
  open.close();
  EXPECT_EQ(x.exchange(1, 9), 1);
  EXPECT_FALSE(reader->was_passed());
  reader.reset();
  EXPECT_EQ(late.values(), counting(3));
  EXPECT_EQ(seen_at(gpu(), x), (ints{0, 9, 2}));
}

TEST_P(exchanging_on_a_gpu, a_plain_read_never_writes_to_the_device) {
  const int_vector x(3);
  for (int i = 0; i < 40; ++i) {
    add(x.read_write(gpu()), 2);
    meter link;
    ASSERT_EQ(x.get(1), 2);
    ASSERT_EQ(link.take(), down(sizeof(int)));
    x[1] = 0;
  }
}

}  // namespace
}  // namespace twin_test
