// The rules of deferred results. tests/python/test_fusion.py has the random programs.

#include <malloc.h>

#include <optional>
#include <sstream>
#include <thread>

#include "support/checks.hpp"

namespace twin_test {
namespace {

TWIN_DEVICE_SUITE(deferral);
TWIN_GPU_SUITE(deferral_on_gpu);

using twin::all;
using twin::host;
using twin::range;
using numbers = twin::vector<int>;
using grid = twin::matrix<int>;

constexpr index n = 100;

/// The passes that `work` starts.
index launches_of(const std::function<void()>& work) {
  const index before = twin::launch_count();
  work();
  return twin::launch_count() - before;
}

/// `3 * i + 1` for each `i` below `count`.
ints tripled(index count = n) {
  ints values = counting(count);
  for (int& each : values) each = 3 * each + 1;
  return values;
}

/// `tripled(a.size())` if `a` counts from zero. Fails the test unless it is deferred.
numbers deferred_from(const numbers& a, const twin::place& at = twin::current_place()) {
  numbers result;
  EXPECT_EQ(launches_of([&] { result = twin::add(twin::multiply(a, 3, at), 1, at); }), 0);
  return result;
}

TEST_P(deferral, a_chain_is_one_pass_of_whatever_takes_it) {
  const auto a = counted_at(gpu(), twin::shape(4, 5));
  const auto weights = counted_at(gpu(), 5);
  const auto chain = [&] { return (a * weights + 1) * (a - weights).cast<std::int64_t>(); };
  std::vector<std::int64_t> expected(20);
  for (std::int64_t i = 0; i < 20; ++i) expected.at(i) = (i * (i % 5) + 1) * (i - i % 5);

  EXPECT_EQ(launches_of([&] { EXPECT_EQ(chain().to_vector(), expected); }), 1);
  EXPECT_EQ(launches_of([&] { EXPECT_EQ(chain().clone().to_vector(), expected); }), 1);
  EXPECT_EQ(launches_of([&] { EXPECT_EQ(twin::sum(chain()).get(), total(expected)); }), 1);
  EXPECT_EQ(launches_of([&] { EXPECT_EQ(twin::max(chain(), twin::axis{0}).get(4), expected[19]); }),
            1);
  const twin::matrix<std::int64_t> wide({4, 7});
  const auto inner = wide.slice(all, range{1, 6});
  EXPECT_EQ(launches_of([&] { twin::copy(chain(), inner); }), 1);
  EXPECT_EQ(launches_of([&] { inner += twin::where(a > 100, 0, chain()); }), 1);
  for (std::int64_t& each : expected) each *= 2;
  EXPECT_EQ(inner.to_vector(), expected);
}

TEST_P(deferral, a_stencil_may_write_what_it_reads) {
  const auto a = counted_at(gpu(), n);
  a *= a;
  const numbers b(n);
  const auto step = [](const numbers& from, const numbers& to) {
    const numbers doubled = from * 2;
    twin::copy(doubled.slice(range{0, n - 2}) + doubled.slice(range{2, n}),
               to.slice(range{1, n - 1}));
  };
  EXPECT_EQ(launches_of([&] { step(a, b); }), 1);
  step(a, a);
  for (int i = 1; i < n - 1; ++i) {
    ASSERT_EQ(b.get(i), 4 * i * i + 4);
    ASSERT_EQ(a.get(i), 4 * i * i + 4);
  }
}

TEST_P(deferral, a_result_that_is_dropped_unread_costs_nothing) {
  const auto a = numbers::from(counting(n));
  meter moves;
  EXPECT_EQ(launches_of([&] {
              static_cast<void>(deferred_from(a));
              a.set(0, 5);
              EXPECT_EQ(moves.take(), nothing);
            }),
            0);
}

struct change {
  const char* name;
  void (*apply)(const numbers&, ints& memory);
};

const std::array changes{
    change{"host scope", [](const numbers& a, ints&) { a.read_write(host)[7] = -1; }},
    change{"kernel", [](const numbers& a, ints&) { set_all(a.read_write(), -1); }},
    change{"other stream",
           [](const numbers& a, ints&) {
             set_all(a.read_write(twin::stream(twin::current_place().device())), -1);
           }},
    change{"set", [](const numbers& a, ints&) { a.set(7, -1); }},
    change{"proxy", [](const numbers& a, ints&) { a[7] += 1; }},
    change{"exchange", [](const numbers& a, ints&) { a.exchange(7, -1); }},
    change{"fill", [](const numbers& a, ints&) { a.slice(range{1, n, 3}).fill(-1); }},
    change{"copy", [](const numbers& a, ints& memory) { twin::copy(memory, a); }},
    change{"in place", [](const numbers& a, ints&) { a *= 2; }},
    change{"reshaped", [](const numbers& a, ints&) { a.reshape(10, 10).column(3) += 1; }},
    change{"put", [](const numbers& a, ints&) { twin::put(a, numbers::from({7}), -1); }},
    change{"mask", [](const numbers& a, ints&) { twin::masked_assign(a, a > 3, -1); }},
    change{"scan", [](const numbers& a, ints&) { twin::cumsum_into(a, a); }},
    change{"product",
           [](const numbers& a, ints&) {
             twin::dot_into(a.reshape(10, 10), grid({10, 10}), grid({10, 10}));
           }},
    change{"shrink", [](const numbers& a, ints&) { a.resize(3); }},
    change{"attach", [](const numbers& a, ints& memory) {
             a.attach(memory.data(), host, twin::contents::current);
             a.detach(host);
           }}};

TEST_P(deferral, a_result_has_the_values_of_its_inputs_at_the_call) {
  const twin::place at = gpu();
  for (const change& each : changes) {
    for (const bool on_another_thread : {false, true}) {
      SCOPED_TRACE(each.name);
      const auto a = counted_at(at, n);
      ints memory = repeated(n, -1);
      const numbers whole = deferred_from(a);
      const numbers part = deferred_from(a.slice(range{0, 9}));
      if (on_another_thread) {
        std::jthread([&] {
          const twin::use current(at);
          each.apply(a, memory);
        }).join();
      } else {
        each.apply(a, memory);
      }
      EXPECT_NE(a.to_vector(), counting(n));
      EXPECT_EQ(whole.to_vector(), tripled());
      EXPECT_EQ(part.to_vector(), tripled(9));
    }
  }
}

TEST_P(deferral, a_write_to_a_result_comes_after_its_values) {
  for (const change& each : changes) {
    SCOPED_TRACE(each.name);
    ints memory = repeated(n, -1);
    const auto expected = numbers::from(tripled());
    const numbers result = deferred_from(counted_at(gpu(), n));
    const numbers later = result + 0;
    each.apply(expected, memory);
    each.apply(result, memory);
    EXPECT_EQ(result.to_vector(), expected.to_vector());
    EXPECT_EQ(later.to_vector(), tripled());
  }
}

TEST_P(deferral, a_write_beside_its_inputs_leaves_a_result_waiting) {
  const auto a = counted_at(gpu(), 2 * n);
  const numbers result = deferred_from(a.slice(range{0, n}));
  EXPECT_EQ(launches_of([&] { a.set(n, -1); }), 0);
  EXPECT_EQ(launches_of([&] { a.set(n - 1, -1); }), 1);
  EXPECT_EQ(result.to_vector(), tripled());
}

TEST_P(deferral, another_threads_questions_never_make_a_resize_fail) {
  const auto a = counted_at(gpu(), n);
  const std::jthread asker([](const std::stop_token& stop) {
    while (!stop.stop_requested()) static_cast<void>(twin::stats());
  });
  for (index round = 0; round < 2000; ++round) {
    const numbers result = a.slice(range{0, 9}) * 3 + 1;
    ASSERT_NO_THROW(a.resize(n + round % 2));
    ASSERT_EQ(result.to_vector(), tripled(9));
  }
}

TEST_P(deferral, a_resize_starts_only_the_results_that_read_it) {
  const auto grown = counted_at(gpu(), n);
  const numbers result = deferred_from(counted_at(gpu(), n));
  EXPECT_EQ(launches_of([&] { grown.resize(MiB); }), 0);
}

TEST_P(deferral, a_product_starts_no_result_within_its_reservation) {
  const twin::matrix<float> a({2048, 4096});
  a.fill(1, host);
  const auto doubled = a * 2;
  const auto product = twin::dot(a, twin::matrix<float>({4096, 2}));
  EXPECT_EQ(launches_of([&] { EXPECT_EQ(doubled.get(5, 5), 2); }), 1);
}

TEST_P(deferral, the_call_throws_errors_of_shape_and_access) {
  const auto a = counted_at(gpu(), n);
  const numbers result = deferred_from(a);
  EXPECT_ERROR(shape_error, result + numbers(n + 1));
  EXPECT_ERROR(error, result.cast<std::int8_t>() + 1000);
  const numbers other(n);
  const auto open = other.read_write(host);
  EXPECT_ERROR(access_error, result + other);
  EXPECT_EQ(result.to_vector(), tripled());
}

TEST_P(deferral, nothing_is_deferred_on_memory_that_the_program_can_reach) {
  const auto expect_computed = [](const numbers& a) {
    numbers result;
    EXPECT_EQ(launches_of([&] { result = a * 3; }), 1);
    return result + 1;
  };
  ints memory = counting(n);
  const numbers from_wrapped = expect_computed(numbers::wrap(memory.data(), {n}, host));
  std::ranges::fill(memory, -1);
  EXPECT_EQ(from_wrapped.to_vector(), tripled());

  const auto a = counted_at(gpu(), n);
  {
    const auto open = a.read_write();
    const numbers result = expect_computed(a);
    add(open, 5);
    EXPECT_EQ(result.to_vector(), tripled());
    add(open, -5);
  }
  const numbers before = deferred_from(a);
  std::optional<twin::kept_address> kept;
  EXPECT_EQ(launches_of([&] { kept = a.keep_address(); }), 1);
  EXPECT_EQ(expect_computed(a).to_vector(), tripled());
  EXPECT_EQ(before.to_vector(), tripled());
}

TEST_P(deferral, a_result_outlives_its_inputs_and_its_stream) {
  const numbers result = deferred_from(counted_at(gpu(), n), twin::stream(gpu()));
  EXPECT_EQ(result.to_vector(), tripled());
}

TEST_P(deferral, questions_see_it_as_done) {
  const std::array<std::function<void(const numbers&)>, 8> questions{
      [](const numbers& r) { EXPECT_EQ(r.status(), twin::status::synchronized); },
      [](const numbers& r) { static_cast<void>(r.info()); },
      [](const numbers& r) { static_cast<void>(r.stats()); },
      [](const numbers& r) { r.prefetch(host); },
      [](const numbers&) { static_cast<void>(twin::stats()); },
      [](const numbers&) { static_cast<void>(twin::memory_in_use(gpu())); },
      [](const numbers&) { twin::stream::default_of(gpu()).synchronize(); },
      [](const numbers&) {
        std::ostringstream text;
        twin::print_report(text);
      }};
  for (const auto& ask : questions) {
    const numbers result = deferred_from(counted_at(gpu(), n));
    EXPECT_EQ(launches_of([&] { ask(result); }), 1) << &ask - questions.data();
    EXPECT_EQ(launches_of([&] { EXPECT_EQ(result.to_vector(), tripled()); }), 0);
  }
}

TEST_P(deferral_on_gpu, a_question_about_an_input_sees_its_upload) {
  const auto a = numbers::from(counting(n));
  const numbers result = deferred_from(a);
  EXPECT_EQ(a.status(), twin::status::synchronized);
  EXPECT_EQ(a.stats().bytes_to_device, n * 4);
}

TEST_P(deferral, every_operation_rounds_as_it_would_alone) {
  // The square is 1 + 2^-11 + 2^-24, and a fused multiply-add would keep its last bit.
  const auto x = twin::vector<float>::from({1 + 0x1p-12F});
  EXPECT_EQ((x * x - 1.0F).get(0), 0x1p-11F);
  const auto small = twin::vector<std::int8_t>::from({100});
  EXPECT_EQ(((small + small) / 2).get(0), -28);
  const auto big = twin::vector<float>::from({2048}).cast<twin::half>();
  EXPECT_EQ(((big + 1) + 1).cast<float>().get(0), 2048);
}

TEST_P(deferral, a_result_that_is_used_often_is_computed_only_a_few_times) {
  const auto a = counted_at(gpu(), 1 << 15);
  const auto costly = twin::sqrt(a.cast<double>() * a);
  const auto use = [&] { EXPECT_EQ(twin::max(costly).get(), (1 << 15) - 1); };
  for (int i = 0; i < 4; ++i) use();
  EXPECT_EQ(launches_of([&] { costly.read().close(); }), 0);
}

TEST_P(deferral, an_expression_and_the_waiting_results_are_bounded) {
  const auto a = counted_at(gpu(), n);
  numbers sum(n);
  EXPECT_GT(launches_of([&] {
              for (int i = 0; i < 1000; ++i) sum = sum + a;
            }),
            4);
  EXPECT_EQ(sum.get(7), 7000);

  std::vector<numbers> kept;
  EXPECT_GT(launches_of([&] {
              for (int i = 0; i < 1000; ++i) kept.push_back(a + i);
            }),
            900);
  for (int i = 0; i < 1000; i += 37) EXPECT_EQ(kept.at(i).get(1), i + 1);
}

TEST(deferral_on_sim, steps_that_are_never_read_keep_flat_memory) {
  const twin::use current(fresh_sims(1)[0]);
  if (mallinfo2().uordblks == 0) GTEST_SKIP() << "a sanitizer has replaced the heap";
  constexpr int steps = 1'000'000;  // The first half fills the simulated stream's queue.
  numbers x(8);
  const auto heap_after = [&](int count) {
    for (int i = 0; i < count; ++i) x = x + 1;
    return static_cast<index>(mallinfo2().uordblks);
  };
  const index early = heap_after(steps / 2);
  EXPECT_LT(heap_after(steps / 2) - early, MiB / 4);
  EXPECT_EQ(x.get(3), steps);
}

TEST(deferral_on_sim, dropped_inputs_are_not_hoarded) {
  const twin::device gpu = fresh_sims(1)[0];
  const twin::use current(gpu);
  twin::set_memory_budget(gpu, 32 * MiB);
  meter moves;
  std::vector<numbers> corners;
  for (int i = 0; i < 60; ++i) {
    const numbers large(MiB / 4);
    large.fill(i, gpu);
    corners.push_back(large.slice(range{0, 4}) + 1);
  }
  EXPECT_EQ(moves.take(), nothing) << "something was evicted";
  for (int i = 0; i < 60; ++i) EXPECT_EQ(corners.at(i).get(3), i + 1);
}

TEST(deferral_on_sim, a_result_that_cannot_fit_is_refused_by_the_call) {
  const twin::device gpu = fresh_sims(1)[0];
  const twin::use current(gpu);
  twin::set_memory_budget(gpu, MiB);
  const auto row = counted_at(gpu, twin::shape(1, 1024));
  EXPECT_ERROR(out_of_memory, row + row.transposed());
}

TEST(deferral_on_sim, a_start_that_fails_changes_nothing) {
  int failures = 0;
  for (const change& each : changes) {
    for (int call = 1;; ++call) {
      SCOPED_TRACE(testing::Message() << each.name << ", call " << call);
      const twin::device gpu = fresh_sims(1)[0];
      const twin::use current(gpu);
      const auto a = numbers::from(counting(n));
      ints memory = repeated(n, -1);
      const numbers result = deferred_from(a);
      const index calls = twin::sim::call_count(gpu);
      twin::sim::fail_call(gpu, call);
      const bool threw = did_throw<twin::error>([&] { each.apply(a, memory); });
      const bool was_reached = twin::sim::call_count(gpu) - calls >= call;
      twin::sim::fail_call(gpu, 0);
      failures += threw ? 1 : 0;
      if (threw && std::string_view(each.name) != "attach") {
        EXPECT_EQ(a.to_vector(), counting(n));
      }
      ASSERT_EQ(result.to_vector(), tripled());
      if (!was_reached) break;
    }
  }
  EXPECT_GE(failures, std::ssize(changes));
}

TEST(deferral_on_sim, a_lost_device_loses_its_results_and_not_their_inputs) {
  const twin::device gpu = fresh_sims(1)[0];
  const auto a = numbers::from(counting(n));
  const numbers result = deferred_from(a, gpu);
  twin::sim::fail_call(gpu, 1, twin::sim::failure::sticky);
  a.set(0, 5);
  EXPECT_EQ(a.get(0), 5);
  EXPECT_ERROR(device_error, result.get(0));
  EXPECT_ERROR(device_error, twin::add(result, 1, host).get(0));
}

}  // namespace
}  // namespace twin_test
