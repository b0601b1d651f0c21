// Arrays that are larger than the device's budget, under the program's own scopes.

#include "support/paging.hpp"

#include "support/checks.hpp"
#include "support/random_program.hpp"

namespace twin_test {
namespace {

using twin::all;
using twin::host;
using twin::range;

TWIN_GPU_SUITE(paging);

/// 0, 1, ... on the host, in rows of a quarter of a page.
twin::matrix<int> counted(const small_device& small, index budgets_in_eighths) {
  const index width = small.page() / 4 / int_size;
  return counted_at(host,
                    twin::shape(small.budget() * budgets_in_eighths / 8 / int_size / width, width));
}

/// Compares without printing millions of numbers.
testing::AssertionResult is_counting(const twin::matrix<int>& a, int first = 0) {
  return testing::AssertionResult(a.to_vector() == counting(a.size(), first));
}

TEST_P(paging, a_scope_takes_memory_for_its_box_and_moves_only_that) {
  const small_device small(gpu());
  const auto a = counted(small, 32);
  const index width = a.extent(1);
  for (const auto& part : {a.slice(range{10, 30}, all), a.slice(all, range{5, 9}),
                           a.slice(range{3, 200}, range{7, 40})}) {
    meter moved;
    auto scope = part.read(gpu());
    EXPECT_EQ(moved.take(), up(part.size() * int_size));
    EXPECT_LE(twin::memory_in_use(gpu()), part.size() * int_size + 2 * small.page());
    const ints seen = snapshot<int>(scope).values();
    EXPECT_EQ(seen.back() - seen.front(), (part.extent(0) - 1) * width + part.extent(1) - 1);
    EXPECT_EQ(part.status(gpu()), twin::status::synchronized);
    EXPECT_EQ(a.status(gpu()), twin::status::partial);
    scope.close();
    a.release(gpu());
    EXPECT_EQ(twin::memory_in_use(gpu()), 0);
  }
}

TEST_P(paging, rows_and_then_columns_can_be_written_all_through) {
  const small_device small(gpu());
  const auto a = counted(small, 24);
  for (index row = 0; row < a.extent(0); row += 12) {
    add(a.slice(range{row, row + 12}, all).read_write(twin::stream(gpu())), 1);
    EXPECT_LE(twin::memory_in_use(gpu()), small.budget());
  }
  const index step = a.extent(1) / 64;
  for (index column = 0; column < a.extent(1); column += step) {
    add(a.slice(all, range{column, column + step}).read_write(gpu()), 2);
    EXPECT_LE(twin::memory_in_use(gpu()), small.budget());
  }
  EXPECT_TRUE(is_counting(a, 3));
}

TEST_P(paging, overlapping_scopes_at_one_place_share_their_elements) {
  const small_device small(gpu());
  const auto a = counted(small, 24);
  {
    const auto first = a.slice(range{0, 20}, all).read_write(gpu());
    const auto second = a.slice(range{10, 40}, range{0, 2}).read_write(gpu());
    set_all(first, 7);
    add(second, 1);
  }
  EXPECT_EQ(a.get(15, 1), 8);
  EXPECT_EQ(a.get(25, 1), 25 * a.extent(1) + 2);

  const auto columns = a.slice(all, range{4, 8}).read_write(gpu());
  const auto inside = a.slice(all, range{5, 6}).read_write(gpu());
  EXPECT_EQ(inside.view().data(), columns.view().data() + 1);
  EXPECT_TRUE(throws<twin::access_error>([&] { a.slice(all, range{7, 9}).read(gpu()).close(); },
                                         {"covers both"}));
}

TEST_P(paging, an_operation_on_overlapping_columns_gives_them_one_memory) {
  const small_device small(gpu());
  const auto a = counted(small, 6);
  a.row(0).prefetch(gpu());
  add(a.row(1).read_write(gpu()), 0);
  twin::set_memory_budget(gpu(), 4 * small.budget());
  twin::copy(a.slice(all, range{0, 4}), a.slice(all, range{2, 6}), gpu());
  const int first = 9 * static_cast<int>(a.extent(1));
  EXPECT_EQ(a.row(9).slice(range{0, 7}).to_vector(),
            (ints{first, first + 1, first, first + 1, first + 2, first + 3, first + 6}));
}

TEST_P(paging, scopes_on_a_storage_that_fits_have_its_own_strides_and_one_address) {
  const small_device small(gpu());
  const auto a = counted(small, 7);
  a.column(1).fill(-1, gpu());
  const auto row = a.row(0).read(gpu());
  const auto columns = a.slice(all, range{1, 2}).read(gpu());
  EXPECT_EQ(columns.view().stride(0), a.extent(1));
  EXPECT_EQ(columns.view().data(), row.data() + 1);
  EXPECT_EQ(snapshot<int>(columns).values(), repeated(a.extent(0), -1));
}

TEST_P(paging, a_box_that_cannot_fit_names_the_remedy_and_evicts_nothing) {
  const small_device small(gpu());
  const auto a = counted(small, 24);
  const auto kept = a.slice(range{0, 8}, all);
  kept.prefetch(gpu());
  for (const auto& part : {a, a.slice(range{1, a.extent(0) / 2}, all)}) {
    EXPECT_TRUE(
        throws<twin::out_of_memory>([&] { part.overwrite(gpu()).close(); }, {"for_each_tile"}));
  }
  EXPECT_ERROR(out_of_memory, a.keep_address(gpu()));
  EXPECT_EQ(kept.status(gpu()), twin::status::synchronized);
  EXPECT_TRUE(is_counting(a));
}

TEST_P(paging, an_array_that_only_just_fits_can_be_used_whole_after_a_part) {
  const small_device small(gpu());
  const auto a = counted_at(host, small.budget() / int_size + 5);
  twin::set_memory_budget(gpu(), a.size() * int_size);
  a.slice(range{0, 1}).read(gpu()).close();
  add(a.read_write(gpu()), 1);
  EXPECT_TRUE(a.to_vector() == counting(a.size(), 1));
}

TEST_P(paging, a_kept_address_keeps_every_page) {
  const small_device small(gpu());
  const auto a = counted(small, 5);
  const auto other = counted(small, 24);
  auto row = a.row(0).read(gpu());
  const int* const address = row.data();
  row.close();
  const auto kept = a.keep_address(gpu());
  add(a.read_write(gpu()), 1);
  for (index row = 0; row < other.extent(0); row += 8)
    other.slice(range{row, row + 8}, all).prefetch(gpu());
  EXPECT_EQ(a.status(gpu()), twin::status::synchronized);
  const auto column = a.column(0).read(gpu());
  EXPECT_EQ(column.view().data(), address);
}

index bytes_sent_by_a_pass(const twin::matrix<int>& a) {
  meter moved;
  for (index row = 0; row < a.extent(0); row += 4) {
    a.slice(range{row, row + 4}, all).read(twin::current_place()).close();
  }
  return moved.take().up;
}

TEST_P(paging, a_second_pass_over_a_little_too_much_moves_only_a_part) {
  const small_device small(gpu());
  const auto a = counted(small, 9);
  EXPECT_EQ(bytes_sent_by_a_pass(a), a.size() * int_size);
  for (int pass = 0; pass < 3; ++pass) EXPECT_LT(bytes_sent_by_a_pass(a), a.size() * int_size / 3);
}

TEST_P(paging, pages_that_are_no_longer_used_give_way) {
  const small_device small(gpu());
  const auto a = counted(small, 32);
  bytes_sent_by_a_pass(a);
  const auto part = a.slice(range{a.extent(0) / 2, a.extent(0) / 16 * 11}, all);
  bytes_sent_by_a_pass(part);
  EXPECT_EQ(bytes_sent_by_a_pass(part), 0);
}

TEST_P(paging, elements_that_straddle_pages_stay_whole) {
  using triple = std::array<int, 3>;
  const small_device small(gpu());
  const twin::vector<triple> a(small.budget() / 4);
  const index step = small.page() / 5;
  for (index first = 0; first < a.size(); first += step) {
    a.slice(range{first, std::min(first + step, a.size())}).fill({1, 2, 3}, gpu());
  }
  EXPECT_EQ(std::ranges::count(a.to_vector(), triple{1, 2, 3}), a.size());
}

TEST_P(paging, a_resize_keeps_what_pages_and_windows_hold) {
  const small_device small(gpu());
  const auto a = counted(small, 24);
  const index rows = a.extent(0);
  set_all(a.row(3).overwrite(gpu()), -1);
  set_all(a.column(2).overwrite(gpu()), -2);
  a.resize(rows + 1);
  EXPECT_EQ(a.get(3, 0), -1);
  EXPECT_EQ(a.get(rows - 1, 2), -2);
  EXPECT_EQ(seen_at(gpu(), a.column(2)).back(), 0);
}

TEST_P(paging, the_bookkeeping_does_not_grow_with_the_tiles) {
  const small_device small(gpu());
  const auto pieces_after = [&](index tiles) {
    const auto a = counted_at(host, small.budget());
    const index step = a.size() / tiles;
    for (index i = 0; i < tiles; ++i)
      add(a.slice(range{i * step, (i + 1) * step}).read_write(gpu()), 1);
    return a.info().pieces;
  };
  EXPECT_LE(std::max(pieces_after(64), pieces_after(640)), 8);
}

TEST(paging_on_sim, a_touch_outside_the_mapped_pages_faults_the_device) {
  const twin::device device = fresh_sims(1)[0];
  const small_device small(device);
  const auto a = counted(small, 24);
  const auto row = a.row(0).read_write(device);
  const std::array<index, 1> one{1};
  add(device, as_3d(twin::view<int, 1>(row.data() + a.size() / 2, one.data(), one.data())), 1);
  EXPECT_TRUE(throws<twin::device_error>([&] { row.stream().synchronize(); }, {"not mapped"}));
}

TEST(paging_on_sim, a_kernel_that_comes_after_an_unmap_faults_the_device) {
  const twin::device device = fresh_sims(1)[0];
  const small_device small(device);
  const auto a = counted(small, 24);
  auto row = a.row(0).read(device);
  const twin::view<const int, 3> stale = as_3d(row.view());
  row.close();
  ints seen = repeated(a.extent(1), 0);
  const twin::stream unknown(device);  // The library cannot order what it is not told of.
  a.slice(range{a.extent(0) / 3 * 2, a.extent(0)}, all).prefetch(device);
  gather(unknown, stale, seen.data());
  EXPECT_TRUE(throws<twin::device_error>([&] { unknown.synchronize(); }, {"not mapped"}));
}

TEST(paging_on_sim, the_windows_of_a_lost_device_serve_another) {
  const std::vector<twin::device> devices = fresh_sims(2);
  const small_device small(devices[0]);
  const small_device other(devices[1]);
  const auto a = counted(small, 24);
  for (index column = 0; column < 60; ++column) a.column(column).read(devices[0]).close();
  twin::sim::fail_call(devices[0], 1, twin::sim::failure::sticky);
  EXPECT_ERROR(device_error, twin::stream(devices[0]));
  EXPECT_EQ(seen_at(devices[1], a.column(3))[1], a.extent(1) + 3);
}

TEST(paging_on_sim, without_virtual_memory_a_storage_must_fit_whole) {
  const twin::device device = fresh_sims(1)[0];
  const small_device small(device);
  twin::sim::set_page_size(device, 0);
  EXPECT_ERROR(out_of_memory, counted(small, 24).row(0).read(device));
  EXPECT_ERROR(error, twin::sim::set_page_size(device, 5000));
}

/// Sixteen pages, for arrays of up to four times that.
program_options exceeding(std::uint64_t seed, const std::vector<twin::device>& devices) {
  for (const twin::device& each : devices) {
    twin::sim::set_page_size(each, 4096);
    twin::set_memory_budget(each, 64 << 10);
  }
  twin::sim::seed(seed);
  return {.seed = seed,
          .devices = devices,
          .most_elements = 64 << 10,
          .most_viewed = 4000,
          .exchanges = true};
}

TEST(paging_on_sim, random_programs_see_the_values_of_one_plain_array) {
  int without_room = 0;
  for (int seed = 0; seed < seeds(8); ++seed) {
    const program_options options = exceeding(seed, fresh_sims(1 + seed % 3));
    const program_result result = run_program(options);
    ASSERT_TRUE(result.mismatch.empty()) << result.mismatch;
    without_room += result.without_room;
    for (const twin::device& each : options.devices) EXPECT_EQ(twin::memory_in_use(each), 0);
  }
  EXPECT_LT(without_room, seeds(8) * 10);
}

TEST(paging_on_sim, no_failing_call_gives_a_wrong_value_or_leaks) {
  using twin::sim::failure;
  for (int seed = 0; seed < seeds(2); ++seed) {
    const failure how = seed % 2 == 0 ? failure::passing : failure::sticky;
    bool reached = true;
    for (index n = 1; reached; n += 7) {
      program_options options = exceeding(seed, fresh_sims(1));
      const twin::device victim = options.devices.front();
      options.steps = 40;
      options.most_elements /= 2;
      options.may_lose_data = how == failure::sticky;
      options.begin_failures = [&] { twin::sim::fail_call(victim, n, how); };
      options.end_failures = [&] {
        reached = twin::sim::call_count(victim) >= n + 4;
        twin::sim::fail_call(victim, 0);
      };
      const program_result result = run_program(options);
      ASSERT_TRUE(result.mismatch.empty()) << "with call " << n << " failing, " << result.mismatch;
      ASSERT_EQ(twin::memory_in_use(victim), 0) << "seed " << seed << ", call " << n;
    }
  }
}

}  // namespace
}  // namespace twin_test
