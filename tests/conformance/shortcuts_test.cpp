// Paths that only save time. Each must be taken where it should be, and change no value.

#include <random>
#include <thread>

#include "support/checks.hpp"

namespace twin_test {
namespace {

using twin::host;
using twin::range;

TWIN_GPU_SUITE(shortcuts);

TEST_P(shortcuts, a_loop_that_reads_and_clears_every_element_keeps_reading_ahead) {
  const twin::vector<int> bins(1000);
  for (int round = 0; round < 20; ++round) {
    add(bins.read_write(gpu()), round);
    const meter link;
    for (index i = 0; i < bins.size(); ++i) {
      ASSERT_EQ(bins.get(i), round);
      bins[i] = 0;
    }
    ASSERT_LE(link.so_far().transfers, 8) << "round " << round;
  }
}

TEST_P(shortcuts, elements_that_are_read_after_every_step_come_down_together) {
  const auto a = counted_at(gpu(), twin::shape(40, 50));
  const twin::stream on(gpu());
  ints plain = counting(2000);
  const auto run = [&](int steps, const std::vector<index>& probes) {
    const meter link;
    for (int step = 0; step < steps; ++step) {
      if (step == 5) stall(on);
      add(a.read_write(on), 3);
      for (int& value : plain) value += 3;
      for (const index at : probes) {
        EXPECT_EQ(a.get(at / 50, at % 50), plain[at]) << "step " << step;
        // The first write is to an element that has been fetched already.
        if (at == probes.front() && step % 7 == 0) a(2, 7) = plain[107] = -step;
        a(0, 1) = plain[1] = step;
      }
    }
    return link.so_far();
  };
  run(5, {1900, 33, 640, 1207});
  const twin::transfer_stats steady = run(64, {1900, 33, 640, 1207});
  EXPECT_EQ(steady.bytes_to_host, 64 * 4 * 4);
  EXPECT_EQ(steady.host_waits, 62 + 2 * 4);

  run(40, {1900, 33, 107, 1207});
  run(40, {1900});
  EXPECT_EQ(run(10, {1900}).bytes_to_host, 10 * 4);
  EXPECT_EQ(a.to_vector(), plain);
}

TEST_P(shortcuts, such_elements_are_not_read_under_a_writer_or_past_the_end) {
  twin::vector<int> x = counted_at(gpu(), 1000);
  const auto step = [&](int done) {
    add(x.read_write(gpu()), 1);
    EXPECT_EQ(x.get(10), 10 + done);
    EXPECT_EQ(x.get(900), 900 + done);
  };
  for (int done = 1; done <= 8; ++done) step(done);
  {
    const auto upper = x.slice(range{500, 1000}).read_write(gpu());
    add(x.slice(range{0, 500}).read_write(gpu()), 1);
    EXPECT_EQ(x.get(10), 19);
    add(upper, 1);
  }
  EXPECT_EQ(x.get(900), 909);
  for (int done = 10; done <= 18; ++done) step(done);
  x.resize(20);
  add(x.read_write(gpu()), 1);
  meter link;
  EXPECT_EQ(x.get(10), 29);
  EXPECT_EQ(link.take(), down(4));
}

TEST(shortcuts_on_sim, a_failed_fetch_of_several_elements_leaves_no_wrong_value) {
  const twin::device gpu = fresh_sims(1)[0];
  const auto x = counted_at(gpu, 1000);
  int failures = 0;
  for (int step = 1; step <= 80; ++step) {
    add(x.read_write(twin::stream(gpu)), 1);
    if (step % 10 == 0) twin::sim::fail_call(gpu, step / 10);
    failures +=
        static_cast<int>(did_throw<twin::device_error>([&] { static_cast<void>(x.get(5)); }));
    twin::sim::fail_call(gpu, 0);
    for (const int at : {5, 700, 90}) ASSERT_EQ(x.get(at), at + step);
  }
  EXPECT_GE(failures, 3);
}

TEST_P(shortcuts, a_host_read_takes_each_large_part_as_its_kernel_ends) {
  constexpr index part = MiB;
  const twin::vector<int> x(3 * part + 5);
  const twin::stream on(gpu());
  x.fill(0, on);
  const auto write = [&] {
    stall(on);
    for (index at = 0; at < 3 * part; at += part) {
      count_up(x.slice(range{at, at + part}).overwrite(on), static_cast<int>(at));
    }
    count_up(x.slice(range{3 * part, x.size()}).overwrite(on), 3 * part);
  };
  write();
  meter link;
  EXPECT_TRUE(x.to_vector() == counting(x.size()));
  EXPECT_EQ(link.take(), down(4 * x.size()));

  write();
  x.read(host).close();
  if (!twin::is_checking() && GetParam() == "sim") {
    EXPECT_EQ(link.so_far().transfers, 4);
  }
  link.take();

  write();
  on.synchronize();
  EXPECT_TRUE(x.to_vector() == counting(x.size()));
  EXPECT_EQ(link.so_far().transfers, 1);
}

TEST_P(shortcuts, a_long_column_is_spread_into_the_mirror_by_many_threads) {
  const auto many = with_threads(8);
  constexpr index rows = 140'000;
  const auto a = counted_at(gpu(), twin::shape(rows, 40));
  ints expected = a.to_vector();
  const twin::stream on(gpu());
  stall(on);
  count_up(a.column(5).overwrite(on), -1, -1);
  for (index i = 0; i < rows; ++i) expected[i * 40 + 5] = static_cast<int>(-1 - i);
  meter link;
  EXPECT_TRUE(a.to_vector() == expected);
  EXPECT_EQ(link.take(), down(4 * rows));
}

/// `c = a b`, where `a` is large enough to go up in bands. Small integers keep every sum exact.
struct banded_product {
  static constexpr index m = 600;
  static constexpr index k = 4096;
  static constexpr index n = 3;

