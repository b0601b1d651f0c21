#include <gtest/gtest.h>

#include <vector>

#include "coherence/probe_predictor.hpp"
#include "coherence/stride_predictor.hpp"

namespace twin::detail {
namespace {

/// Reads through a cache that is filled as the predictor says, and keeps what was fetched.
struct predicted_reads {
  void read(index offset) {
    if (cache.find(offset) != nullptr) return;
    const progression run = predictor.missed(offset, cache, 4);
    fetched.push_back(run);
    cache.store({run, std::vector<std::byte>(unsigned_size(run.count * 4)), everything});
  }

  box everything{1, {}, {1 << 30}};
  read_cache cache{4};
  stride_predictor predictor;
  std::vector<progression> fetched;
};

TEST(stride_predictors, read_further_ahead_as_a_sweep_goes_on_up_to_a_limit) {
  predicted_reads reads;
  for (index i = 0; i < 600'000; ++i) reads.read(i);
  std::vector<index> counts;
  counts.reserve(reads.fetched.size());
  for (const progression& run : reads.fetched) counts.push_back(run.count);
  EXPECT_EQ(counts, (std::vector<index>{1, 16, 128, 1024, 8192, 65536, 262144, 262144, 262144}));
}

TEST(read_caches, give_the_memory_of_large_forgotten_windows_to_the_next_sweep) {
  predicted_reads reads;
  for (index i = 0; i < 100'000; ++i) reads.read(i);
  const std::byte* const first_large = reads.cache.find(10'000) - 4 * (10'000 - 9361);
  EXPECT_EQ(reads.cache.take_room(MiB).capacity(), 0U);

  reads.cache.invalidate(reads.everything);
  EXPECT_EQ(reads.cache.find(10'000), nullptr);
  EXPECT_EQ(reads.cache.take_room(4).capacity(), 0U);
  const std::vector<std::byte> room = reads.cache.take_room(256 * KiB);
  EXPECT_TRUE(room.empty());
  EXPECT_EQ(room.data(), first_large);
  EXPECT_EQ(reads.cache.take_room(MiB).capacity(), unsigned_size(MiB));
  EXPECT_EQ(reads.cache.take_room(MiB).capacity(), 0U);
}

TEST(stride_predictors, follow_a_backward_sweep_and_a_column) {
  predicted_reads backward;
  for (const index offset : {900, 899}) backward.read(offset);
  EXPECT_EQ(backward.fetched.back(), (progression{899, -1, 16}));
  predicted_reads column;
  for (const index offset : {5, 105, 205}) column.read(offset);
  EXPECT_EQ(column.fetched.back(), (progression{205, 100, 16}));
}

TEST(stride_predictors, fetch_single_elements_for_scattered_reads_and_for_pivots) {
  predicted_reads scattered;
  for (index i = 1; i < 50; ++i) scattered.read(i * i * 7);
  predicted_reads pivots;
  for (index i = 0; i < 49; ++i) {
    pivots.read(i * 101);
    pivots.cache.invalidate(pivots.everything);
  }
  for (const predicted_reads* reads : {&scattered, &pivots}) {
    EXPECT_EQ(std::ranges::count(reads->fetched, 1, &progression::count), 49);
  }
}

/// The misses of a loop that reads `probes` after each of `steps` steps on a device.
int misses_of(probe_predictor& predictor, const std::vector<index>& probes, int steps,
              std::uint64_t& step, std::vector<index>& last_guess) {
  int misses = 0;
  for (int i = 0; i < steps; ++i) {
    ++step;
    last_guess.clear();
    for (const index probe : probes) {
      if (std::ranges::count(last_guess, probe) > 0) continue;
      ++misses;
      const std::span<const index> guess = predictor.missed(probe, step);
      last_guess.insert(last_guess.end(), guess.begin(), guess.end());
    }
  }
  return misses;
}

TEST(probe_predictors, learn_the_elements_of_a_loop_and_unlearn_them) {
  probe_predictor predictor;
  std::uint64_t step = 0;
  std::vector<index> guess;
  EXPECT_EQ(misses_of(predictor, {7, 90, 33}, 4, step, guess), 12);
  EXPECT_EQ(misses_of(predictor, {7, 90, 33}, 10, step, guess), 10);
  EXPECT_EQ(guess, (std::vector<index>{90, 33}));
  misses_of(predictor, {7}, 40, step, guess);
  EXPECT_TRUE(guess.empty());
}

TEST(probe_predictors, leave_a_loop_with_many_elements_alone) {
  probe_predictor predictor;
  std::uint64_t step = 0;
  std::vector<index> guess;
  EXPECT_EQ(misses_of(predictor, {1, 4, 9, 16, 25, 36, 49, 64, 81}, 10, step, guess), 90);
}

}  // namespace
}  // namespace twin::detail
