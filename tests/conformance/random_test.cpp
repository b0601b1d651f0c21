// Seeded random programs and copies against plain references, with and without failing devices.
// TWIN_TEST_ROUNDS multiplies the number of seeds.

#include <thread>

#include "conformance/copy_ends.hpp"
#include "support/checks.hpp"
#include "support/random_program.hpp"

namespace twin_test {
namespace {

using twin::device;

TWIN_DEVICE_SUITE(random_programs);

/// Runs `count` seeds, stops at the first mismatch, and adds up the results.
program_result run_seeds(program_options options, int count) {
  program_result sum;
  for (int i = 0; i < seeds(count) && sum.mismatch.empty(); ++i, ++options.seed) {
    twin::sim::seed(options.seed);
    const program_result result = run_program(options);
    sum.mismatch = result.mismatch;
    sum.exact_counts += result.exact_counts;
    sum.refusals += result.refusals;
    sum.swapped += result.swapped;
    sum.logged += result.logged;
  }
  EXPECT_TRUE(sum.mismatch.empty()) << sum.mismatch;
  for (const device& each : options.devices) EXPECT_EQ(twin::memory_in_use(each), 0);
  return sum;
}

TEST_P(random_programs, see_the_values_of_one_plain_array) {
  EXPECT_GT(run_seeds({.seed = 1000, .devices = {gpu()}}, 40).refusals, 40);
}

TEST_P(random_programs, of_scopes_move_exactly_the_stale_elements_of_each_box) {
  const program_result result =
      run_seeds({.seed = 2000, .devices = {gpu()}, .elements = false, .copies = false}, 30);
  EXPECT_EQ(result.exact_counts > 200, has_memory()) << result.exact_counts;
}

TEST_P(random_programs, agree_when_nothing_may_be_pinned) {
  const auto limit = with_pinned_limit(0);
  run_seeds({.seed = 3000, .devices = {gpu()}}, 15);
}

TEST_P(random_programs, agree_on_arrays_large_enough_to_be_pinned_or_staged) {
  run_seeds({.seed = 4000, .steps = 50, .devices = {gpu()}, .most_elements = 100'000}, 2);
  const auto limit = with_pinned_limit(0);
  run_seeds({.seed = 4500, .steps = 50, .devices = {gpu()}, .most_elements = 100'000}, 1);
}

TEST_P(random_programs, agree_across_several_devices) {
  // sim:2 and sim:3 are peers; every other pair copies through the host.
  run_seeds({.seed = 5000, .devices = {gpu(), device::sim(2), device::sim(3)}}, 30);
  run_seeds({.seed = 6000, .devices = {device::sim(2), gpu()}, .elements = false, .copies = false},
            15);
}

TEST_P(random_programs, agree_when_elements_are_exchanged) {
  const program_result result =
      run_seeds({.seed = 8000, .devices = {gpu(), device::sim(2)}, .exchanges = true}, 6);
  EXPECT_GT(result.logged, 4);
  if (twin::is_checking()) return;  // Checked mode logs them all.
  EXPECT_GT(result.swapped, 4);
}

TEST_P(random_programs, agree_when_several_threads_share_the_devices) {
  const std::vector devices{gpu(), device::sim(2)};
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (std::uint64_t t = 0; t < 4; ++t) {
    threads.emplace_back([&devices, t] {
      for (int i = 0; i < seeds(4); ++i) {
        const auto result = run_program({.seed = 7000 + 1000 * t + i, .devices = devices});
        ASSERT_TRUE(result.mismatch.empty()) << result.mismatch;
      }
    });
  }
}

/// Runs one program once for each call that it makes to its first device, with that call failing.
void fail_each_call(std::uint64_t seed, twin::sim::failure how) {
  const bool sticky = how == twin::sim::failure::sticky;
  std::vector<device> devices = fresh_sims(3);
  int failed_calls = 0;
  bool reached = true;
  for (index n = 1; reached; ++n) {
    if (sticky) devices = fresh_sims(3);
    const device victim = devices.front();
    index failing_call = 0;
    const auto begin = [&] {
      failing_call = twin::sim::call_count(victim) + n;
      twin::sim::fail_call(victim, n, how);
    };
    const auto end = [&] {
      reached = twin::sim::call_count(victim) >= failing_call;
      twin::sim::fail_call(victim, 0);
    };
    twin::sim::seed(seed);
    const program_result result = run_program(
        {.seed = seed,
         .steps = 50,
         .devices = {devices.begin(), devices.begin() + 1 + static_cast<index>(seed % 3)},
         .most_elements = 60,
         .begin_failures = begin,
         .end_failures = end,
         .may_lose_data = sticky});
    ASSERT_TRUE(result.mismatch.empty()) << "with call " << n << " failing, " << result.mismatch;
    for (const device& each : devices) {
      ASSERT_EQ(twin::memory_in_use(each), 0) << "seed " << seed << ", call " << n;
    }
    failed_calls += result.failed_calls;
  }
  EXPECT_GT(failed_calls, 0) << "seed " << seed;
}

TEST(failing_devices, a_failed_call_changes_no_value_and_leaks_nothing) {
  for (int seed = 0; seed < seeds(6) && !HasFailure(); ++seed) {
    fail_each_call(seed, twin::sim::failure::passing);
  }
}

TEST(failing_devices, data_lost_in_a_fault_is_never_returned_stale) {
  for (int seed = 0; seed < seeds(6) && !HasFailure(); ++seed) {
    fail_each_call(seed, twin::sim::failure::sticky);
  }
}

TEST(failing_devices, an_exchange_that_fails_changes_nothing) {
  using twin::sim::failure;
  for (const failure how : {failure::passing, failure::sticky}) {
    int failures = 0;
    for (index n = 1; n <= 8; ++n) {
      const device victim = fresh_sims(1)[0];
      const twin::vector<int> x(3);
      set_all(x.overwrite(twin::stream(victim)), 9);
      twin::sim::fail_call(victim, n, how);
      const bool failed = did_throw<twin::device_error>([&] { ASSERT_EQ(x.exchange(1, 4), 9); });
      failures += static_cast<int>(failed);
      twin::sim::fail_call(victim, 0);
      const bool lost = did_throw<twin::device_error>([&] {
        ASSERT_EQ(x.get(1), failed ? 9 : 4);
        ASSERT_EQ(seen_at(victim, x)[1], failed ? 9 : 4);
      });
      EXPECT_TRUE(!lost || how == failure::sticky) << "call " << n;
    }
    EXPECT_GT(failures, 0);
  }
}

TWIN_DEVICE_SUITE(random_copies);

void copy_between_every_pair(copy_options options, int rounds) {
  for (int round = 0; round < seeds(rounds); ++round) {
    for (const end_kind from : end_kinds) {
      for (const end_kind to : end_kinds) {
        ++options.seed;
        const std::string mismatch = try_random_copy(from, to, options);
        ASSERT_TRUE(mismatch.empty()) << mismatch;
      }
    }
  }
}

void copy_within_each_kind(copy_options options, int rounds) {
  options.overlap = true;
  for (int round = 0; round < seeds(rounds); ++round) {
    for (const end_kind kind : end_kinds) {
      ++options.seed;
      const std::string mismatch = try_random_copy(kind, kind, options);
      ASSERT_TRUE(mismatch.empty()) << mismatch;
    }
  }
}

TEST_P(random_copies, between_every_pair_of_ends_agree_with_a_loop) {
  copy_between_every_pair({.seed = 1'000'000, .devices = {gpu()}}, 15);
}

TEST_P(random_copies, between_devices_agree_with_a_loop) {
  copy_between_every_pair({.seed = 2'000'000, .devices = {gpu(), device::sim(2), device::sim(3)}},
                          8);
}

TEST_P(random_copies, that_overlap_behave_as_memmove) {
  copy_within_each_kind({.seed = 3'000'000, .devices = {gpu()}}, 60);
}

TEST_P(random_copies, agree_when_nothing_may_be_pinned) {
  const auto limit = with_pinned_limit(0);
  copy_between_every_pair({.seed = 4'000'000, .devices = {gpu()}, .bytes = 100'000}, 1);
}

TEST_P(random_copies, large_enough_for_several_threads_agree_with_a_loop) {
  const auto threads = with_threads(4);
  copy_options options{
      .seed = 5'000'000, .devices = {gpu(), gpu(), device::sim(2)}, .bytes = 9 * MiB};
  for (int round = 0; round < seeds(1); ++round) {
    for (const end_kind near : {end_kind::pageable, end_kind::array}) {
      for (const end_kind far : {end_kind::device_memory, end_kind::texture}) {
        for (const auto& [from, to] : {std::pair(near, far), std::pair(far, near)}) {
          ++options.seed;
          const std::string mismatch = try_random_copy(from, to, options);
          ASSERT_TRUE(mismatch.empty()) << mismatch;
        }
      }
    }
  }
}

}  // namespace
}  // namespace twin_test