  twin::matrix<double> a{{m, k}};
  twin::matrix<double> b{{k, n}};
  twin::matrix<double> c{{m, n}};
  std::vector<double> expected = std::vector<double>(m * n);

  banded_product() {
    std::minstd_rand random(1);
    const auto left = a.overwrite(host);
    const auto right = b.overwrite(host);
    double* const x = left.data();
    double* const y = right.data();
    for (index i = 0; i < k * n; ++i) y[i] = static_cast<double>(random() % 7);
    for (index i = 0; i < m * k; ++i) {
      x[i] = static_cast<double>(random() % 5);
      for (index j = 0; j < n; ++j) expected[i / k * n + j] += x[i] * y[i % k * n + j];
    }
  }

  void leave_on_host() const {
    a.read_write(host).close();
    b.read_write(host).close();
  }
};

TEST_P(shortcuts, a_product_begins_while_its_operand_is_going_up) {
  const banded_product p;
  const auto check = [&](const std::function<twin::matrix<double>()>& product, index transfers) {
    p.leave_on_host();
    p.c.fill(-1, gpu());
    meter link;
    const twin::matrix<double> c = product();
    EXPECT_EQ(link.so_far().transfers, transfers);
    EXPECT_EQ(link.take(), up(8 * (p.a.size() + p.b.size())));
    EXPECT_EQ(c.to_vector(), p.expected);
  };
  check([&] { return twin::dot(p.a, p.b); }, 4);
  check([&] { return twin::dot(p.b.transposed(), p.a.transposed()).transposed(); }, 4);
  check([&] { return twin::dot_into(p.c, p.a, p.b), p.c; }, 4);

  // A conflict in the last band must be found before the first is written.
  p.leave_on_host();
  p.c.fill(-1, gpu());
  {
    const auto last_row = p.c.row(banded_product::m - 1).read(host);
    EXPECT_ERROR(access_error, twin::dot_into(p.c, p.a, p.b));
  }
  EXPECT_EQ(p.c.to_vector(), std::vector<double>(p.expected.size(), -1));
}

TEST_P(shortcuts, a_product_never_uploads_the_result_that_it_overwrites) {
  // The columns of a reshaped vector are interleaved, so no band of them is a box of its storage.
  const banded_product p;
  const twin::vector<double> flat(p.c.size());
  flat.fill(-1, host);
  const auto c = flat.reshape(twin::shape(banded_product::n, banded_product::m));
  meter link;
  twin::dot_into(c, p.b.transposed(), p.a.transposed());
  EXPECT_EQ(link.take(), up(8 * (p.a.size() + p.b.size())));
  EXPECT_EQ(c.transposed().to_vector(), p.expected);
}

TEST_P(shortcuts, a_product_in_bands_needs_no_memory_but_that_of_its_operands) {
  // A last band of one row times one column would be an inner product, with sums of its own.
  constexpr index m = 513;
  constexpr index k = 8192;
  const twin::matrix<float> a({m, k});
  const twin::matrix<float> b({k, 1});
  const twin::matrix<float> c({m, 1});
  for (const auto& each : {a, b, c}) each.prefetch(gpu());
  const auto rest = twin::vector<char>(8 * MiB).read(gpu());  // Bands need a budget with room.
  const auto budget = with_budget(gpu(), twin::memory_in_use(gpu()));
  a.fill(2, host);
  b.fill(3, host);
  const meter link;
  twin::dot_into(c, a, b, gpu());
  EXPECT_EQ(link.so_far().transfers, 3);
  EXPECT_EQ(c.to_vector(), std::vector<float>(m, 6 * k));
}

TEST(shortcuts_on_sim, a_product_in_bands_that_fails_changes_nothing) {
  const banded_product p;
  const twin::device gpu = fresh_sims(1)[0];
  int failures = 0;
  for (index call = 1;; ++call) {
    p.leave_on_host();
    p.c.fill(-1, gpu);
    const index before = twin::sim::call_count(gpu);
    twin::sim::fail_call(gpu, call);
    const bool threw = did_throw<twin::error>([&] { twin::dot_into(p.c, p.a, p.b, gpu); });
    twin::sim::fail_call(gpu, 0);
    const bool reached = twin::sim::call_count(gpu) - before >= call;
    failures += static_cast<int>(threw);
    ASSERT_EQ(p.c.to_vector(), threw ? std::vector<double>(p.expected.size(), -1) : p.expected)
        << "call " << call;
    if (!reached) break;
  }
  EXPECT_GT(failures, 3);
}

}  // namespace
}  // namespace twin_test
