#pragma once

#include <atomic>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <ostream>
#include <string_view>

#include "support/devices.hpp"
#include "support/kernels.hpp"

namespace twin_test {

using ints = std::vector<int>;

inline constexpr index MiB = 1 << 20;

/// Whether `call` throws `Error`, with a message that has each of `words` in it.
template <class Error>
testing::AssertionResult throws(const std::function<void()>& call,
                                const std::vector<std::string>& words = {}) {
  try {
    call();
  } catch (const Error& cause) {
    for (const std::string& word : words) {
      if (std::string_view(cause.what()).find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << "no \"" << word << "\" in: " << cause.what();
      }
    }
    return testing::AssertionSuccess();
  } catch (const std::exception& cause) {
    return testing::AssertionFailure() << "it threw another type: " << cause.what();
  }
  return testing::AssertionFailure() << "it threw nothing";
}

/// For a call that may or may not throw `Error`. Any other exception fails the test.
template <class Error>
bool did_throw(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error&) {
    return true;
  }
  return false;
}

/// Expects an expression to throw `twin::kind`, with a message that names the library.
#define EXPECT_ERROR(kind, ...) \
  EXPECT_TRUE(twin_test::throws<twin::kind>([&] { static_cast<void>(__VA_ARGS__); }, {"twin"}))

/// Bytes to devices, to the host, and between devices.
struct traffic {
  index up = 0;
  index down = 0;
  index across = 0;

  friend bool operator==(const traffic&, const traffic&) = default;
  friend std::ostream& operator<<(std::ostream& out, const traffic& value) {
    return out << value.up << " up, " << value.down << " down, " << value.across << " across";
  }
};

inline constexpr traffic nothing{};
inline traffic up(index bytes) { return {bytes, 0, 0}; }
inline traffic down(index bytes) { return {0, bytes, 0}; }

/// Measures what the whole program moves.
class meter {
 public:
  /// Everything since the last `take`.
  [[nodiscard]] twin::transfer_stats so_far() const { return twin::stats() - last_; }

  traffic take() {
    const twin::transfer_stats moved = so_far();
    last_ = twin::stats();
    return {moved.bytes_to_device, moved.bytes_to_host, moved.bytes_between_devices};
  }

 private:
  twin::transfer_stats last_ = twin::stats();
};

/// `first, first + 1, ...`
inline ints counting(index count, int first = 0) {
  ints values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline ints repeated(index count, int value) {
  return ints(static_cast<std::size_t>(count), value);
}

/// What any end of a copy holds.
template <class End>
ints values_of(const End& end) {
  ints values = repeated(end.size(), -99);
  twin::copy(end, values);
  return values;
}

template <class T>
double total(const std::vector<T>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// An array of 0, 1, ... in row-major order, written by a kernel at `at` and current only there.
template <int Rank>
twin::array<int, Rank> counted_at(const twin::place& at, const twin::shape<Rank>& extents,
                                  twin::layout order = twin::layout::row_major) {
  twin::array<int, Rank> result(extents, order);
  count_up(result.overwrite(at));
  return result;
}

inline twin::vector<int> counted_at(const twin::place& at, index count) {
  return counted_at(at, twin::shape(count));
}

/// `count` simulated GPUs that nothing has used, to be faulted or measured. The first two are
/// peers.
inline std::vector<twin::device> fresh_sims(int count) {
  static std::atomic<int> next{1000};
  const int first = next.fetch_add(count + count % 2);
  std::vector<twin::device> devices;
  devices.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) devices.push_back(twin::device::sim(first + i));
  return devices;
}

/// Runs a function at the end of a block, to put a setting back.
class at_exit {
 public:
  explicit at_exit(std::function<void()> action) : action_(std::move(action)) {}
  ~at_exit() { action_(); }

  at_exit(const at_exit&) = delete;
  at_exit& operator=(const at_exit&) = delete;

 private:
  std::function<void()> action_;
};

[[nodiscard]] inline at_exit with_pinned_limit(index bytes) {
  const index before = twin::pinned_memory_limit();
  twin::set_pinned_memory_limit(bytes);
  return at_exit([before] { twin::set_pinned_memory_limit(before); });
}

[[nodiscard]] inline at_exit with_budget(const twin::device& where, index bytes) {
  const index before = twin::memory_budget(where);
  twin::set_memory_budget(where, bytes);
  return at_exit([where, before] { twin::set_memory_budget(where, before); });
}

[[nodiscard]] inline at_exit with_threads(int count) {
  const int before = twin::thread_count();
  twin::set_thread_count(count);
  return at_exit([before] { twin::set_thread_count(before); });
}

/// A number from the environment, such as TWIN_TEST_ROUNDS.
inline int test_setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

/// How many seeds a random test tries: `usual` times TWIN_TEST_ROUNDS.
inline int seeds(int usual) { return usual * test_setting("TWIN_TEST_ROUNDS", 1); }

}  // namespace twin_test

/// Skips a test that takes many gigabytes, unless TWIN_TEST_SLOW is 1.
#define TWIN_SLOW_TEST() \
  if (twin_test::test_setting("TWIN_TEST_SLOW", 0) == 0) GTEST_SKIP() << "set TWIN_TEST_SLOW=1"

/// As TWIN_DEVICE_SUITE, for the devices that have memory and streams of their own.
#define TWIN_GPU_SUITE(name)                                                           \
  using name = twin_test::on_every_device;                                             \
  INSTANTIATE_TEST_SUITE_P(devices, name, testing::ValuesIn(twin_test::tested_gpus()), \
                           [](const auto& run) { return run.param; })
