// Streams, threads and lifetimes. `stall` makes a CUDA stream late; `sim` always is.

#include <barrier>
#include <thread>

#include "support/checks.hpp"

namespace twin_test {
namespace {

using twin::host;
using twin::range;

TWIN_DEVICE_SUITE(ordering);
TWIN_GPU_SUITE(waiting);
TWIN_DEVICE_SUITE(threads);

twin::stream stalled(const twin::device& gpu) {
  const twin::stream stream(gpu);
  stall(stream);
  return stream;
}

void on_threads(int count, const std::function<void(int)>& body) {
  std::vector<std::jthread> running;
  running.reserve(static_cast<std::size_t>(count));
  for (int t = 0; t < count; ++t) running.emplace_back([&body, t] { EXPECT_NO_THROW(body(t)); });
}

TEST_P(ordering, a_host_read_waits_for_the_kernel) {
  const twin::vector<int> x(4096);
  set_all(x.overwrite(stalled(gpu())), 5);
  EXPECT_EQ(total(x.to_vector()), 20'480);
  add(x.read_write(stalled(gpu())), 1);
  EXPECT_EQ(x.get(4095), 6);
}

TEST_P(ordering, streams_follow_each_others_reads_and_writes) {
  const twin::vector<int> x(1000);
  count_up(x.overwrite(stalled(gpu())));
  const snapshot<int> first(x.read(stalled(gpu())));
  const snapshot<int> second(x.read(twin::stream(gpu())));
  set_all(x.overwrite(twin::stream(gpu())), 1);
  add(x.read_write(gpu()), 1);
  EXPECT_EQ(x.to_vector(), repeated(1000, 2));
  EXPECT_EQ(first.values(), counting(1000));
  EXPECT_EQ(second.values(), counting(1000));
}

TEST_P(ordering, a_second_reader_waits_for_the_upload_or_zero_fill_of_the_first) {
  for (const index count : {index{100}, MiB}) {
    const auto x = counted_at(host, count);
    x.read(stalled(gpu())).close();
    EXPECT_TRUE(seen_at(twin::stream(gpu()), x) == counting(count));
    const twin::vector<int> zeros(count);
    zeros.read(stalled(gpu())).close();
    EXPECT_TRUE(seen_at(twin::stream(gpu()), zeros) == repeated(count, 0));
  }
}

TEST_P(ordering, a_host_write_waits_for_an_upload_that_still_reads_the_mirror) {
  for (const index count : {index{100}, MiB}) {
    const auto x = counted_at(host, count);
    const snapshot<int> earlier(x.read(stalled(gpu())));
    set_all(x.overwrite(host), -1);
    EXPECT_TRUE(earlier.values() == counting(count));
  }
}

TEST_P(ordering, a_late_download_does_not_land_on_a_newer_host_write) {
  const twin::stream slow = stalled(gpu());
  const auto x = counted_at(slow, MiB);
  x.prefetch(host);
  set_all(x.overwrite(host), -1);
  slow.synchronize();
  EXPECT_TRUE(x.to_vector() == repeated(MiB, -1));
}

TEST_P(ordering, memory_is_not_reused_while_a_kernel_still_uses_it) {
  const twin::stream slow = stalled(gpu());
  twin::vector<char>(MiB).fill(17, slow);
  const twin::vector<char> next(MiB);
  const twin::stream fast(gpu());
  next.fill(34, fast);
  fast.synchronize();
  slow.synchronize();
  EXPECT_TRUE(next.to_vector() == std::vector<char>(MiB, 34));
}

TEST_P(ordering, a_mirror_is_not_reused_while_an_upload_still_reads_it) {
  const snapshot<int> earlier(counted_at(host, MiB).read(stalled(gpu())));
  const twin::vector<int> next(MiB);
  next.fill(-1, host);
  EXPECT_TRUE(earlier.values() == counting(MiB));
}

TEST_P(ordering, release_and_resize_follow_readers_on_every_stream) {
  const auto x = counted_at(gpu(), 1000);
  const snapshot<int> first(x.read(stalled(gpu())));
  x.resize(100'000);
  const snapshot<int> second(x.slice(range{0, 1000}).read(stalled(gpu())));
  if (has_memory()) x.release(gpu());
  for (const index count : {1000, 100'000}) twin::vector<int>(count).fill(-1, gpu());
  twin::stream::default_of(gpu()).synchronize();
  EXPECT_EQ(first.values(), counting(1000));
  EXPECT_EQ(second.values(), counting(1000));
}

TEST_P(ordering, holds_with_more_streams_and_parts_than_any_list_keeps_apart) {
  constexpr int count = 300;
  const twin::vector<int> x(count);
  for (int i = 0; i < count; ++i) {
    const twin::stream stream(gpu());
    if (i % 100 == 0) stall(stream);
    set_all(x.slice(range{i, i + 1}).overwrite(stream), i);
  }
  for (int i = 0; i < count; i += 50) EXPECT_EQ(seen_at(twin::stream(gpu()), x.slice(i)), ints{i});
  EXPECT_EQ(x.to_vector(), counting(count));
}

TEST_P(ordering, a_copy_from_another_device_outlives_its_source) {
  const twin::device other = twin::device::sim(2);
  for (const auto& [from, to] :
       {std::pair(gpu(), other), std::pair(other, gpu()), std::pair(other, twin::device::sim(3))}) {
    const twin::use current(to);
    const twin::vector<int> target(500);
    {
      const twin::vector<int> source(1000);
      set_all(source.overwrite(stalled(from)), 4);
      twin::copy(source.slice(range{0, 1000, 2}), target, to);
    }
    twin::vector<int>(1000).fill(-1, from);
    twin::stream::default_of(from).synchronize();
    EXPECT_EQ(total(seen_at(to, target)), 2000);
    EXPECT_TRUE(twin::current_place() == to);
  }
}

/// Runs `body` once freely, since allocation and first use may wait, and again behind a gate.
bool waits_for(const twin::place& at, const std::function<void()>& body) {
  body();
  const gate closed(at);
  body();
  return closed.was_passed();
}

TEST_P(waiting, a_gate_shows_a_wait) {
  const twin::stream stream(gpu());
  EXPECT_TRUE(waits_for(stream, [&] { stream.synchronize(); }));
}

TEST_P(waiting, device_scopes_element_writes_and_array_copies_do_not_wait) {
  const twin::stream stream(gpu());
  const twin::stream other(gpu());
  const auto x = counted_at(gpu(), 1000);
  const auto y = counted_at(gpu(), 1000);
  EXPECT_FALSE(waits_for(stream, [&] {
    add(x.read_write(stream), 1);
    x[3] = 0;
    add(x.read_write(other), 1);
    twin::copy(x, y);
    y.slice(range{0, 1}).fill(7);
    EXPECT_EQ(y.status(gpu()), twin::status::synchronized);
  }));
  EXPECT_EQ(y.slice(range{0, 5}).to_vector(), ints({7, 5, 6, 1, 8}));
}

TEST_P(waiting, an_upload_does_not_wait_for_its_stream) {
  const twin::stream stream(gpu());
  for (const index count : {index{100}, MiB}) {
    const auto x = counted_at(host, 2 * count);
    x.read(stream).close();
    count_up(x.overwrite(host));
    index first = 0;
    EXPECT_FALSE(waits_for(stream, [&] {
      x.slice(range{first, first + count}).read(stream).close();
      first += count;
    })) << count;
    EXPECT_TRUE(seen_at(gpu(), x) == counting(2 * count));
  }
}

TEST_P(waiting, the_host_waits_only_for_streams_with_work_on_its_data) {
  const twin::stream busy(gpu());
  const twin::stream quick(gpu());
  const twin::vector<int> x(1000);
  const twin::vector<int> unrelated(1000);
  for (const twin::place& blocked : {twin::place(busy), twin::place(gpu())}) {
    EXPECT_FALSE(waits_for(blocked, [&] {
      add(unrelated.read_write(blocked), 1);
      count_up(x.overwrite(quick));
      EXPECT_EQ(x.get(7), 7);
      EXPECT_EQ(x.to_vector(), counting(1000));
    })) << blocked.name();
  }
}

TEST_P(waiting, a_host_read_does_not_wait_for_a_device_read) {
  const twin::stream busy(gpu());
  const auto x = counted_at(host, 1000);
  EXPECT_FALSE(waits_for(busy, [&] {
    x.read(busy).close();
    EXPECT_EQ(x.to_vector(), counting(1000));
  }));
}

TEST_P(waiting, a_thread_that_waits_for_an_array_does_not_lock_others_out_of_it) {
  const twin::stream busy(gpu());
  const auto x = counted_at(host, 1000);
  std::atomic<bool> reading = false;
  std::atomic<bool> finished = false;
  if (GetParam() != "cuda") {  // Kernels run on the thread that waits, so this one blocks it.
    twin::launch(busy, 1, [&](index) {
      reading = true;
      for (int i = 0; i < 2000 && !finished; ++i)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      reading = false;
    });
  }
  const auto head = x.slice(range{0, 500});
  add(head.read_write(busy), 0);
  std::jthread reader;
  const gate closed(busy);
  add(head.read_write(busy), 1);
  reader = std::jthread([&] { EXPECT_EQ(head.to_vector(), counting(500, 1)); });
  do {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  } while (GetParam() != "cuda" && !reading);
  EXPECT_EQ(x.info().bytes, 4000);
  EXPECT_EQ(x.get(700), 700);
  EXPECT_FALSE(closed.was_passed());
  finished = true;
}

TEST_P(threads, eight_streams_share_one_input) {
  const auto ones = twin::matrix<int>::from(repeated(4096, 1), {64, 64});
  on_threads(8, [&](int t) {
    const twin::use current(stalled(gpu()));
    const twin::matrix<int> mine({64, 64});
    const twin::matrix<int> product({64, 64});
    mine.fill(t);
    {
      const auto a = ones.read();
      const auto b = mine.read();
      const auto c = product.overwrite();
      multiply(c.place(), a.view(), b.view(), c.view());
    }
    EXPECT_EQ(product.to_vector(), repeated(4096, 64 * t));
  });
}

TEST_P(threads, work_on_their_own_columns_of_one_array) {
  constexpr int rounds = 40;
  const twin::matrix<int> a({50, 4});
  on_threads(4, [&](int t) {
    const twin::stream stream(gpu());
    const auto column = a.column(t);
    for (int round = 0; round < rounds; ++round) {
      add(column.read_write(stream), 1);
      for (int i = 0; i < 50; ++i) column[i] += 1;
      if (round % 4 == t) column.prefetch(gpu());
      add(column.read_write(host), 1);
      ASSERT_EQ(seen_at(stream, column), repeated(50, 3 * (round + 1)));
    }
  });
  EXPECT_EQ(a.to_vector(), repeated(200, 3 * rounds));
}

TEST_P(threads, that_race_for_one_array_each_win_or_get_access_error) {
  const twin::vector<int> x(100);
  std::atomic<int> wins = 0;
  on_threads(4, [&](int t) {
    const twin::place at = t % 2 == 0 ? twin::place(host) : twin::stream(gpu());
    for (int round = 0; round < 200; ++round) {
      if (!throws<twin::access_error>([&] { add(x.read_write(at), 1); })) ++wins;
    }
  });
  EXPECT_GT(wins, 0);
  EXPECT_EQ(x.to_vector(), repeated(100, wins));
}

TEST_P(threads, a_first_transfer_does_not_store_to_pages_that_another_thread_writes) {
  constexpr index rows = 4096;
  for (int round = 0; round < 3; ++round) {
    const twin::matrix<int> a({rows, 1024});
    const auto right = a.slice(twin::all, range{512, 1024});
    right.fill(5, gpu());
    std::barrier start(2);
    on_threads(2, [&](int t) {
      if (t == 0) {
        const auto left = a.column(0).overwrite(host);
        start.arrive_and_wait();
        for (index i = 0; i < rows; ++i) left[i] = 1;
      } else {
        start.arrive_and_wait();
        right.read(host).close();
      }
    });
    EXPECT_EQ(total(a.column(0).to_vector()), rows);
    EXPECT_EQ(total(a.column(1023).to_vector()), 5 * rows);
  }
}

TEST_P(threads, evict_each_others_arrays_without_deadlock) {
  if (!has_memory()) GTEST_SKIP() << "the CPU evicts nothing";
  constexpr index count = 16'384;
  const auto budget = with_budget(gpu(), 8 * count * 4);
  on_threads(4, [&](int /*t*/) {
    const twin::stream stream(gpu());
    const std::array arrays{twin::vector<int>(count), twin::vector<int>(count),
                            twin::vector<int>(count), twin::vector<int>(count)};
    for (int round = 0; round < 10; ++round) {
      for (const auto& each : arrays) add(each.read_write(stream), 1);
    }
    for (const auto& each : arrays) EXPECT_TRUE(each.to_vector() == repeated(count, 10));
  });
}

TEST_P(threads, a_scope_may_close_on_another_thread) {
  const twin::vector<int> x(10);
  auto scope = x.overwrite(stalled(gpu()));
  std::jthread([held = std::move(scope)] { count_up(held); }).join();
  EXPECT_EQ(x.to_vector(), counting(10));
}

}  // namespace
}  // namespace twin_test
