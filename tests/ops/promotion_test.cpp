// The types that C++ gives to results, and the operators.

#include <cmath>
#include <complex>

#include "support/checks.hpp"

namespace twin_test {
namespace {

TWIN_DEVICE_SUITE(promotion);

template <class A, class B>
using sum_of = typename decltype(twin::vector<A>() + twin::matrix<B>())::value_type;

static_assert(std::same_as<sum_of<std::int8_t, std::uint8_t>, std::int16_t>);
static_assert(std::same_as<sum_of<std::int64_t, std::uint64_t>, double>);
static_assert(std::same_as<sum_of<const bool, std::uint8_t>, std::uint8_t>);
static_assert(std::same_as<sum_of<std::int8_t, twin::half>, twin::half>);
static_assert(std::same_as<sum_of<std::int32_t, float>, double>);
static_assert(std::same_as<sum_of<twin::half, twin::bfloat16>, float>);
static_assert(std::same_as<sum_of<double, std::complex<float>>, std::complex<double>>);
static_assert(std::same_as<decltype(twin::matrix<float>() > 0.5), twin::matrix<bool>>);
static_assert(std::same_as<decltype(twin::vector<bool>() * 2.0F), twin::vector<float>>);
static_assert(std::same_as<decltype(twin::sqrt(twin::vector<short>())), twin::vector<float>>);
static_assert(std::same_as<decltype(twin::sum(twin::vector<int>())), twin::scalar<int>>);
static_assert(std::same_as<decltype(twin::sum(twin::vector<bool>())), twin::scalar<index>>);

template <class A, class B>
concept adds_in_place = requires(A a, B b) { a += b; };
template <class A, class B>
concept has_bits = requires(A a, B b) { a & b; };

static_assert(adds_in_place<twin::matrix<float>, twin::vector<double>>);
static_assert(!adds_in_place<twin::vector<float>, twin::matrix<float>>);
static_assert(!adds_in_place<twin::vector<int>, twin::vector<float>>);
static_assert(has_bits<twin::vector<int>, int> && !has_bits<twin::vector<float>, int>);

using truths = std::vector<bool>;

TEST_P(promotion, the_operators_are_their_functions) {
  const auto a = twin::vector<int>::from({-7, 0, 6});
  EXPECT_EQ((a % 4).to_vector(), (ints{-3, 0, 2}));
  EXPECT_EQ(((a & 3) | (1 ^ a) << 4).to_vector(), (ints{-127, 16, 114}));
  EXPECT_EQ((~a >> 1).to_vector(), (ints{3, -1, -4}));
  EXPECT_EQ((a < 0 || a >= 6).to_vector(), (truths{true, false, true}));
  EXPECT_EQ((!(a != 0) && 0 <= +a).to_vector(), (truths{false, true, false}));
  EXPECT_EQ(twin::where(a > 0.5, 1.5F, -1.0F).to_vector(), (std::vector{-1.0F, -1.0F, 1.5F}));
  a <<= 2;
  a |= twin::scalar<std::int8_t>::from(1);
  EXPECT_EQ(a.to_vector(), (ints{-27, 1, 25}));
}

TEST_P(promotion, integers_compare_exactly_whatever_their_types) {
  const auto large = twin::vector<std::uint64_t>::from({(1ULL << 62U) + 1, ~0ULL});
  const auto small = twin::vector<std::int64_t>::from({1LL << 62U, -1});
  EXPECT_EQ((large > small).to_vector(), (truths{true, true}));
  EXPECT_EQ((small == large).to_vector(), (truths{false, false}));
  EXPECT_EQ((large != -1).to_vector(), (truths{true, true}));
  const auto bytes = twin::vector<std::uint8_t>::from({44});
  EXPECT_FALSE((bytes == 300).get(0));
  EXPECT_TRUE(throws<twin::error>([&] { (void)(bytes + 300); }, {"300 does not fit", "uint8"}));
}

TEST_P(promotion, each_step_in_16_bits_is_rounded) {
  const auto h = twin::vector<twin::half>::from({2048, 65504, 0.1});
  EXPECT_EQ((h + 1).cast<float>().to_vector(), (std::vector{2048.0F, 65504.0F, 1.099609375F}));
  EXPECT_TRUE(std::isinf(float{(h * 2).get(1)}));
  const auto b = twin::vector<twin::bfloat16>::from({256, 1, 1, 1, 1});
  EXPECT_EQ(float{(b + 1).get(0)}, 256);
  EXPECT_EQ(float{twin::sum(b).get()}, 260);
  // Rounding to a float first would land on a tie, and then go down.
  const auto close = twin::vector<double>::from({1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-8 + 0x1p-40});
  EXPECT_EQ(float{close.cast<twin::half>().get(0)}, 1 + 0x1p-10);
  EXPECT_EQ(float{close.cast<twin::bfloat16>().get(1)}, 1 + 0x1p-7);
}

TEST_P(promotion, an_unknown_type_is_refused_by_name) {
  namespace core = twin::detail;
  struct triple {
    char bytes[3];
  };
  const twin::vector<triple> a(4);
  const twin::place at = gpu();
  const core::op_call call{"twin::test", at, twin::source_line()};
  const std::array arguments{core::argument::of_array(a.ref())};
  EXPECT_TRUE(throws<twin::shape_error>(
      [&] { core::apply(core::map_function::abs, arguments, call); }, {"3-byte element"}));
  EXPECT_ERROR(shape_error, core::reduce(core::reduction::sum, a.ref(), {}, call));
  EXPECT_ERROR(shape_error, core::cast(a.ref(), core::type_of<float>, at, call.where));
  EXPECT_ERROR(shape_error, core::argsort(a.ref(), 0, twin::ascending, call));
}

TEST_P(promotion, a_softmax_moves_nothing_until_it_is_read) {
  const auto m = twin::linspace<float>(0, 5, 6).reshape(2, 3);
  meter link;
  const auto e = twin::exp(m - twin::max(m, twin::axis{1}, twin::keep_dims));
  const auto p = e / twin::sum(e, twin::axis{1}, twin::keep_dims);
  EXPECT_EQ(link.so_far().host_waits, 0);
  EXPECT_EQ(link.take(), nothing);
  EXPECT_NEAR(p.get(1, 2), 1 / (1 + std::exp(-1.0) + std::exp(-2.0)), 1e-6);
}

}  // namespace
}  // namespace twin_test
