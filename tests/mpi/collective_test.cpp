// Dividing an array, reductions, scatter and gather, devices and the merged report.

#include <cmath>
#include <complex>
#include <sstream>

#include "support.hpp"
#include "support/scratch.hpp"

namespace twin_test {
namespace {

TWIN_DEVICE_SUITE(collective);
TWIN_GPU_SUITE(merged_report);

TEST(blocks, the_chosen_grid_keeps_faces_small_and_halos_within_blocks) {
  const auto grid_for = [](twin::shape<2> extents, const block_options<2>& options) {
    return distributed_array<int, 2>(MPI_COMM_WORLD, extents, options).grid();
  };
  const index p = rank_count();
  EXPECT_EQ(grid_for({1200, 12}, {.halo = 1}), twin::shape(p, 1));
  EXPECT_EQ(grid_for({12, 1200}, {.halo = 1}), twin::shape(1, p));
  EXPECT_EQ(grid_for({1200, 12}, {.halo = {700, 1}}), twin::shape(1, p));
  EXPECT_EQ(grid_for({1200, 12}, {.grid = {1, 0}}), twin::shape(1, p));
  EXPECT_EQ(grid_for({120, 120}, {.halo = 1}),
            p > 2 && p % 2 == 0 ? twin::shape(p / 2, 2) : twin::shape(p, 1));

  const distributed_array<int, 1> u(MPI_COMM_WORLD, 3 * p + 1, {.halo = 2});
  EXPECT_EQ(u.interior().size(), own_rank() == 0 ? 4 : 3);
  EXPECT_EQ(u.origin()[0], own_rank() == 0 ? 0 : 3 * own_rank() + 1);
  EXPECT_EQ(u.local().size(), u.interior().size() + 2 * u.halo()[0]);
}

TEST_P(collective, reductions_cover_the_interiors_and_no_ghost) {
  const auto u = numbered<3>({5, 6, 7}, {.halo = 1});
  const auto v = numbered<3>({5, 6, 7}, {.halo = {1, 1, 1}, .corners = true});
  add(v.interior().read_write(), 1);
  meter counters;
  EXPECT_EQ(twin::mpi::sum(u).get(), 209 * 210 / 2);
  EXPECT_EQ(counters.take(), down(moved(4)));
  EXPECT_EQ(twin::mpi::min(u).get(), 0);
  EXPECT_EQ(twin::mpi::max(u).get(), 209);
  EXPECT_EQ(twin::mpi::dot(u, v).get(), 209 * 210 * 211 / 3);
  EXPECT_DOUBLE_EQ(twin::mpi::norm(u).get(), std::sqrt(209.0 * 210 * 419 / 6));
}

TEST_P(collective, reductions_take_empty_blocks_nans_and_huge_values) {
  const distributed_array<double, 1> u(MPI_COMM_WORLD, 2);
  u.scatter(twin::vector<double>::from({3e300, 4e300}));
  EXPECT_DOUBLE_EQ(twin::mpi::norm(u).get(), 5e300);
  EXPECT_EQ(twin::mpi::min(u).get(), 3e300);
  u.scatter(twin::vector<double>::from({-1, std::nan("")}));
  EXPECT_TRUE(std::isnan(twin::mpi::min(u).get()));
  EXPECT_TRUE(std::isnan(twin::mpi::max(u).get()));

  using complex = std::complex<double>;
  const distributed_array<complex, 1> z(MPI_COMM_WORLD, 2);
  z.scatter(twin::vector<complex>::from({complex(0, 3), complex(4, 0)}));
  EXPECT_EQ(twin::mpi::dot(z, z).get(), complex(7, 0));
  EXPECT_EQ(twin::mpi::norm(z).get(), 5);

  const distributed_array<int, 2> none(MPI_COMM_WORLD, {0, 9}, {.halo = 1, .periodic = true});
  none.exchange();
  EXPECT_EQ(twin::mpi::sum(none).get(), 0);
  EXPECT_EQ(twin::mpi::dot(none, none).get(), 0);
  EXPECT_ERROR(shape_error, twin::mpi::min(none));
  EXPECT_EQ(none.gather().size(), 0);
}

TEST(large_block, a_dot_product_of_several_slabs_misses_none) {
  if (rank_count() > 1) GTEST_SKIP() << "one rank is enough";
  const distributed_array<int, 2> u(MPI_COMM_WORLD, {4100, 4096}, {.halo = 1});
  u.local().fill(2);
  EXPECT_EQ(twin::mpi::dot(u, u).get(), 4 * u.size());
}

TEST_P(collective, scatter_and_gather_take_any_root_view_and_box) {
  const int root = rank_count() - 1;
  const block_options<2> options{.halo = {1, 2}};
  for (const index limit : {3, 1 << 30}) {
    const auto lowered = with_largest_count(limit);
    const auto u = numbered<2>({7, 9}, options);
    twin::matrix<int> source;
    if (own_rank() == root) {
      source = twin::matrix<int>({18, 7}).transposed().slice(twin::all, twin::range{17, -1, -2});
      count_up(source.overwrite(), 100);
    }
    u.scatter(source, root);
    if (own_rank() == root) {
      EXPECT_EQ(source.stats().bytes_to_host, moved(63 * sizeof(int)));
    }
    EXPECT_EQ(u.interior().status(gpu()), twin::status::synchronized);
    EXPECT_EQ(u.gather(root).to_vector(), counting(own_rank() == root ? 63 : 0, 100));

    const twin::transfer_stats before = twin::mpi::stats(MPI_COMM_WORLD);
    const ints box = u.gather_box({3, 4}, {2, 2}).to_vector();
    EXPECT_EQ((twin::mpi::stats(MPI_COMM_WORLD) - before).bytes_to_host, moved(16));
    EXPECT_EQ(box, own_rank() == 0 ? (ints{131, 132, 140, 141}) : ints());
    EXPECT_EQ(u.local().to_vector(), expected_local(u, options, false, 100));
  }
}

TEST(devices, ranks_take_them_by_local_rank) {
  const char* const set = std::getenv("TWIN_DEVICE");
  const std::string before = set != nullptr ? set : "";
  // The default device is chosen once, and must not be chosen under this test's setting.
  const twin::device usual = twin::default_device();
  EXPECT_EQ(twin::mpi::local_rank(MPI_COMM_WORLD), own_rank());
  EXPECT_EQ(twin::mpi::local_rank(MPI_COMM_SELF), 0);
  setenv("TWIN_DEVICE", "sim", 1);
  EXPECT_EQ(twin::mpi::local_device(MPI_COMM_WORLD), twin::device::sim(own_rank()));
  unsetenv("TWIN_DEVICE");
  const int gpus = twin::device::cuda_count();
  EXPECT_EQ(twin::mpi::local_device(MPI_COMM_WORLD),
            gpus > 0 ? twin::device::cuda(own_rank() % gpus) : usual);
  if (set != nullptr) setenv("TWIN_DEVICE", before.c_str(), 1);
}

std::string merged_text(twin::report_format format) {
  std::ostringstream out;
  twin::mpi::print_report(MPI_COMM_WORLD, out, format);
  return out.str();
}

TEST_P(merged_report, sums_rows_and_findings_and_keeps_each_timeline) {
  twin::reset_report();
  twin::time_transfers();
  const at_exit restore([] { twin::time_transfers(false); });
  const twin::vector<int> a(256 * (own_rank() + 1));
  a.set_label("bounced");
  for (int i = 0; i < 4; ++i) {
    add(a.read_write(gpu()), 1);
    add(a.read_write(twin::host), 1);
  }
  const std::string text = merged_text(twin::report_format::text);
  const std::string json = merged_text(twin::report_format::json);
  const shared_folder folder;
  twin::mpi::save_report(MPI_COMM_WORLD, folder / "all.html");
  EXPECT_GT(std::filesystem::file_size(folder / "all.html"), 1000);
  EXPECT_ERROR(format_error, twin::mpi::save_report(MPI_COMM_WORLD, folder / "no/all.json"));
  if (own_rank() != 0) {
    EXPECT_EQ(text + json, "");
    return;
  }

  const int p = rank_count();
  EXPECT_TRUE(mentions(
      json, fmt::format(R"("bytes_to_device":0,"bytes_to_host":{},)", 2048 * p * (p + 1))));
  EXPECT_TRUE(mentions(json, fmt::format(R"("name":"rank {}: )", p - 1)));
  EXPECT_TRUE(mentions(text, fmt::format("{} round trips", 3 * p)));
  EXPECT_TRUE(mentions(text, fmt::format("Rank {} moved the most", p - 1)));
}

TEST(merged_timelines, the_ranks_share_one_limit_on_spans) {
  if (rank_count() != 4) GTEST_SKIP() << "four ranks reach it soonest";
  twin::reset_report();
  twin::time_transfers();
  const at_exit restore([] { twin::time_transfers(false); });
  const twin::stream idle(twin::device::sim());
  twin::vector<int>::from({1}).read(idle).close();  // The only span of the stream's own track.
  for (int i = 0; i < 5100; ++i) idle.synchronize();
  const std::string page = merged_text(twin::report_format::html);
  EXPECT_EQ(page.find("The 404 before those") != std::string::npos, own_rank() == 0);
  EXPECT_EQ(page.find(R"("spans":[])"), std::string::npos) << "the page cannot draw an empty track";
}

TEST_P(merged_report, a_loop_of_exchanges_earns_no_finding) {
  const distributed_array<int, 2> u(MPI_COMM_WORLD, {40, 40}, {.halo = 1, .periodic = true});
  u.set_label("grid");
  twin::reset_report();
  for (int step = 0; step < 10; ++step) {
    count_up(u.interior().overwrite());
    u.begin_exchange().end();
  }
  const std::string text = merged_text(twin::report_format::text);
  if (own_rank() != 0) return;
  EXPECT_NE(text.find("No findings"), std::string::npos) << text;
  EXPECT_EQ(text.find("outgoing halo of grid") != std::string::npos, rank_count() > 1) << text;
}

}  // namespace
}  // namespace twin_test
