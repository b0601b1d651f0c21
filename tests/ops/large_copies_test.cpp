// Copies and fills of arrays that the device cannot hold. None sends anything up.

#include "ops/large_operands.hpp"

namespace twin_test {
namespace {

TWIN_GPU_SUITE(large_copies);

using twin::range;

TEST_P(large_copies, any_view_is_copied_cloned_and_filled) {
  const small_device small(gpu());
  for (int seed = 0; seed < seeds(GetParam() == "cuda" ? 3 : 20) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    dice random(static_cast<std::uint64_t>(seed));
    const index rows = order_of_budget<int>(small) + random.between(1, 99);
    const index columns = order_of_budget<int>(small) + random.between(1, 99);
    const ints values = counting(rows * columns);
    const auto a = any_view(random, rows, columns, values);
    const auto b = any_view(random, rows, columns, repeated(rows * columns, -1));
    meter link;
    random.one_in(2) ? twin::copy(a, b, gpu()) : twin::copy(a, b);
    a.fill(7, gpu());
    EXPECT_TRUE(b.clone().to_vector() == values);
    EXPECT_TRUE(values_of(a) == repeated(a.size(), 7));
    twin::copy(values, a, gpu());
    twin::copy(twin::flip(a), a, gpu());
    EXPECT_TRUE(twin::flip(a).to_vector() == values);
    EXPECT_EQ(link.take().up, 0);
  }
}

TEST_P(large_copies, only_what_the_device_alone_has_comes_down) {
  const small_device small(gpu());
  const index n = small.budget();
  const index part = n / 16;
  const auto written_in_part = [&] {
    const twin::vector<int> made(n);
    count_up(made.slice(range{part, 2 * part}).overwrite(gpu()));
    return made;
  };
  ints expected = repeated(n, 0);
  std::iota(expected.begin() + part, expected.begin() + 2 * part, 0);

  meter link;
  EXPECT_TRUE(written_in_part().clone().to_vector() == expected);
  EXPECT_EQ(link.take(), down(4 * part));

  ints found = repeated(n, -1);
  twin::copy(written_in_part(), found, gpu());
  twin::current_place().stream().synchronize();
  EXPECT_TRUE(found == expected);
  EXPECT_EQ(link.take(), down(4 * part));

  const ints stepped = written_in_part().slice(range{0, n, 64}).to_vector();
  const index sum = part * (part / 64 - 1) / 2;
  EXPECT_EQ(total(stepped), static_cast<double>(sum));
  EXPECT_LE(link.take().down, 4 * part / 8);

  const twin::vector<int> filled = written_in_part();
  filled.fill(3);
  EXPECT_TRUE(filled.to_vector() == repeated(n, 3));
  EXPECT_TRUE(twin::vector<int>::from(expected, gpu()).to_vector() == expected);
  EXPECT_EQ(link.take(), nothing);
}

}  // namespace
}  // namespace twin_test
