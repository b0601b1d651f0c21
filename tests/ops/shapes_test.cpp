// Views, rearrangements, and products of stacks.

#include "ops/any_rank.hpp"
#include "support/checks.hpp"

namespace twin_test {
namespace {

namespace core = twin::detail;

TWIN_DEVICE_SUITE(shapes);

TEST_P(shapes, views_share_the_elements_of_their_array) {
  const auto m = counted_at(gpu(), twin::shape{2, 3});
  EXPECT_EQ(twin::permute(m, twin::axis{-1, 0}).to_vector(), (ints{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(twin::flip(m, twin::axis{1}).to_vector(), (ints{2, 1, 0, 5, 4, 3}));
  EXPECT_EQ(twin::diagonal(twin::flip(m), 1).to_vector(), (ints{4, 0}));
  EXPECT_EQ(twin::diagonal(m, -5).size(), 0);
  twin::squeeze(twin::expand_dims(twin::diagonal(m), twin::axis{0, -1}), twin::axis{2}).fill(9);
  EXPECT_EQ(m.to_vector(), (ints{9, 1, 2, 3, 9, 5}));
  EXPECT_ERROR(shape_error, twin::squeeze(m, twin::axis{0}));
  EXPECT_ERROR(shape_error, twin::permute(m, twin::axis{1, 1}));
  EXPECT_ERROR(shape_error, twin::broadcast_to(m, twin::shape{3, 3}));
}

TEST_P(shapes, a_broadcast_view_covers_only_its_own_elements) {
  // It has as many elements as its storage, but is only one row of it.
  const auto m = counted_at(gpu(), twin::shape{4, 2});
  const auto wide = twin::broadcast_to(m.row(1), twin::shape{4, 2});
  const ints expected{2, 3, 2, 3, 2, 3, 2, 3};
  meter link;
  EXPECT_EQ(wide.to_vector(), expected);
  EXPECT_EQ(link.take(), down(moved(8)));
  EXPECT_EQ(wide.clone().to_vector(), expected);
  EXPECT_EQ(values_of(wide), expected);
  EXPECT_EQ(twin::dot(wide.transposed(), m).to_vector(), (ints{24, 32, 36, 48}));
  const auto stepped = twin::broadcast_to(m.column(0), twin::shape{2, 4});
  EXPECT_EQ(values_of(stepped), (ints{0, 2, 4, 6, 0, 2, 4, 6}));
  twin::copy(wide, m);
  EXPECT_EQ(m.to_vector(), expected);
}

TEST_P(shapes, arrays_are_joined_shifted_padded_and_repeated) {
  const auto m = counted_at(gpu(), twin::shape{2, 2}, twin::layout::column_major);
  const auto x = counted_at(gpu(), 3);
  meter link;
  const auto joined = twin::concatenate({m, m * 2}, twin::axis{1});
  EXPECT_EQ(link.take(), nothing);
  EXPECT_EQ(joined.to_vector(), (ints{0, 1, 0, 2, 2, 3, 4, 6}));
  EXPECT_EQ(twin::stack(std::vector{x, -x}, twin::axis{1}).to_vector(), (ints{0, 0, 1, -1, 2, -2}));
  EXPECT_EQ(twin::roll(m, -1).to_vector(), (ints{1, 2, 3, 0}));
  EXPECT_EQ(twin::roll(m, {1, 3}, twin::axis{0, 1}).to_vector(), (ints{3, 2, 1, 0}));
  EXPECT_EQ(twin::pad(m, {1, 0}, {0, 1}, 7).to_vector(), (ints{7, 7, 7, 0, 1, 7, 2, 3, 7}));
  EXPECT_EQ(twin::pad(x, 3, 1, twin::pad_mode::reflect).to_vector(), (ints{1, 2, 1, 0, 1, 2, 1}));
  EXPECT_EQ(twin::pad(x, 1, 4, twin::pad_mode::symmetric).to_vector(),
            (ints{0, 0, 1, 2, 2, 1, 0, 0}));
  EXPECT_EQ(twin::tile(m, {1, 2}).to_vector(), (ints{0, 1, 0, 1, 2, 3, 2, 3}));
  EXPECT_EQ(twin::repeat(m, 2, twin::axis{1}).to_vector(), (ints{0, 0, 1, 1, 2, 2, 3, 3}));
  EXPECT_EQ(twin::repeat(x + 5, x).to_vector(), (ints{6, 7, 7}));
  EXPECT_EQ(twin::triu(m + 1).to_vector(), (ints{1, 2, 0, 4}));
  EXPECT_EQ(twin::tril(m + 1, -1).to_vector(), (ints{0, 0, 3, 0}));
  EXPECT_ERROR(shape_error, twin::repeat(x, x - 1));
  EXPECT_ERROR(shape_error, twin::concatenate({m, joined}));
  EXPECT_ERROR(shape_error, twin::pad(x, -1, 0));
}

TEST_P(shapes, stacks_of_matrices_are_multiplied_in_every_kind_of_type) {
  using core::type_of;
  const std::array types{type_of<float>,          type_of<double>,       type_of<twin::half>,
                         type_of<twin::bfloat16>, type_of<std::int16_t>, type_of<std::int64_t>};
  for (int seed = 0; seed < 60; ++seed) {
    view_maker make(seed);
    const auto extent = [&] { return make.below(4) == 0 ? make.below(2) : 2 + make.below(20); };
    const auto or_one = [&](index n) { return make.below(3) == 0 ? 1 : n; };
    const index inner = extent();
    const extent_list shape{2, 3, extent(), extent()};
    const core::element_type type = types.at(seed % types.size());
    const auto a = make.view(type, {or_one(2), or_one(3), shape[2], inner}, -3, 4);
    const auto b = make.view(type, {or_one(3), inner, shape[3]}, -3, 4);

    plain_array x(a);
    plain_array y(b);
    plain_array expected({x.shape[0], std::max(x.shape[1], y.shape[0]), shape[2], shape[3]});
    expected.for_each([&](const extent_list& at) {
      for (index k = 0; k < inner; ++k) {
        expected[at] += x[{at[0], at[1], at[2], k}] * y[{at[1], k, at[3]}];
      }
    });
    ASSERT_EQ(plain_array(core::linalg::matmul(a, b, test_call())), expected) << seed;
    const auto out = make.view(type, expected.shape, 0, 9);
    core::linalg::matmul_into(out, a, b, test_call());
    ASSERT_EQ(plain_array(out), expected) << seed;
  }
}

TEST_P(shapes, vectors_and_axes_are_multiplied_as_numpy_does) {
  const auto cube = counted_at(gpu(), twin::shape{2, 2, 2});
  const auto x = twin::vector<float>::from({1, 10});
  EXPECT_EQ(twin::matmul(cube, x).to_vector(), (std::vector<double>{10, 32, 54, 76}));
  EXPECT_EQ(twin::matmul(x, cube).to_vector(), (std::vector<double>{20, 31, 64, 75}));
  EXPECT_EQ(twin::matmul(x, x).get(), 101);
  EXPECT_EQ(twin::outer(x, x).to_vector(), (std::vector<float>{1, 10, 10, 100}));
  EXPECT_EQ(twin::tensordot(cube, cube, twin::axis{0, 1}, twin::axis{1, 0}).to_vector(),
            (ints{52, 64, 64, 80}));
  twin::matmul_into(cube, cube, cube);
  EXPECT_EQ(cube.to_vector(), (ints{2, 3, 6, 11, 46, 55, 66, 79}));
  EXPECT_ERROR(shape_error, twin::matmul(cube, twin::vector<int>(3)));
}

TEST_P(shapes, a_long_product_of_halves_is_added_in_floats) {
  const twin::matrix<twin::half> ones({16, 30'000});
  ones.fill(1);
  EXPECT_EQ(float{twin::matmul(ones, ones.transposed()).get(3, 5)}, 30'000);
}

}  // namespace
}  // namespace twin_test
