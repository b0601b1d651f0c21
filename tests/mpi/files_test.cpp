// One .npy file, written and read by all ranks.

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "support.hpp"
#include "support/scratch.hpp"

namespace twin_test {
namespace {

namespace fs = std::filesystem;

TWIN_DEVICE_SUITE(shared_files);

void on_first_rank(const std::function<void()>& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (own_rank() == 0) work();
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST_P(shared_files, every_grid_saves_the_file_of_a_serial_save_and_loads_it) {
  const shared_folder folder;
  const index p = rank_count();
  for (const twin::shape<3> extents :
       {twin::shape(5, 6, 7), twin::shape(2, 1, 3), twin::shape(3, 0, 2)}) {
    on_first_rank([&] {
      twin::save(folder / "rows.npy", counted_at(twin::host, extents));
      twin::save(folder / "columns.npy",
                 counted_at(twin::host, extents, twin::layout::column_major));
    });
    for (int d = 0; d < 3; ++d) {
      const auto lowered = with_largest_count(d == 1 ? 50 : 1 << 30);
      block_options<3> options{.halo = extents[0] == 5 ? 1 : 0};
      options.grid[d] = p == 4 && d == 2 ? 2 : p;
      twin::mpi::save(folder / "saved.npy", numbered<3>(extents, options));
      EXPECT_EQ(content_of(folder / "saved.npy"), content_of(folder / "rows.npy"));

      const auto u = twin::mpi::load<int, 3>(MPI_COMM_WORLD, folder / "rows.npy", options);
      EXPECT_EQ(u.gather().to_vector(), counting(own_rank() == 0 ? extents.size() : 0));
      number(u, options, 77);
      twin::mpi::load_into(u, folder / "columns.npy");
      EXPECT_EQ(u.local().to_vector(), expected_local(u, options, false));
    }
  }
  EXPECT_EQ(folder.file_count(), 3);
}

TEST(shared_file, the_other_byte_order_loads) {
  const shared_folder folder;
  on_first_rank([&] {
    twin::save(folder / "a.npy", twin::vector<int>::from({1 << 24, 2 << 24, 3 << 24}));
    std::string bytes = content_of(folder / "a.npy");
    bytes[bytes.find('<')] = '>';
    std::ofstream(folder / "a.npy", std::ios::binary) << bytes;
  });
  const auto u = twin::mpi::load<int, 1>(MPI_COMM_WORLD, folder / "a.npy");
  EXPECT_EQ(u.gather().to_vector(), counting(own_rank() == 0 ? 3 : 0, 1));
}

TEST(shared_file, a_save_replaces_the_file_behind_a_link_and_keeps_its_permissions) {
  const shared_folder folder;
  const std::string deep = std::string(200, 'd') + "/a: b" + std::string(100, 'e');
  const fs::path real = folder / deep / "real 1.npy";
  const auto mode = fs::perms::owner_read | fs::perms::owner_write;
  on_first_rank([&] {
    fs::create_directories(real.parent_path());
    twin::save(real, counted_at(twin::host, 1000));
    fs::permissions(real, mode);
    fs::create_symlink(real, folder / "link.NPY");
    std::ignore = chown(real.c_str(), 12, 34);  // Where this user may.
  });
  const auto owners = [&] {
    struct stat status{};
    EXPECT_EQ(stat(real.c_str(), &status), 0);
    return std::pair(status.st_uid, status.st_gid);
  };
  const auto before = owners();
  twin::mpi::save(folder / "link.NPY", numbered<1>(9));
  EXPECT_EQ(owners(), before);
  EXPECT_EQ((twin::load<int, 1>(real).to_vector()), counting(9));
  EXPECT_EQ(twin::mpi::sum(twin::mpi::load<int, 1>(MPI_COMM_WORLD, real)).get(), 36);
  EXPECT_EQ(fs::status(real).permissions(), mode);
}

TEST(shared_file, a_bad_file_throws_on_every_rank_and_nothing_is_lost) {
  const shared_folder folder;
  const auto u = numbered<1>(10);
  on_first_rank([&] {
    const auto ten = counted_at(twin::host, 10);
    for (const char* name : {"short.npy", "long.npy", "a.npy.gz", "a.mtx"})
      twin::save(folder / name, ten);
    fs::resize_file(folder / "short.npy", 160);
    fs::resize_file(folder / "long.npy", 170);
    twin::save(folder / "doubles.npy", twin::vector<double>(10));
    twin::save(folder / "matrix.npy", ten.reshape(2, 5));
    twin::save(folder / "nine.npy", twin::vector<int>(9));
    fs::create_directory(folder / "folder.npy");
    mkfifo((folder / "pipe.npy").c_str(), 0600);
  });
  const std::pair<const char*, const char*> unreadable[] = {
      {"absent.npy", "No such file"}, {"short.npy", "truncated"}, {"long.npy", "more data"},
      {"a.npy.gz", "decompress"},     {"a.mtx", "not a .npy"},    {"doubles.npy", "float64"},
      {"matrix.npy", "2 x 5"},        {"nine.npy", "it is 9"},    {"folder.npy", "folder"},
      {"pipe.npy", "regular file"}};
  for (const auto& each : unreadable) {
    EXPECT_TRUE(throws<twin::format_error>([&] { twin::mpi::load_into(u, folder / each.first); },
                                           {"twin::mpi::load_into: ", each.first, each.second}));
  }
  const std::pair<const char*, const char*> unwritable[] = {{"absent/a.npy", "No such file"},
                                                            {"folder.npy", "regular file"},
                                                            {"pipe.npy", "regular file"},
                                                            {"a.mtx", "end in .npy"}};
  for (const auto& each : unwritable) {
    EXPECT_TRUE(throws<twin::format_error>([&] { twin::mpi::save(folder / each.first, u); },
                                           {"twin::mpi::save: ", each.first, each.second}));
  }
  if (rank_count() > 1) {
    EXPECT_ERROR(format_error, twin::mpi::save(folder / (is_last_rank() ? "a.npy" : "b.npy"), u));
  }
  EXPECT_EQ(u.local().to_vector(), expected_local(u, {}, false));

  // Here rank 0 has made its draft by the time that the last rank fails.
  const twin::device doomed = fresh_sims(1).front();
  number(u, {}, 0, doomed);
  if (is_last_rank()) twin::sim::fail_call(doomed, 1, twin::sim::failure::sticky);
  EXPECT_ERROR(device_error, twin::mpi::save(folder / "nine.npy", u));
  EXPECT_EQ(twin::inspect(folder / "nine.npy").shape, std::vector<index>{9});
  EXPECT_EQ(folder.file_count(), 9);
}

}  // namespace
}  // namespace twin_test
