// Lifetimes and eviction in tight corners, on `sim`, where the order of events can be forced.

#include <gtest/gtest.h>
#include <malloc.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>
#include <twin/sim.hpp>

#include "memory/budget_guard.hpp"

namespace {

using namespace twin_test;
using twin::index;
using ints = twin::vector<int>;

twin::device gpu() { return twin::device::sim(); }

TEST(eviction, writes_back_although_no_staging_buffer_can_be_pinned) {
  constexpr index bytes = 5 * MiB;  // Too large to leave to the driver.
  const budget_guard limit(gpu(), bytes);
  const index pinned_limit = twin::pinned_memory_limit();
  twin::set_pinned_memory_limit(0);
  int reached = 0;
  for (int failing = 1; failing <= 12; ++failing) {
    twin::trim_caches();
    const ints victim = filled(bytes, failing, gpu());
    const auto before = twin::sim::call_count(gpu());
    twin::sim::fail_call(gpu(), failing);
    try {
      filled(bytes, 0, gpu());
    } catch (const twin::device_error& cause) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "fail_call", cause.what());
    }
    twin::sim::fail_call(gpu(), 0);
    reached += static_cast<int>(twin::sim::call_count(gpu()) - before >= failing);
    EXPECT_TRUE(is_all(victim, failing));
  }
  EXPECT_GE(reached, 6);
  twin::set_pinned_memory_limit(pinned_limit);
}

TEST(eviction, outlasts_another_threads_step_on_its_only_victim) {
  const budget_guard limit(gpu(), MiB);
  const ints victim = filled(MiB, 1, gpu());
  std::atomic<bool> waiting{false};
  {
    const auto scope = victim.read_write(gpu());
    twin::launch(gpu(), 1, [flag = &waiting](index /*i*/) {
      *flag = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    });
  }
  // The kernel runs when this thread waits for it, in the middle of opening its scope.
  const std::jthread writer([&] { victim.read_write(twin::host).close(); });
  while (!waiting) std::this_thread::yield();
  EXPECT_TRUE(is_all(filled(MiB, 2, gpu()), 2));
}

TEST(lifetime, a_mirror_does_not_remember_every_stream_that_has_read_it) {
  const auto heap_bytes = [] { return static_cast<index>(mallinfo2().uordblks); };
  const ints constant = filled(KiB, 1, twin::host);
  const auto upload_on_new_streams = [&](int count) {
    for (int i = 0; i < count; ++i) {
      const twin::stream stream(gpu());
      constant.prefetch(stream);
      constant.release(gpu());
    }
  };
  upload_on_new_streams(2000);
  const index before = heap_bytes();
  if (before == 0) GTEST_SKIP() << "a sanitizer has replaced the heap";
  upload_on_new_streams(4000);
  EXPECT_LT(heap_bytes() - before, MiB);
}

TEST(lifetime, a_buffer_outlasts_the_kernels_of_a_stream_that_was_dropped) {
  int seen = 0;
  {
    std::optional<twin::stream> stream(gpu());
    const twin::buffer<int, 1> memory(*stream, 1);
    twin::poke(memory.data(), 42);
    twin::launch(*stream, 1, [from = memory.data(), to = &seen](index i) { *to = from[i]; });
    stream.reset();
  }
  // Work on a dropped stream runs once enough others have been dropped.
  for (int i = 0; i < 300; ++i) twin::launch(twin::stream(gpu()), 1, [](index /*i*/) {});
  EXPECT_EQ(seen, 42);
}

TEST(lifetime, operations_on_two_streams_never_share_scratch_memory) {
  // A product into its own operand goes through scratch, of a size that the device keeps.
  constexpr index rows = 64 * KiB;
  const std::array streams{twin::stream(gpu()), twin::stream(gpu())};
  const auto twice = twin::matrix<int>::from({{2}}, gpu());
  for (int round = 0; round < 8; ++round) {
    const std::array columns{filled(4 * rows, 1, streams[0]).reshape(rows, 1),
                             filled(4 * rows, 10, streams[1]).reshape(rows, 1)};
    for (const int i : {0, 1}) twin::dot_into(columns.at(i), columns.at(i), twice, streams.at(i));
    EXPECT_TRUE(is_all(twin::add(columns[0], columns[1], gpu()).reshape(rows), 22));
    if (round == 3) twin::trim_caches();
  }
}

