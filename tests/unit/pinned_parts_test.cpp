// Arrays that are too large for the limit, or to be pinned in one go.

#include <cstring>

#include "device/registry.hpp"
#include "memory/device_block.hpp"
#include "support/checks.hpp"
#include "support/dice.hpp"

namespace twin_test {
namespace {

using twin::host;
using twin::range;

class pinning_in_parts : public on_every_device {
 protected:
  static constexpr index rows = 1700;
  static constexpr index columns = 10007;  // So that chunks end inside rows.
  static constexpr index row_bytes = columns * index{sizeof(int)};
  static constexpr index chunk = 2 * MiB;

  void SetUp() override {
    on_every_device::SetUp();
    if (twin::is_checking()) GTEST_SKIP() << "checked mode pins copies of its own";
    twin::trim_caches();
    before_ = twin::pinned_memory_in_use();
  }

  /// An array that is zero and current on the host. A tight limit makes it pin in parts.
  [[nodiscard]] twin::matrix<int> large_array(index room) const {
    twin::set_pinned_memory_limit(before_ + room);
    twin::matrix<int> a({rows, columns});
    a.read_write(host).close();
    return a;
  }

  /// Without the staging buffers.
  [[nodiscard]] index pinned() const {
    twin::trim_caches();
    return twin::pinned_memory_in_use() - before_;
  }

  /// The host's memory, as a scope on all of it leaves it.
  static const int* address_after_scope(const twin::matrix<int>& a) {
    const auto values = a.read(host);
    return values.data();
  }

  /// Whether the driver takes a plain `cudaMemcpy` of these bytes.
  static bool program_can_copy(const int* from, index bytes) {
    using namespace twin::detail;
    const twin::place at = gpu();
    const queue& on = *at.queue();
    const scratch to(on, bytes);
    auto* const source = reinterpret_cast<std::byte*>(const_cast<int*>(from));
    const bool taken = on.device().driver().try_dma(
        on.handle(), {{memory_kind::pageable, source}, {memory_kind::device, to.data()}, bytes});
    on.synchronize();
    return taken;
  }

  /// Sends the array up in bands, and gives the number of times that the host waited.
  static index stream_up(const twin::matrix<int>& a) {
    const meter moved;
    for (index first = 0; first < rows; first += 100) {
      a.slice(range{first, first + 100}, twin::all).force_copy_to(gpu());
    }
    return moved.so_far().host_waits;
  }

