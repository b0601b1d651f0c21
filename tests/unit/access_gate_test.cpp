#include "coherence/access_gate.hpp"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <thread>

namespace twin::detail {
namespace {

scope_entry host_use(index begin, index end, access_mode mode) {
  return {{1, {begin}, {end}}, mode, place_key::of(twin::host), source_line()};
}

bool makes_another_thread_wait(access_gate& gate, index begin, index end, access_mode mode) {
  bool waits = false;
  std::jthread([&] {
    const access_gate::lock held = gate.enter();
    waits = gate.must_wait(host_use(begin, end, mode));
  }).join();
  return waits;
}

TEST(access_gates, make_a_use_wait_for_a_claim_on_its_region_or_on_the_whole) {
  access_gate gate;
  const access_gate::lock held = gate.enter();
  const box part{1, {0}, {4}};
  {
    const access_gate::claim mine(gate, part);
    EXPECT_TRUE(gate.must_wait(host_use(3, 5, access_mode::read)));
    EXPECT_FALSE(gate.must_wait(host_use(4, 5, access_mode::read)));
    EXPECT_FALSE(gate.is_quiet());
  }
  EXPECT_TRUE(gate.is_quiet());
  const access_gate::claim all(gate, part, access_gate::claim::extent::whole_storage);
  EXPECT_TRUE(gate.must_wait(host_use(9, 9, access_mode::read)));
}

TEST(access_gates, make_only_other_threads_wait_for_a_reservation_and_only_if_one_writes) {
  access_gate gate;
  const box input{1, {0}, {4}};
  const box output{1, {4}, {8}};
  const std::array<access_gate::reservation::part, 2> parts{{{&input, false}, {&output, true}}};
  {
    const access_gate::reservation mine(gate, parts);
    EXPECT_FALSE(makes_another_thread_wait(gate, 0, 4, access_mode::read));
    EXPECT_TRUE(makes_another_thread_wait(gate, 3, 4, access_mode::overwrite));
    EXPECT_TRUE(makes_another_thread_wait(gate, 4, 5, access_mode::read));
    EXPECT_FALSE(makes_another_thread_wait(gate, 8, 9, access_mode::overwrite));
    const access_gate::lock held = gate.enter();
    EXPECT_FALSE(gate.must_wait(host_use(0, 8, access_mode::read_write)));
  }
  EXPECT_FALSE(makes_another_thread_wait(gate, 0, 8, access_mode::overwrite));
}

TEST(access_gates, make_a_thread_wait_for_an_older_reservation_behind_its_own) {
  access_gate gate;
  const box first{1, {0}, {4}};
  const box second{1, {4}, {8}};
  const std::array older_parts{access_gate::reservation::part{&first, true}};
  const std::array newer_parts{access_gate::reservation::part{&second, true}};
  const access_gate::reservation older(gate, older_parts);
  std::thread([&] {
    const access_gate::reservation newer(gate, newer_parts);
    const access_gate::lock held = gate.enter();
    EXPECT_TRUE(gate.must_wait(host_use(3, 5, access_mode::read)));
    EXPECT_FALSE(gate.must_wait(host_use(4, 5, access_mode::read)));
  }).join();
}

TEST(access_gates, are_not_quiet_while_a_scope_may_be_undone) {
  access_gate gate;
  const access_gate::lock held = gate.enter();
  int ticket = 0;
  {
    access_gate::scope token(gate, host_use(0, 4, access_mode::overwrite));
    EXPECT_TRUE(gate.is_quiet());
    token.set_undo({});
    ticket = token.keep();
  }
  EXPECT_FALSE(gate.is_quiet());
  {
    const access_gate::scope closing(gate, ticket);
  }
  EXPECT_TRUE(gate.is_quiet());
  EXPECT_TRUE(gate.scopes().empty());
}

bool is_admitted(const biased_mutex& mutex) {
  return static_cast<bool>(biased_mutex::read_section(mutex));
}

TEST(biased_mutexes, admit_a_habitual_reader_until_another_thread_locks) {
  if (thread_record::enrol() == nullptr) GTEST_SKIP() << "the system has no membarrier";
  biased_mutex mutex;
  EXPECT_FALSE(is_admitted(mutex));
  for (int i = 0; i < 16; ++i) {
    mutex.lock();
    mutex.unlock_after_read();
  }
  EXPECT_TRUE(is_admitted(mutex));
  {
    const std::scoped_lock own(mutex);
  }
  EXPECT_TRUE(is_admitted(mutex));
  std::jthread([&] {
    thread_record::enrol();
    EXPECT_FALSE(is_admitted(mutex));
    const std::scoped_lock other(mutex);
  }).join();
  EXPECT_FALSE(is_admitted(mutex));
}

TEST(biased_mutexes, never_show_a_reader_half_of_a_change) {
  if (thread_record::enrol() == nullptr) GTEST_SKIP() << "the system has no membarrier";
  for (int round = 0; round < 20; ++round) {
    biased_mutex mutex;
    std::array<int, 2> pair{};
    std::atomic<int> unlocked_reads{0};
    const auto read = [&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (const biased_mutex::read_section section{mutex}) {
          const int first = pair[0];
          ++unlocked_reads;
          ASSERT_EQ(first, pair[1]);
          continue;
        }
        mutex.lock();
        mutex.unlock_after_read();
      }
    };
    const std::array readers{std::jthread(read), std::jthread(read)};
    for (int change = 0; change < 3; ++change) {
      for (unlocked_reads = 0; unlocked_reads == 0;) std::this_thread::yield();
      const std::scoped_lock lock(mutex);
      ++pair[0];
      std::this_thread::yield();
      ++pair[1];
    }
  }
}

}  // namespace
}  // namespace twin::detail
