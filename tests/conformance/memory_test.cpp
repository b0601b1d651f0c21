// Who holds memory: the caller's own, budgets, eviction and pinning.

#include "support/checks.hpp"

namespace twin_test {
namespace {

using twin::contents;
using twin::host;
using twin::range;
using int_vector = twin::vector<int>;

TWIN_DEVICE_SUITE(wrapping);
TWIN_GPU_SUITE(memory);

TEST_P(wrapping, the_last_handle_writes_back_and_waits) {
  ints mine = counting(1000);
  {
    const auto tail = int_vector::wrap(mine.data(), 1000, host).slice(range{1, 1000});
    const twin::stream stream(gpu());
    stall(stream);
    add(tail.read_write(stream), 1);
    tail[0] = -1;
  }
  ints expected = counting(1000, 1);
  expected[0] = 0;
  expected[1] = -1;
  EXPECT_EQ(mine, expected);
}

TEST_P(wrapping, the_last_handle_waits_for_an_upload_that_still_reads_the_memory) {
  ints mine = counting(MiB);
  const int_vector copy(MiB);
  const twin::stream stream(gpu());
  {
    const auto x = int_vector::wrap(mine.data(), MiB, host);
    x.pin(stream);
    for (int reuse = 0; reuse < 3; ++reuse) {
      x.read_write(host).close();
      stall(stream);
      twin::copy(x, copy, stream);
    }
  }
  std::fill(mine.begin(), mine.end(), -1);
  EXPECT_TRUE(copy.to_vector() == counting(MiB));
}

TEST_P(wrapping, a_scope_uses_the_memory_itself_in_either_layout) {
  ints mine = counting(6);
  const auto a = twin::matrix<int>::wrap(mine.data(), {2, 3}, host, twin::layout::column_major);
  EXPECT_EQ(seen_at(gpu(), a), ints({0, 2, 4, 1, 3, 5}));
  const auto scope = a.read(host);
  EXPECT_EQ(scope.data(), mine.data());
}

TEST_P(wrapping, device_memory_is_written_back_too) {
  const twin::buffer<int, 1> mine(gpu(), 100);
  twin::copy(counting(100), mine);
  {
    const auto x = int_vector::wrap(mine.data(), 100, gpu());
    meter link;
    add(x.slice(range{0, 2}).read_write(host), 50);
    EXPECT_EQ(link.take(), down(moved(8)));
    x[2] = -1;
  }
  EXPECT_EQ(values_of(mine.slice(range{0, 4})), ints({50, 51, -1, 3}));
}

TEST_P(wrapping, gaps_between_strided_elements_are_never_touched) {
  for (const twin::place& at : {twin::place(host), twin::place(gpu())}) {
    const twin::buffer<int, 1> mine(at, 12);
    twin::copy(counting(12), mine);
    {
      const auto a = twin::matrix<int>::wrap(mine.data() + 1, {2, 3}, at, twin::shape(6, 2));
      add(a.read_write(gpu()), 100);
      add(a.read_write(host), 100);
      EXPECT_EQ(seen_at(gpu(), a.column(2)), ints({205, 211}));
      add(a.row(1).read_write(gpu()), 100);
      a(0, 1) = -1;
    }
    EXPECT_EQ(values_of(mine), ints({0, 201, 2, -1, 4, 205, 6, 307, 8, 309, 10, 311}));
  }
}

TEST_P(wrapping, strides_may_be_negative_or_transposed_but_not_overlap) {
  ints mine = counting(6);
  const auto wrap = [&](int first, twin::shape<2> strides) {
    return twin::matrix<int>::wrap(&mine.at(first), {2, 3}, host, strides);
  };
  EXPECT_EQ(seen_at(gpu(), wrap(0, {1, 2})), ints({0, 2, 4, 1, 3, 5}));
  EXPECT_EQ(seen_at(gpu(), wrap(2, {3, -1})), ints({2, 1, 0, 5, 4, 3}));
  EXPECT_ERROR(shape_error, wrap(0, {2, 1}));
  EXPECT_ERROR(shape_error, wrap(0, {0, 1}));
}

TEST_P(wrapping, the_layout_is_the_one_nearest_to_the_strides) {
  ints mine = counting(12);
  const auto layout_of = [&](twin::shape<2> extents, twin::shape<2> strides) {
    return twin::matrix<int>::wrap(mine.data(), extents, host, strides).layout();
  };
  EXPECT_EQ(layout_of({2, 3}, {4, 1}), twin::layout::row_major);
  EXPECT_EQ(layout_of({2, 3}, {1, 4}), twin::layout::column_major);
  EXPECT_EQ(layout_of({3, 1}, {4, 1}), twin::layout::row_major);
  EXPECT_EQ(layout_of({1, 3}, {1, 4}), twin::layout::column_major);
  EXPECT_EQ(layout_of({1, 3}, {0, 1}), twin::layout::row_major);  // As NumPy's x[None, :].
}

TEST_P(wrapping, memory_in_the_gaps_of_another_array_does_not_rely_on_its_pinning) {
  constexpr index count = 4096;
  ints mine = repeated(2 * count + 1, 5);
  const auto every_other = [&](int first, index extent) {
    return int_vector::wrap(&mine.at(first), twin::shape<1>{extent}, host, twin::shape<1>{2});
  };
  const auto even = every_other(0, count + 1);
  even.fill(6, gpu());
  even.prefetch(host);  // This pins all of `mine`.
  const auto odd = every_other(1, count);
  even.detach(host);
  add(odd.read_write(gpu()), 1);
  odd.detach(host);
  EXPECT_TRUE(mine == repeated(2 * count + 1, 6));
}

TEST_P(wrapping, read_only_memory_is_never_written) {
  static const std::array<int, 3> constant{4, 5, 6};  // A store to it would crash.
  const auto x = twin::vector<const int>::wrap(constant.data(), 3, host);
  EXPECT_EQ(seen_at(gpu(), x), ints({4, 5, 6}));
  x.force_copy_to(host);
  EXPECT_EQ(x[2], 6);
}

TEST_P(wrapping, null_and_memory_that_is_wrapped_already_are_refused) {
  ints mine = counting(10);
  EXPECT_ERROR(access_error, int_vector::wrap(nullptr, 3, host));
  EXPECT_TRUE(int_vector::wrap(nullptr, 0, host).empty());
  {
    const auto head = int_vector::wrap(mine.data(), 5, host);
    EXPECT_ERROR(access_error, int_vector::wrap(mine.data(), 5, host));
    EXPECT_ERROR(access_error, int_vector::wrap(&mine[4], 2, host));
    EXPECT_ERROR(access_error, int_vector(2).attach(&mine[4], host, contents::stale));
    EXPECT_EQ(int_vector::wrap(&mine[5], 5, host).get(0), 5);
    EXPECT_ERROR(access_error, head.resize(3));
    EXPECT_ERROR(access_error, head.release(host));
  }
  EXPECT_EQ(int_vector::wrap(mine.data(), 10, host).to_vector(), counting(10));
}

TEST_P(wrapping, attached_memory_that_is_current_replaces_the_values) {
  ints mine = repeated(4, 9);
  const auto x = counted_at(gpu(), 4);
  x[0] = -1;
  x.attach(mine.data(), host, contents::current);
  EXPECT_EQ(seen_at(gpu(), x), repeated(4, 9));
}

TEST_P(wrapping, attached_memory_that_is_stale_gets_the_values_by_detach) {
  for (const twin::place& at : {twin::place(host), twin::place(gpu())}) {
    const twin::buffer<int, 1> first(at, 4);
    const twin::buffer<int, 1> second(at, 4);
    const auto x = counted_at(at, 4);
    x.attach(first.data(), at, contents::stale);
    add(x.read_write(gpu()), 1);
    x.attach(second.data(), at, contents::stale);
    add(x.read_write(host), 1);
    x.detach(at);
    EXPECT_EQ(values_of(second), counting(4, 2));

    twin::copy(repeated(4, -1), first);
    twin::copy(repeated(4, -1), second);
    add(x.read_write(at), 1);
    EXPECT_EQ(x.to_vector(), counting(4, 3));
    EXPECT_EQ(values_of(second), repeated(4, -1));
  }
}

TEST_P(wrapping, the_owner_of_detached_memory_may_use_the_array_as_it_goes) {
  std::vector<int> values{1, 2, 3};
  std::optional<twin::vector<int>> x;
  int seen = 0;
  x.emplace(twin::detail::wrap(
      twin::detail::type_of<int>, std::array<index, 1>{3}, twin::layout::row_major,
      {.data = values.data(), .owner = {nullptr, [&](void*) { seen = x->exchange(1, 7); }}}, host,
      twin::source_line()));
  x->detach(host);
  EXPECT_EQ(seen, 2);
  EXPECT_EQ(x->get(1), 7);
}

TEST_P(wrapping, attach_and_detach_are_refused_on_slices_under_scopes_and_with_nothing_attached) {
  ints mine = repeated(4, -1);
  const auto x = counted_at(gpu(), 4);
  EXPECT_ERROR(access_error, x.detach(host));
  EXPECT_ERROR(access_error, x.attach(nullptr, host, contents::current));
  EXPECT_ERROR(access_error, x.slice(range{0, 2}).attach(mine.data(), host, contents::current));
  {
    const auto held = x.read(gpu());
    EXPECT_ERROR(access_error, x.attach(mine.data(), host, contents::current));
  }
  x.attach(mine.data(), host, contents::stale);
  const auto held = x.read(gpu());
  EXPECT_ERROR(access_error, x.detach(host));
  EXPECT_EQ(x.to_vector(), counting(4));
}

TEST_P(memory, a_pointer_must_be_in_the_memory_of_its_place) {
  ints on_host(4);
  const twin::buffer<int, 1> on_device(gpu(), 4);
  if (GetParam() == "cuda") {  // Any host memory may stand in for a sim device's.
    EXPECT_ERROR(access_error, int_vector::wrap(on_host.data(), 4, gpu()));
  }
  EXPECT_ERROR(access_error, int_vector::wrap(on_device.data(), 4, host));
  EXPECT_ERROR(access_error, int_vector::wrap(on_device.data(), 4, twin::device::sim(2)));
}

TEST_P(memory, goes_back_with_the_last_handle_or_scope) {
  const index before = twin::memory_in_use(gpu());
  auto scope = int_vector(MiB).overwrite(gpu());
  count_up(scope);
  EXPECT_EQ(twin::memory_in_use(gpu()), before + 4 * MiB);
  scope.close();
  EXPECT_EQ(twin::memory_in_use(gpu()), before);
}

TEST_P(memory, is_taken_only_where_an_array_is_used) {
  constexpr index count = MiB + 1;
  const auto on_device = counted_at(gpu(), count);
  on_device[7] = on_device[8];
  add(on_device.read_write(gpu()), 1);
  EXPECT_EQ(on_device.get(7), 9);
  EXPECT_EQ(on_device.status(host), twin::status::uninitialized);

  twin::trim_caches();
  const index device_before = twin::memory_in_use(gpu());
  const index pinned_before = twin::pinned_memory_in_use();
  const auto on_host = counted_at(host, count);
  EXPECT_EQ(on_host.to_vector().back(), count - 1);
  EXPECT_EQ(twin::memory_in_use(gpu()), device_before);
  EXPECT_EQ(twin::pinned_memory_in_use(), pinned_before);

  if (twin::is_checking()) return;  // Its own copies are pinned too.
  on_host.prefetch(gpu());
  const index spare = twin::pinned_memory_in_use() - pinned_before - count * index{sizeof(int)};
  EXPECT_GE(spare, 0);
  EXPECT_LE(spare, 2 * MiB);
}

TEST_P(memory, a_budget_is_kept_and_passing_it_leaves_the_library_working) {
  const auto budget = with_budget(gpu(), 256 * MiB);
  for (int i = 0; i < 64; ++i) twin::vector<char>(4 * MiB).read_write(gpu()).close();
  twin::vector<char>(256 * MiB).read_write(gpu()).close();
  EXPECT_TRUE(throws<twin::out_of_memory>(
      [&] { twin::vector<char>(257 * MiB).read_write(gpu()).close(); }, {"257", "256"}));
  EXPECT_ERROR(out_of_memory, twin::buffer<char, 1>(gpu(), 257 * MiB));
  EXPECT_EQ(counted_at(gpu(), 10).to_vector(), counting(10));
}

TEST_P(memory, more_than_any_machine_has_throws_out_of_memory) {
  const twin::vector<char> x(index{1} << 50);
  EXPECT_ERROR(out_of_memory, x.read(gpu()));
  EXPECT_ERROR(out_of_memory, x.read(host));
  EXPECT_EQ(counted_at(gpu(), 10).to_vector(), counting(10));
}

TEST_P(memory, eviction_saves_values_and_pending_writes) {
  constexpr index count = MiB / 4;
  const auto budget = with_budget(gpu(), 2 * MiB);
  std::vector<int_vector> arrays;
  for (int i = 0; i < 5; ++i) {
    const twin::stream stream(gpu());
    stall(stream);
    arrays.push_back(counted_at(stream, count));
    arrays.back()[0] = -1;
    EXPECT_LE(twin::memory_in_use(gpu()), 2 * MiB);
  }
  ints expected = counting(count);
  expected[0] = -1;
  for (const int_vector& each : arrays) EXPECT_TRUE(seen_at(gpu(), each) == expected);
}

TEST_P(memory, eviction_skips_open_scopes_and_wrapped_memory_and_throws_rather_than_wait) {
  constexpr index count = MiB / 4;
  const auto budget = with_budget(gpu(), 2 * MiB);
  const twin::buffer<int, 1> mine(gpu(), count);
  const auto wrapped = int_vector::wrap(mine.data(), count, gpu());
  const auto busy = counted_at(gpu(), count);
  const auto waiting = counted_at(host, count);
  {
    const auto held = busy.read(gpu());
    EXPECT_ERROR(out_of_memory, waiting.overwrite(gpu()));
    EXPECT_ERROR(out_of_memory, waiting.fill(1, gpu()));
    EXPECT_TRUE(snapshot<int>(held).values() == counting(count));
  }
  EXPECT_EQ(wrapped.status(gpu()), twin::status::synchronized);
  EXPECT_TRUE(seen_at(gpu(), waiting) == counting(count));
  EXPECT_TRUE(busy.to_vector() == counting(count));
}

TEST_P(memory, a_kept_address_is_neither_evicted_nor_released_until_it_is_let_go) {
  constexpr index count = MiB / 4;
  const auto budget = with_budget(gpu(), MiB);
  const auto x = counted_at(gpu(), count);
  const int_vector other(count);
  {
    const auto kept = x.keep_address(gpu());
    EXPECT_ERROR(out_of_memory, other.read(gpu()));
    EXPECT_ERROR(access_error, x.release(gpu()));
    EXPECT_ERROR(access_error, x.resize(1));
  }
  other.read(gpu()).close();
  EXPECT_EQ(x.status(gpu()), twin::status::uninitialized);
  EXPECT_TRUE(x.to_vector() == counting(count));
}

TEST_P(memory, a_copy_or_resize_without_room_changes_nothing) {
  constexpr index count = MiB / 4;
  const auto budget = with_budget(gpu(), MiB + MiB / 2);
  const auto from = counted_at(gpu(), count);
  const auto to = int_vector::from(repeated(count, 3));
  // Either may find a way round the budget; what they may not do is half the job.
  const bool copy_failed = did_throw<twin::out_of_memory>([&] { twin::copy(from, to, gpu()); });
  EXPECT_TRUE(to.to_vector() == (copy_failed ? repeated(count, 3) : counting(count)));
  from.read_write(gpu()).close();
  const bool resize_failed = did_throw<twin::out_of_memory>([&] { from.resize(2 * count); });
  ints expected = counting(count);
  expected.resize(resize_failed ? count : 2 * count);
  EXPECT_TRUE(from.to_vector() == expected);
}

TEST_P(memory, mirrors_are_pinned_up_to_the_limit_and_unpinned_with_the_array) {
  const auto threads = with_threads(1);  // Staging buffers are pinned whatever the limit.
  twin::trim_caches();
  const index before = twin::pinned_memory_in_use();
  const auto round_trip = [&] {
    const auto x = counted_at(host, 16 * MiB);
    x.read_write(gpu()).close();
    EXPECT_EQ(x.read(host)[16 * MiB - 1], 16 * MiB - 1);
    return twin::pinned_memory_in_use() - before;
  };
  EXPECT_GE(round_trip(), 64 * MiB);
  twin::trim_caches();
  EXPECT_LE(twin::pinned_memory_in_use(), before);
  const auto limit = with_pinned_limit(0);
  EXPECT_LT(round_trip(), 64 * MiB);
}

}  // namespace
}  // namespace twin_test