 private:
  index before_ = 0;
  at_exit restore_limit_ = with_pinned_limit(twin::pinned_memory_limit());
};

INSTANTIATE_TEST_SUITE_P(devices, pinning_in_parts, testing::ValuesIn(tested_gpus()),
                         [](const auto& run) { return run.param; });

TEST_P(pinning_in_parts, follow_the_rows_that_move_up_to_the_limit) {
  const auto a = large_array(20 * MiB);
  for (int step = 0; step < 50; ++step) a.row(step % 2 * 900).force_copy_to(gpu());
  EXPECT_EQ(pinned(), 0);
  a.slice(range{1000, 1100}, twin::all).prefetch(gpu());
  EXPECT_GE(pinned(), 100 * row_bytes - chunk);
  EXPECT_LE(pinned(), 100 * row_bytes + 2 * chunk);
  a.prefetch(gpu());
  EXPECT_EQ(pinned(), 20 * MiB);
  EXPECT_FALSE(a.pin(gpu()));
  EXPECT_EQ(pinned(), 20 * MiB);
}

TEST_P(pinning_in_parts, are_one_registration_if_the_limit_has_room_for_a_modest_array) {
  const auto a = large_array(100 * MiB);
  const int* const data = address_after_scope(a);
  a.slice(range{0, 200}, twin::all).prefetch(gpu());
  EXPECT_EQ(pinned(), rows * row_bytes);
  EXPECT_TRUE(program_can_copy(data, rows * row_bytes));
  EXPECT_EQ(stream_up(a), 0);
}

TEST_P(pinning_in_parts, stream_without_a_wait_and_merge_for_a_scope_on_them_all) {
  const auto a = large_array(20 * MiB);
  const int* const data = address_after_scope(a);
  a.slice(range{0, 100}, twin::all).prefetch(gpu());
  twin::set_pinned_memory_limit(1024 * MiB);
  stream_up(a);
  EXPECT_EQ(pinned(), rows * row_bytes);
  EXPECT_EQ(stream_up(a), 0);
  EXPECT_FALSE(program_can_copy(data, rows * row_bytes)) << "the driver's rule has changed";
  EXPECT_TRUE(program_can_copy(address_after_scope(a), rows * row_bytes));
  EXPECT_EQ(pinned(), rows * row_bytes);
  EXPECT_EQ(stream_up(a), 0);
}

TEST_P(pinning_in_parts, never_end_inside_an_open_host_scope) {
  const auto a = large_array(20 * MiB);
  {
    const auto values = a.read(host);
    stream_up(a);
    EXPECT_EQ(pinned(), 0);
    EXPECT_TRUE(program_can_copy(values.data(), rows * row_bytes));
  }
  stream_up(a);
  EXPECT_EQ(pinned(), 20 * MiB);
  EXPECT_TRUE(program_can_copy(address_after_scope(a), rows * row_bytes));
  EXPECT_EQ(pinned(), 0);
}

TEST_P(pinning_in_parts, are_not_pinned_again_and_again_between_host_scopes) {
  const auto a = large_array(8 * MiB);
  const auto front = a.slice(range{0, 300}, twin::all);
  index pinned_late = 0;
  for (int pass = 0; pass < 32; ++pass) {
    front.force_copy_to(gpu());
    const index now = pinned();
    if (pass == 0) {
      EXPECT_GT(now, 0);
    }
    if (pass >= 16) pinned_late += now;
    front.read(host).close();
  }
  EXPECT_LE(pinned_late, 2 * 300 * row_bytes);
}

TEST_P(pinning_in_parts, carry_any_box_in_either_direction) {
  const auto a = large_array(24 * MiB);
  ints model(rows * columns);
  dice roll(7);
  index most_pinned = 0;
  for (int step = 1; step <= seeds(60); ++step) {
    if (step % 10 == 0) most_pinned = std::max(most_pinned, pinned());
    const index top = roll.between(0, rows - 1);
    const index bottom = std::min(rows, top + roll.between(1, 250));
    const index left = roll.one_in(2) ? 0 : roll.between(0, columns - 1);
    const index right = left == 0 ? columns : std::min(columns, left + roll.among({1, 40, 6000}));
    const auto part = a.slice(range{top, bottom}, range{left, right});
    ints values = counting(part.size(), step * 1000);
    const auto row_of = [&](index i) { return &model[(top + i) * columns + left]; };
    const auto width = static_cast<std::size_t>(right - left) * sizeof(int);
    for (index i = 0; i < bottom - top; ++i) {
      std::memcpy(row_of(i), &values[i * (right - left)], width);
    }
    if (roll.one_in(2)) {
      twin::copy(values, part, host);
      part.read_write(gpu()).close();  // The host's copy goes stale, so these come back.
    } else {
      twin::copy(values, part, gpu());
      twin::place(gpu()).stream().synchronize();
    }
    if (roll.one_in(3)) continue;
    if (roll.one_in(2)) part.prefetch(host);
    if (roll.one_in(2)) continue;
    const auto seen = part.read(host);
    for (index i = 0; i < bottom - top; ++i) {
      ASSERT_EQ(std::memcmp(&seen(i, 0), row_of(i), width), 0) << "step " << step;
    }
    ASSERT_TRUE(program_can_copy(&seen(0, 0), (bottom - top - 1) * row_bytes + width));
  }
  EXPECT_GT(most_pinned, 0);
  EXPECT_LE(most_pinned, 24 * MiB);
  EXPECT_EQ(std::memcmp(address_after_scope(a), model.data(), rows * row_bytes), 0);
}

}  // namespace
}  // namespace twin_test
