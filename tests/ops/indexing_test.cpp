// Indices and masks: their values against plain loops, what they move, and when they wait.

#include <algorithm>

#include "ops/any_rank.hpp"
#include "support/checks.hpp"

namespace twin_test {
namespace {

namespace core = twin::detail;
using index_vector = twin::vector<index>;
using twin::index_mode;

TWIN_DEVICE_SUITE(indexing);

/// A random array, indices for one of its axes that repeat and overshoot, and values for them.
struct indexing_case {
  explicit indexing_case(int seed)
      : make(seed),
        shape(make.shape(seed % 4 == 3 ? 100'000 : 20 + seed * 40)),
        axis(static_cast<int>(make.below(std::ssize(shape)))),
        mode(static_cast<index_mode>(seed % 3)),
        a(make.view(seed % 5 == 0 ? core::type_of<std::int16_t> : core::type_of<float>, shape, 0,
                    99)),
        picked(shape) {
    const index extent = shape[axis];
    const index reach = mode == index_mode::check ? extent : 2 * extent;
    picked[axis] = 1 + make.below(seed % 2 == 0 ? 2 * extent : 4);
    indices = make.view(core::type_of<std::int32_t>, {picked[axis]}, -reach, reach);
    if (make.below(2) == 0) core::prefetch(a, twin::current_place(), twin::source_line());
  }

  /// Calls `visit(at, source)` for each picked element, and where it is in the array.
  template <class Visit>
  void for_each(const Visit& visit) const {
    const plain_array numbers(indices);
    plain_array(picked).for_each([&](const extent_list& at) {
      extent_list source = at;
      const auto i = static_cast<index>(numbers.values[at[axis]]);
      source[axis] = mode == index_mode::clip ? std::clamp<index>(i, 0, shape[axis] - 1)
                                              : (i + 2 * shape[axis]) % shape[axis];
      visit(at, source);
    });
  }

  [[nodiscard]] core::index_lists lists() const { return {{&indices, 1}, axis, mode}; }

  view_maker make;
  extent_list shape;
  int axis;
  index_mode mode;
  core::array_ref a;
  extent_list picked;
  core::array_ref indices;
};

TEST_P(indexing, take_put_and_add_at_agree_with_plain_loops) {
  for (int seed = 0; seed < 36; ++seed) {
    indexing_case test(seed);
    const auto values = test.make.view(core::type_of<float>, test.picked, -3, 4);
    plain_array given(values);
    plain_array x(test.a);
    plain_array taken(test.picked);
    test.for_each([&](const auto& at, const auto& source) { taken[at] = x[source]; });
    ASSERT_EQ(plain_array(core::take(test.a, test.lists(), test_call())), taken) << seed;

    core::add_at(test.a, test.lists(), core::argument::of_array(values), test_call());
    test.for_each([&](const auto& at, const auto& source) { x[source] += given[at]; });
    ASSERT_EQ(plain_array(test.a), x) << seed;

    core::put(test.a, test.lists(), core::argument::of_array(values), test_call());
    test.for_each([&](const auto& at, const auto& source) { x[source] = given[at]; });
    ASSERT_EQ(plain_array(test.a), x) << seed;
  }
}

TEST_P(indexing, masks_agree_with_plain_loops) {
  for (int seed = 0; seed < 24; ++seed) {
    view_maker make(seed);
    const extent_list shape = make.shape(seed % 4 == 3 ? 100'000 : 20 + seed * 40);
    const extent_list leading(shape.begin(), shape.end() - make.below(std::ssize(shape)));
    const auto a = make.view(core::type_of<float>, shape, 0, 99);
    const auto dice = make.view(core::type_of<float>, leading, 0, seed % 3 == 0 ? 40 : 2);
    const auto mask = core::apply(core::map_function::logical_not,
                                  std::array{core::argument::of_array(dice)}, test_call());
    plain_array x(a);
    plain_array rolls(dice);
    std::vector<double> picked;
    x.for_each([&](const extent_list& at) {
      if (rolls[extent_list(at.begin(), at.begin() + std::ssize(leading))] != 0) return;
      picked.push_back(x[at]);
      x[at] = seed % 2 == 0 ? 7 : -x[at];
    });

    const auto selected = core::masked_select(a, mask, test_call());
    ASSERT_EQ(plain_array(selected).values, picked) << seed;
    const auto negated = core::apply(core::map_function::negate,
                                     std::array{core::argument::of_array(selected)}, test_call());
    core::masked_assign(
        a, mask, seed % 2 == 0 ? core::argument::of_value(7) : core::argument::of_array(negated),
        test_call());
    ASSERT_EQ(plain_array(a), x) << seed;
  }
}

TEST_P(indexing, several_lists_pick_points_and_one_counts_in_row_major_order) {
  const auto m = counted_at(gpu(), twin::shape{3, 4}, twin::layout::column_major);
  const auto points = twin::nonzero(m % 5 == 0);
  EXPECT_EQ(twin::take(m, points).to_vector(), (ints{0, 5, 10}));
  twin::put(m, points, twin::vector<int>::from({-1, -2, -3}));
  twin::put(m, index_vector::from({1, 11, 1}), twin::vector<int>::from({20, 21, 22}));
  EXPECT_EQ(m.to_vector(), (ints{-1, 22, 2, 3, 4, -2, 6, 7, 8, 9, -3, 21}));
  const auto best = twin::argmax(m, twin::axis{1}, twin::keep_dims);
  EXPECT_EQ(twin::take_along_axis(m, best, twin::axis{1}).to_vector(), (ints{22, 7, 21}));
}

TEST_P(indexing, the_last_of_many_repeats_stays_in_a_sparse_list_too) {
  const twin::vector<index> a(3'000'000);
  a.fill(-1, gpu());
  const auto i = twin::arange(50'000);
  twin::put(a, i % 1000 * 2999, i, index_mode::wrap);
  EXPECT_EQ(twin::masked_select(a, a >= 0).to_vector(), twin::arange(49'000, 50'000).to_vector());
}

TEST_P(indexing, an_index_out_of_range_is_named_and_changes_nothing) {
  const auto a = counted_at(gpu(), 5);
  for (const twin::place& at : {twin::place(twin::host), twin::place(gpu())}) {
    const auto bad = index_vector::from({0, -6, 5}, at);
    bad.set_label("bad");
    EXPECT_TRUE(throws<twin::index_error>([&] { twin::put(a, bad, 9); },
                                          {"\"bad\"", "index -6", "size 5"}));
    EXPECT_ERROR(index_error, twin::add_at(a, bad, 9));
    EXPECT_ERROR(index_error, twin::take(a, bad));
  }
  EXPECT_ERROR(index_error, twin::take(a, twin::vector<std::uint64_t>::from({~std::uint64_t{0}})));
  EXPECT_ERROR(index_error, twin::take(twin::vector<int>(0), index_vector(1), index_mode::wrap));
  EXPECT_ERROR(index_error, twin::bincount(a - 1));
  EXPECT_ERROR(shape_error, twin::put(a, index_vector(2), a));
  EXPECT_ERROR(shape_error, twin::masked_assign(a, a > 2, a));
  EXPECT_ERROR(shape_error, twin::masked_select(a, twin::vector<bool>(4)));
  EXPECT_EQ(a.to_vector(), counting(5));
}

TEST_P(indexing, wrap_and_clip_never_wait) {
  const auto a = counted_at(gpu(), 1000);
  const auto at = twin::arange(-5, 2000, 100);
  meter link;
  for (const index_mode mode : {index_mode::wrap, index_mode::clip}) {
    twin::put(a, at, twin::take(a, at, mode), mode);
    twin::add_at(a, at, 0, mode);
  }
  twin::masked_assign(a, a < 0, 5);
  EXPECT_EQ(link.so_far().host_waits, 0);
  EXPECT_EQ(link.take(), nothing);
  EXPECT_EQ(a.to_vector(), counting(1000));
}

TEST_P(indexing, a_few_elements_move_only_themselves_wherever_the_array_is) {
  constexpr index size = 100'000;
  const auto few = index_vector::from({7, 99'000, 50'001});
  const twin::vector<bool> mask(size);
  mask.fill(false, twin::host);
  mask[9] = true;
  mask.prefetch(gpu());
  for (const int holder : {0, 1, 2, 3}) {
    for (const twin::place& at : {twin::place(twin::host), twin::place(gpu())}) {
      const auto a = counted_at(holder == 0 ? twin::place(twin::host) : gpu(), size);
      if (holder == 2) a.prefetch(twin::host);
      if (holder == 3) a.slice(twin::range{0, size / 2}).read_write(twin::host).close();
      SCOPED_TRACE(testing::Message() << "holder " << holder << " at " << at.name());
      meter link;
      EXPECT_EQ(twin::take(a, few, at).to_vector(), (ints{7, 99'000, 50'001}));
      twin::put(a, few, twin::vector<int>::from({1, 2, 3}), at);
      twin::add_at(a, few, 10, at);
      EXPECT_EQ(twin::take(a, few, at).to_vector(), (ints{11, 12, 13}));
      twin::masked_assign(a, mask, -4, at);
      EXPECT_EQ(twin::masked_select(a, mask, at).to_vector(), ints{-4});
      if (holder == 2) {
        a.read(gpu()).close();
        a.read(twin::host).close();
      }
      const traffic moved = link.take();
      EXPECT_LE(moved.up + moved.down, 200) << moved;
    }
  }
}

TEST_P(indexing, values_are_searched_and_counted) {
  const auto x = twin::vector<float>::from({3, 1, 3, 0.5, 1, 3});
  const auto found = twin::unique_all(x);
  EXPECT_EQ(found.values.to_vector(), (std::vector<float>{0.5, 1, 3}));
  EXPECT_EQ(found.indices.to_vector(), (extent_list{3, 1, 0}));
  EXPECT_EQ(found.inverse.to_vector(), (extent_list{2, 1, 2, 0, 1, 2}));
  EXPECT_EQ(found.counts.to_vector(), (extent_list{1, 2, 3}));
  EXPECT_EQ(twin::searchsorted(twin::sort(x), x).to_vector(), (extent_list{3, 1, 3, 0, 1, 3}));
  EXPECT_EQ(twin::searchsorted(twin::unique(x), 1, twin::search_side::right).get(), 2);
  EXPECT_EQ(twin::bincount(found.inverse, x, 4).to_vector(), (std::vector<double>{0.5, 2, 9, 0}));
  EXPECT_EQ(twin::histogram(x, twin::bins{2}).counts.to_vector(), (extent_list{3, 3}));
  EXPECT_ERROR(shape_error, twin::histogram(x, x));
  EXPECT_ERROR(shape_error, twin::histogram(x / 0, twin::bins{2}));
}

TEST_P(indexing, values_at_any_distance_from_an_edge_fall_in_its_bins) {
  const auto check = []<class T>(T, const twin::bins& even) {
    const auto edges = twin::histogram(twin::vector<T>(0), even).edges;
    const T width = edges.get(1) - edges.get(0);
    const auto steps = twin::exp2(-twin::cast<T>(twin::arange(1, 60))) * width;
    const auto near = twin::expand_dims(edges, twin::axis{1}) + twin::concatenate({steps, -steps});
    EXPECT_EQ(twin::histogram(near, even).counts.to_vector(),
              twin::histogram(near, edges).to_vector());
  };
  for (const twin::bins& even : {twin::bins{1000, -3, 0.3}, twin::bins{777, 1000, 1003}}) {
    check(0.0F, even);
    check(0.0, even);
  }
}

TEST_P(indexing, even_bins_are_exactly_those_of_their_edges) {
  for (const twin::bins& even : {twin::bins{7, 0.1, 0.8}, twin::bins{1000, -3, 0.3},
                                 twin::bins{20'000, 0, 1}, twin::bins{10, 1000, 1000.001}}) {
    const auto edges = twin::histogram(twin::vector<float>(0), even).edges;
    const auto near =
        twin::concatenate({edges, twin::nextafter(edges, 2000), twin::nextafter(edges, -9)});
    const auto x = twin::tile(near, twin::shape{1 + 100'000 / near.size()});
    const std::vector<float> limits = edges.to_vector();
    extent_list expected(even.count());
    for (const float value : x.to_vector()) {
      if (value < limits.front() || value > limits.back()) continue;
      ++expected[std::min(std::ranges::upper_bound(limits, value) - limits.begin(), even.count()) -
                 1];
    }
    EXPECT_EQ(twin::histogram(x, even).counts.to_vector(), expected);
    EXPECT_EQ(twin::histogram(x, edges).to_vector(), expected);
  }
}

}  // namespace
}  // namespace twin_test
