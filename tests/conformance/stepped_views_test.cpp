// Reading a view with steps out moves its own elements, and not the gaps between them.

#include "support/checks.hpp"
#include "support/dice.hpp"

namespace twin_test {
namespace {

using twin::host;
using twin::range;

TWIN_GPU_SUITE(stepped_views);

constexpr index order = 600;

template <class View>
void expect_only_its_bytes_to_move(const twin::matrix<int>& whole, const View& view,
                                   const twin::device& device) {
  count_up(whole.overwrite(host));
  const ints expected = seen_at(host, view);
  const index bytes = view.size() * index{sizeof(int)};
  for (const auto read : {+[](const View& v) { return v.to_vector(); },
                          +[](const View& v) { return values_of(v); }}) {
    count_up(whole.overwrite(device));
    meter link;
    EXPECT_EQ(read(view), expected);
    EXPECT_EQ(link.take(), down(bytes));

    whole.slice(0, 0).read(host).close();
    whole.slice(0, 1).read_write(host).close();
    link.take();
    EXPECT_EQ(read(view), expected);
    const traffic moved = link.take();
    EXPECT_LE(moved.up + moved.down, bytes + index{sizeof(int)});

    whole.slice(range{0, order / 3}, twin::all).read_write(host).close();
    link.take();
    EXPECT_EQ(read(view), expected);
    EXPECT_LE(link.so_far().bytes_to_device + link.so_far().bytes_to_host, bytes);

    whole.read(host).close();
    link.take();
    EXPECT_EQ(read(view), expected);
    EXPECT_EQ(link.take(), nothing);
  }
}

TEST_P(stepped_views, move_only_their_own_bytes_however_the_array_is_shared_out) {
  const twin::matrix<int> a({order, order});
  expect_only_its_bytes_to_move(
      a, a.reshape(order * order).slice(range{0, order * order, order + 1}), gpu());
  expect_only_its_bytes_to_move(a, a.slice(range{0, order, 16}, range{order - 1, -1, -16}), gpu());
  const auto reshaped = twin::vector<int>(order * order).reshape(order, order);
  expect_only_its_bytes_to_move(reshaped, reshaped.column(0), gpu());
}

TEST_P(stepped_views, give_the_right_values_from_scattered_owners) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    dice dice(seed);
    const twin::matrix<int> a({40, 30});
    const std::vector<twin::place> places{host, gpu(), twin::device::sim(3)};
    for (int i = 1; i <= 12; ++i) {
      const index top = dice.between(0, 39);
      const index left = dice.between(0, 29);
      count_up(
          a.slice(range{top, dice.between(top + 1, 40)}, range{left, dice.between(left + 1, 30)})
              .overwrite(dice.pick(places)),
          1000 * i);
      a.set(dice.between(0, 39), dice.between(0, 29), -i);
    }
    const auto view =
        a.slice(range{39, -1, -dice.between(2, 5)}, range{1, 30, dice.between(1, 4)}).transposed();
    const ints read = seed % 2 == 0 ? view.to_vector() : values_of(view);
    ASSERT_EQ(read, seen_at(host, view)) << seed;
  }
}

TEST_P(stepped_views, obey_open_scopes_as_a_host_read_does) {
  const auto x = counted_at(gpu(), 10);
  const auto odd = x.slice(range{1, 10, 2});
  {
    const auto open = x.slice(range{0, 4}).read_write(host);
    open[1] = -1;
    EXPECT_EQ(odd.to_vector(), (ints{-1, 3, 5, 7, 9}));
  }
  const auto open = x.read_write(gpu());
  EXPECT_ERROR(access_error, odd.to_vector());
}

}  // namespace
}  // namespace twin_test