TEST(lifetime, trimming_waits_until_the_kept_scratch_memory_is_free) {
  // CUDA's pool gives back only memory whose free the host has seen done.
  constexpr index rows = 64 * KiB;
  const auto column = filled(4 * rows, 1, gpu()).reshape(rows, 1);
  const auto twice = twin::matrix<int>::from({{2}}, gpu());
  twin::trim_caches();
  bool ran = false;
  twin::launch(gpu(), 1, [flag = &ran](index /*i*/) { *flag = true; });
  twin::dot_into(column, column, twice, gpu());
  twin::trim_caches();
  EXPECT_TRUE(ran);
  twin::stream::default_of(gpu()).synchronize();
}

TEST(lifetime, pinned_blocks_that_are_long_unused_do_not_crowd_out_those_in_use) {
  const auto calls_to_pin = [](int blocks, index bytes) {
    const auto before = twin::sim::call_count(gpu());
    std::vector<twin::buffer<char, 1>> all;
    all.reserve(static_cast<std::size_t>(blocks));
    for (int i = 0; i < blocks; ++i) all.emplace_back(twin::host, bytes, twin::allocation::pinned);
    return twin::sim::call_count(gpu()) - before;
  };
  const twin::use current(gpu());
  twin::trim_caches();
  EXPECT_EQ(calls_to_pin(128, MiB), 128);
  EXPECT_EQ(calls_to_pin(4, 2 * MiB), 4);
  EXPECT_EQ(calls_to_pin(4, 2 * MiB), 0);
  twin::trim_caches();
}

TEST(lifetime, pinning_recovers_after_it_has_failed_many_times) {
  const twin::use current(gpu());
  const auto pinned = [] {
    return twin::buffer<char, 1>(twin::host, MiB, twin::allocation::pinned);
  };
  twin::trim_caches();
  for (int i = 0; i < 5; ++i) {
    twin::sim::fail_call(gpu(), 1);
    EXPECT_THROW(pinned(), twin::error);
  }
  twin::sim::fail_call(gpu(), 0);
  EXPECT_NO_THROW(pinned());
  twin::trim_caches();
}

TEST(lifetime, a_new_array_in_the_host_memory_of_a_dropped_one_holds_zeros) {
  const twin::device cpu = twin::device::cpu();
  twin::trim_caches();
  const auto address_of = [&](const ints& a) {
    const auto values = a.read(cpu);
    return values.data();
  };
  const int* const dropped = address_of(filled(MiB, 7, cpu));
  const ints next(MiB / 4);
  next[5] = 1;
  EXPECT_EQ(address_of(next), dropped);
  EXPECT_EQ(next.get(5), 1);
  EXPECT_EQ(std::ranges::count(next.to_vector(), 0), MiB / 4 - 1);
}

TEST(eviction, keeps_its_order_among_many_arrays_that_are_used_and_dropped_meanwhile) {
  constexpr int count = 1000;
  const budget_guard limit(gpu(), count * KiB);
  std::vector<ints> arrays;
  const auto add = [&] { arrays.push_back(filled(KiB, static_cast<int>(arrays.size()), gpu())); };
  for (int i = 0; i <= count; ++i) add();
  arrays[2].read(gpu()).close();
  arrays[3] = ints();
  for (int i = 0; i < 40; ++i) add();

  std::vector<int> evicted;
  for (int i = 0; i < std::ssize(arrays); ++i) {
    if (arrays[i].status(gpu()) == twin::status::uninitialized) evicted.push_back(i);
    EXPECT_TRUE(is_all(arrays[i], i));
  }
  std::vector<int> expected{0, 1};
  for (int i = 4; i <= 41; ++i) expected.push_back(i);
  EXPECT_EQ(evicted, expected);
}

[[noreturn]] void grow_behind_a_checked_scope() {
  setenv("TWIN_CHECK", "1", 1);
  const twin::stream stream(gpu());
  const ints values(8);
  values.reserve(16);
  values.fill(1, gpu());
  twin::stream::default_of(gpu()).synchronize();
  {
    const auto scope = values.read(stream);
    stream.synchronize();
  }
  values.resize(16);
  values.slice(twin::range{8, 16}).fill(5, gpu());
  const bool right = values.get(9) == 5 && twin::is_checking();
  std::_Exit(right && twin::finish_checks() == 0 ? 0 : 1);
}

TEST(lifetime, elements_added_after_a_scope_closed_are_not_its_stray_writes) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(grow_behind_a_checked_scope(), testing::ExitedWithCode(0), "");
}

}  // namespace
