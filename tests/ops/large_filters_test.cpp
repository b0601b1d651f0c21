// Filters of images that the device cannot hold.

#include "ops/large_operands.hpp"

namespace twin_test {
namespace {

TWIN_GPU_SUITE(large_filters);

using twin::edge_mode;
using picture = twin::matrix<float>;

constexpr std::array edges{edge_mode::reflect, edge_mode::constant, edge_mode::nearest,
                           edge_mode::mirror, edge_mode::wrap};

/// The index that stands for `i`, which is less than `n` beyond an end; or -1 for the constant.
index within(index i, index n, edge_mode edge) {
  if (i >= 0 && i < n) return i;
  if (edge == edge_mode::constant) return -1;
  if (edge == edge_mode::wrap) return (i + n) % n;
  if (edge == edge_mode::nearest) return i < 0 ? 0 : n - 1;
  const index repeats = edge == edge_mode::reflect ? 1 : 0;
  return i < 0 ? -i - repeats : 2 * n - 2 + repeats - i;
}

TEST_P(large_filters, each_edge_mode_agrees_with_a_plain_loop) {
  const small_device small(gpu());
  dice random(1);
  const index n = order_of_budget<float>(small);
  const index m = n + 7;
  const auto x = small_numbers<float>(random, m * n);
  const std::vector<float> w{1, 2, 4, 8, 16, 32};
  for (const edge_mode edge : edges) {
    const auto found = twin::correlate(any_view(random, m, n, x), picture::from(w, {3, 2}),
                                       {.edge = edge, .value = 5, .origin = {1, -1}})
                           .to_vector();
    index wrong = 0;
    for (index at = 0; at < m * n; ++at) {
      float sum = 0;
      for (index k = 0; k < 6; ++k) {
        const index i = within(at / n + k / 2 - 2, m, edge);
        const index j = within(at % n + k % 2, n, edge);
        sum += w[k] * (i < 0 || j < 0 ? 5 : x[i * n + j]);
      }
      wrong += static_cast<index>(found[at] != sum);
    }
    EXPECT_EQ(wrong, 0) << "edge " << static_cast<int>(edge);
  }
}

TEST_P(large_filters, any_filter_of_any_view_gives_the_untiled_bits) {
  const small_device small(gpu());
  for (int seed = 0; seed < seeds(GetParam() == "cuda" ? 5 : 25) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    dice random(static_cast<std::uint64_t>(seed));
    const index order = order_of_budget<float>(small);
    const index rows = random.among({3, order / 8, order, order * 8});
    const index columns = order * order / rows + random.between(0, 9);
    auto x = small_numbers<float>(random, rows * columns);
    for (float& each : x) each /= 7;
    const picture a = any_view(random, rows, columns, x);
    const index height = random.between(1, 9);
    const index width = random.between(1, 9);
    const auto window =
        picture::from(small_numbers<float>(random, height * width), {height, width});
    const twin::filter_options options{.edge = edges[static_cast<std::size_t>(seed) % edges.size()],
                                       .value = 0.3,
                                       .origin = {random.between(-height / 2, (height - 1) / 2),
                                                  random.between(-width / 2, (width - 1) / 2)}};
    const index which = random.between(0, 4);
    const auto filter = [&](const picture& out, const twin::place& at) {
      if (which == 0) twin::convolve_into(out, a, window, options, at);
      if (which == 1) twin::box_filter_into(out, a, {height, width}, options, at);
      if (which == 2) twin::gaussian_filter_into(out, a, {1.2, 0.7}, {.edge = options.edge}, at);
      if (which == 3) twin::opening_into(out, a, {height, width}, options, at);
      if (which == 4) twin::closing_into(out, a, window, options, at);
      return out.to_vector();
    };
    const auto expected = filter(picture({rows, columns}), twin::device::cpu());
    const picture out = random.one_in(4) ? a : any_view<float>(random, rows, columns);
    EXPECT_TRUE(filter(out, gpu()) == expected) << "filter " << which;
  }
}

TEST_P(large_filters, a_volume_wraps_along_every_axis_that_is_cut) {
  const small_device small(gpu());
  dice random(2);
  const auto n = static_cast<index>(std::cbrt(static_cast<double>(small.budget()) / 2));
  const auto a =
      twin::array<float, 3>::from(small_numbers<float>(random, n * n * n), {n, n, n}, host);
  const twin::filter_options wrap{.edge = edge_mode::wrap};
  EXPECT_TRUE(twin::box_sum(a, {5, 3, 4}, wrap).to_vector() ==
              twin::box_sum(a, {5, 3, 4}, wrap, twin::device::cpu()).to_vector());
}

TEST_P(large_filters, bytes_that_fit_may_hand_on_floats_that_do_not) {
  const small_device small(gpu());
  dice random(3);
  const auto n = static_cast<index>(std::cbrt(static_cast<double>(small.budget()) / 3));
  const auto a = twin::array<std::int8_t, 3>::from(small_numbers<std::int8_t>(random, n * n * n),
                                                   {n, n, n}, host);
  EXPECT_TRUE(twin::box_sum(a, 3).to_vector() ==
              twin::box_sum(a, 3, twin::device::cpu()).to_vector());
}

TEST_P(large_filters, an_image_and_its_result_cross_the_link_once) {
  const auto check = [](index rows, index columns) {
    dice random(4);
    const auto a =
        picture::from(small_numbers<float>(random, rows * columns), {rows, columns}, host);
    const auto expected = twin::dilate(a, 3, twin::device::cpu()).to_vector();
    meter link;
    const picture found = twin::dilate(a, 3);
    EXPECT_GT(link.so_far().transfers, 2);
    EXPECT_TRUE(found.to_vector() == expected);
    EXPECT_EQ(link.take(), (traffic{4 * a.size(), 4 * a.size()}));
  };
  check(4200, 1024);  // It fits, and is filtered while it goes up.
  const small_device small(gpu());
  check(small.budget() / 64, 64);
}

}  // namespace
}  // namespace twin_test
