// Arrays that are made where they are wanted.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/checks.hpp"

namespace twin_test {
namespace {

TWIN_DEVICE_SUITE(making);

TEST_P(making, ranges_cross_no_link) {
  meter link;
  const auto falling = twin::arange<int>(5, -3, -3);
  const auto quarters = twin::arange<float>(0, 0.8, 0.25);
  const auto even = twin::linspace(0.1, 0.7, 4);
  const auto band = twin::eye<int>(2, 3, 1);
  EXPECT_EQ(link.take(), nothing);
  EXPECT_EQ(falling.to_vector(), (ints{5, 2, -1}));
  EXPECT_EQ(quarters.to_vector(), (std::vector<float>{0, 0.25, 0.5, 0.75}));
  EXPECT_EQ(even.get(3), 0.7);
  EXPECT_NEAR(even.get(1), 0.3, 1e-15);
  EXPECT_EQ(band.to_vector(), (ints{0, 1, 0, 0, 0, 1}));
  EXPECT_EQ(twin::arange(3, 3).size(), 0);
  EXPECT_ERROR(shape_error, twin::arange(0, 3, 0));
  EXPECT_ERROR(error, twin::arange<std::int8_t>(200));
}

TEST_P(making, the_stream_is_that_of_philox) {
  // The known answer for a counter and a key of zero is 6627e8d5 e169c58d bc57ac4c 9b00dbd8.
  EXPECT_EQ(twin::random_generator(0).uniform(twin::shape{1}).get(0),
            static_cast<double>(0xE169C58D6627E8D5 >> 11U) * 0x1p-53);
  EXPECT_EQ(twin::random_generator(0).integers(twin::shape{1}, 0, index{1} << 32).get(0),
            0x9B00DBD8);
}

TEST_P(making, a_seed_gives_the_same_bits_everywhere_however_its_stream_is_cut) {
  twin::random_generator here(42);
  twin::random_generator on_host(42);
  const twin::matrix<double> by_columns({300, 200}, twin::layout::column_major);
  here.normal_into(by_columns);
  const auto first = on_host.normal(twin::shape{100}, 0, 1, twin::host);
  const auto rest = on_host.normal(twin::shape{59'900}, 0, 1, twin::host);
  EXPECT_EQ(by_columns.to_vector(), twin::concatenate({first, rest}).to_vector());
  const twin::shape<1> many{50'000};
  EXPECT_EQ(here.uniform<float>(many, -1, 2).to_vector(),
            on_host.uniform<float>(many, -1, 2, twin::host).to_vector());
  EXPECT_EQ(here.integers<int>(many, -5, 1000).to_vector(),
            on_host.integers<int>(many, -5, 1000, twin::host).to_vector());
  EXPECT_ERROR(shape_error, here.integers<std::uint8_t>(many, 0, 257));
  EXPECT_ERROR(shape_error, here.normal(many, 0, -1));
  EXPECT_EQ(here.position(), 160'000);
}

/// Kolmogorov and Smirnov's statistic, which a true sample passes 1.95 in one case of a thousand.
double distance_from(std::vector<double> sample, double (*distribution)(double)) {
  std::ranges::sort(sample);
  const auto count = static_cast<double>(sample.size());
  double most = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    most =
        std::max(most, std::abs(distribution(sample[i]) - (static_cast<double>(i) + 0.5) / count));
  }
  return most * std::sqrt(count);
}

TEST_P(making, samples_have_their_distributions) {
  twin::random_generator random(7);
  const twin::shape<1> many{100'000};
  EXPECT_LT(
      distance_from(random.uniform(many, 2, 6).to_vector(), [](double x) { return (x - 2) / 4; }),
      1.95);
  EXPECT_LT(
      distance_from(random.normal(many, 1, 3).to_vector(),
                    [](double x) { return std::erfc((1 - x) / 3 / std::numbers::sqrt2) / 2; }),
      1.95);
  const std::vector<index> faces = twin::bincount(random.integers(many, 1, 6)).to_vector();
  ASSERT_EQ(faces.size(), 6);
  for (std::size_t face = 1; face < 6; ++face) EXPECT_NEAR(faces[face], 20'000, 500);
  EXPECT_LT(float{twin::max(random.uniform<twin::bfloat16>(many)).get()}, 1);
}

}  // namespace
}  // namespace twin_test
