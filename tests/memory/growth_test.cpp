// Costs that must not grow with what an array has been through.

#include <chrono>

#include "support/checks.hpp"

namespace twin_test {
namespace {

using twin::host;
using twin::range;

TWIN_GPU_SUITE(growth);

/// The quickest of several batches, which a busy machine disturbs least.
double seconds_for_interior_scopes(const twin::device& device, bool fill_first) {
  constexpr index n = 2000;
  const twin::matrix<float> u({n, n});
  if (fill_first) u.fill(0, device);
  for (index k = 0; k < n; ++k) {
    for (const index edge : {index{0}, n - 1}) u(edge, k) = u(k, edge) = 1;
  }
  const auto interior = u.slice(range{1, n - 1}, range{1, n - 1});
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int batch = 0; batch < 30; ++batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 50; ++i) {
      u.read(device).close();
      interior.read_write(device).close();
    }
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  EXPECT_EQ(total(u.to_vector()), 4 * (n - 1));
  return best.count();
}

TEST_P(growth, scopes_do_not_pay_for_logged_writes_outside_them) {
  if (twin::is_checking()) GTEST_SKIP() << "checked mode compares the data at every scope";
  EXPECT_LT(seconds_for_interior_scopes(gpu(), false),
            20 * seconds_for_interior_scopes(gpu(), true));
}

TEST_P(growth, appending_moves_each_frame_a_bounded_number_of_times) {
  constexpr index frame = MiB / 4 / 4;
  constexpr int frames = 200;
  for (const twin::place& at : {twin::place(gpu()), twin::place(host)}) {
    const twin::matrix<int> film({0, frame});
    const void* address = nullptr;
    index frames_moved = 0;
    for (int i = 0; i < frames; ++i) {
      film.resize(i + 1);
      film.row(i).fill(i, at);
      const auto first = film.row(0).read(at);
      if (std::exchange(address, first.data()) != first.data()) frames_moved += i;
    }
    EXPECT_LE(frames_moved, 3 * frames);
    EXPECT_EQ(film.column(frame - 1).to_vector(), counting(frames));
  }
}

TEST_P(growth, headroom_neither_passes_the_budget_nor_evicts) {
  const twin::device device = fresh_sims(1)[0];
  const auto budget = with_budget(device, 64 * MiB);
  const auto bystander = counted_at(device, MiB);
  const twin::vector<char> x(MiB);
  x.fill(1, device);
  for (const index size : {2 * MiB, 24 * MiB, 32 * MiB}) x.resize(size);
  EXPECT_EQ(bystander.status(device), twin::status::synchronized);
  EXPECT_EQ(x.status(device), twin::status::synchronized);
}

TEST_P(growth, a_few_busy_rows_never_pin_the_whole_array_but_many_rows_do) {
  if (twin::is_checking()) GTEST_SKIP() << "checked mode pins copies of its own";
  twin::trim_caches();
  const index before = twin::pinned_memory_in_use();
  const twin::matrix<int> a({4096, 4096});
  a.fill(0, gpu());
  const auto round_trip = [&](index row, int value) {
    set_all(a.row(row).overwrite(host), value);
    add(a.row(row).read_write(gpu()), 1);
    ASSERT_EQ(a.row(row).read(host)[4095], value + 1);
  };
  for (int step = 0; step < 400; ++step) round_trip(index{step % 3} * 2000, step);
  EXPECT_LE(twin::pinned_memory_in_use() - before, 16 * MiB);
  for (int row = 0; row < 300; ++row) round_trip(row, row);
  EXPECT_GE(twin::pinned_memory_in_use() - before, 64 * MiB);
}

TEST_P(growth, wrapped_memory_is_pinned_only_on_request_and_until_it_is_detached) {
  if (twin::is_checking()) GTEST_SKIP() << "checked mode pins copies of its own";
  ints mine = counting(16 * MiB);
  const auto x = twin::vector<int>::wrap(mine.data(), std::ssize(mine), host);
  const auto round_trip = [&] {
    add(x.read_write(gpu()), 1);
    x.prefetch(host);
    x.read_write(host).close();
    twin::trim_caches();
    return twin::pinned_memory_in_use();
  };
  twin::trim_caches();
  const index before = twin::pinned_memory_in_use();
  for (int i = 0; i < 3; ++i) EXPECT_LT(round_trip() - before, 32 * MiB);
  EXPECT_FALSE(x.pin(host));
  {
    const auto limit = with_pinned_limit(0);
    EXPECT_FALSE(x.pin(gpu()));
  }
  EXPECT_TRUE(x.pin(gpu()));
  EXPECT_GE(round_trip() - before, 64 * MiB);
  x.prefetch(gpu());
  x.detach(host);
  twin::trim_caches();
  EXPECT_EQ(mine.back(), 16 * MiB + 3);
}

TEST(lost_devices, leave_the_healthy_elements_of_a_fragmented_array_usable) {
  const std::vector<twin::device> devices = fresh_sims(3);
  const twin::device& healthy = devices[0];
  const twin::device& doomed = devices[2];
  constexpr index count = 40'000;
  const auto x = counted_at(healthy, count);
  add(x.slice(range{0, 1}).read_write(doomed), 1);
  twin::sim::fail_call(doomed, 1, twin::sim::failure::sticky);
  EXPECT_ERROR(device_error, x.get(0));

  for (index i = 2; i < count; i += 2) set_all(x.slice(range{i, i + 1}).overwrite(host), -1);
  EXPECT_LT(x.info().pieces, 20'000);
  EXPECT_EQ(x.slice(range{1, 5}).to_vector(), (ints{1, -1, 3, -1}));
  EXPECT_ERROR(device_error, x.get(0));
  x.resize(2 * count);
  EXPECT_ERROR(device_error, x.to_vector());
  x.fill(7, healthy);
  EXPECT_TRUE(x.to_vector() == repeated(2 * count, 7));
}

}  // namespace
}  // namespace twin_test
