// Whatever the parts and kernels of an operation, other threads see it as one step.

#include <thread>
#include <twin/twin.hpp>

#include "support/checks.hpp"
#include "support/dice.hpp"

namespace twin_test {
namespace {

using twin::host;
using doubles = twin::matrix<double>;

TWIN_DEVICE_SUITE(one_step);

/// Calls `step(1)`, `step(2)`, ... on another thread until the result is dropped. A refusal is
/// fine.
std::jthread meddle(std::function<void(int)> step) {
  return std::jthread([step = std::move(step)](const std::stop_token& stop) {
    for (int i = 1; !stop.stop_requested(); ++i) {
      did_throw<twin::access_error>([&] { step(i); });
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  });
}

bool is_uniform(const std::vector<double>& values) {
  return std::ranges::count(values, values.front()) == std::ssize(values);
}

/// Large operations on `a`, which is all ones, and `b`, whose first element another thread keeps
/// changing in some way. Each element of a result depends on that one alone, so they must be equal.
class large_operations {
 public:
  large_operations(const twin::device& device, std::uint64_t seed) : at_(device), dice_(seed) {
    a_.fill(1, host);
    b_.fill(0, device);
  }

  void run(int rounds) {
    const index way = dice_.between(0, 4);
    const std::jthread other = meddle([&, way](int i) { write(way, i); });
    // Refusals must not be all that is tested.
    for (int whole = 0; whole < rounds;) {
      a_.read_write(host).close();  // It must go up again, so a product works in bands.
      out_.fill(-1, at_);
      const index which = dice_.between(0, 3);
      const bool refused = did_throw<twin::access_error>([&] { operate(which); });
      const std::vector<double> result = out_.column(0).to_vector();
      ASSERT_TRUE(is_uniform(result)) << "operation " << which << ", writer " << way;
      ASSERT_EQ(result.front() == -1, refused) << "operation " << which << ", writer " << way;
      whole += static_cast<int>(!refused);
    }
  }

 private:
  void operate(index which) const {
    if (which == 0) {
      twin::multiply_into(out_.column(0), a_.column(0), b_.slice(0, 0), at_);
    } else if (which == 1) {
      twin::dot_into(out_.transposed(), b_.transposed(), a_.transposed(), at_);
    } else {
      twin::dot_into(out_, a_, b_, at_);
    }
  }

  void write(index way, double value) const {
    const auto first = b_.slice(0, 0);
    if (way == 0) b_.set(0, 0, value);
    if (way == 1) b_.exchange(0, 0, value);
    if (way == 2) first.fill(value, at_);  // The operation's own stream.
    if (way == 3) set_all(first.overwrite(at_), value);
    if (way == 4) first.fill(value, twin::stream(at_));
  }

  static constexpr index rows = 2048;
  twin::device at_;
  dice dice_;
  doubles a_{{rows, rows}};
  doubles b_{{rows, 2}};
  doubles out_{{rows, 2}};
};

TEST_P(one_step, large_operations_are_never_torn_by_another_threads_writes) {
  for (std::uint64_t seed = 0; seed < 8 && !HasFailure(); ++seed) {
    large_operations(gpu(), seed).run(4);
  }
}

TEST_P(one_step, a_product_in_bands_is_never_seen_half_written) {
  const doubles a({2048, 2048});
  const doubles b({2048, 2});
  const doubles out({2048, 2});
  a.fill(1, host);
  const twin::stream other(gpu());  // A scope at the product's own place would not exclude it.
  const std::jthread reader =
      meddle([&](int /*i*/) { EXPECT_TRUE(is_uniform(seen_at(other, out))); });
  for (int round = 1; round <= 8; ++round) {
    a.read_write(host).close();
    b.fill(round, gpu());
    while (did_throw<twin::access_error>([&] { twin::dot_into(out, a, b, gpu()); })) {
      std::this_thread::yield();
    }
  }
  EXPECT_EQ(out.get(2047, 1), 8 * 2048);
}

TEST_P(one_step, operations_with_crossed_operands_do_not_deadlock) {
  const twin::vector<int> x(64);
  const twin::vector<int> y(64);
  x.fill(1, gpu());
  y.fill(1, gpu());
  const std::jthread other = meddle([&](int /*i*/) { twin::copy(x, y, gpu()); });
  for (int i = 0; i < 500; ++i) twin::copy(y, x, gpu());
  EXPECT_EQ(seen_at(gpu(), x), repeated(64, 1));
}

TEST_P(one_step, elements_and_copies_see_one_shape_while_another_thread_resizes) {
  const auto x = counted_at(gpu(), 100);
  const twin::vector<int> copied(100);
  const std::jthread other = meddle([&](int i) { x.resize(i % 2 == 0 ? 100 : 5000 + i); });
  for (int i = 0; i < 300; ++i) {
    ASSERT_EQ(int{x[i % 100]}, i % 100);
    did_throw<twin::shape_error>([&] { ASSERT_EQ(int{x[4000]}, 0); });
    copied.fill(-1, gpu());
    const bool refused = did_throw<twin::shape_error>([&] { twin::copy(x, copied, gpu()); });
    ASSERT_EQ(copied.to_vector(), refused ? repeated(100, -1) : counting(100));
    ASSERT_EQ(twin::sum(x, gpu()).get(), 4950);
  }
}

TEST_P(one_step, readers_without_the_lock_see_writes_in_order_while_replicas_come_and_go) {
  const twin::vector<int> x(2000);
  std::atomic<int> written{0};
  const auto read = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const int at_least = written;
      did_throw<twin::access_error>([&] {
        for (index i = 0; i < 2000; ++i) ASSERT_GE(i % 2 == 0 ? x.get(i) : int{x[i]}, at_least);
      });
    }
  };
  const std::array readers{std::jthread(read), std::jthread(read)};
  while (written < 30) {
    const int next = written + 1;
    if (did_throw<twin::access_error>(
            [&] { x.fill(next, next % 2 == 0 ? gpu() : twin::place(host)); })) {
      continue;
    }
    written = next;
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    did_throw<twin::access_error>([&] { x.release(next % 3 == 0 ? gpu() : twin::place(host)); });
  }
}

}  // namespace
}  // namespace twin_test
