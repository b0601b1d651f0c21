// .npy files as the host memory of arrays.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "io/files.hpp"
#include "support/checks.hpp"
#include "support/paging.hpp"

namespace twin_test {
namespace {

namespace fs = std::filesystem;

TWIN_DEVICE_SUITE(mapped);
TWIN_GPU_SUITE(mapped_on_small_device);
using unmappable = with_files;

/// A version 1 file whose data starts at byte `start`.
std::string mappable_text(const std::string& descr, const std::string& shape,
                          const std::string& data, std::size_t start = 128) {
  std::string header = "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + "}";
  header.resize(start - 10, ' ');
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header + data;
}

std::string raw_bytes(const ints& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(int)};
}

/// The last `count` ints of a file, read without the library.
ints tail_of(const std::string& path, std::size_t count) {
  const std::string content = content_of(path);
  ints values(count);
  std::memcpy(values.data(), &content[content.size() - count * sizeof(int)], count * sizeof(int));
  return values;
}

/// The kilobytes of one field of /proc/self/smaps, summed over the mappings of a file.
index smaps_total(const std::string& path, const std::string& field) {
  struct stat status{};
  EXPECT_EQ(stat(path.c_str(), &status), 0);
  const std::string inode = " " + std::to_string(status.st_ino) + " ";
  std::ifstream smaps("/proc/self/smaps");
  index total = 0;
  bool ours = false;
  for (std::string line; std::getline(smaps, line);) {
    if (line.find('-') < line.find(' ')) ours = line.find(inode) != std::string::npos;
    if (ours && line.starts_with(field + ":")) total += std::stoll(line.substr(field.size() + 1));
  }
  return total;
}

TEST_P(mapped, reading_neither_dirties_nor_pins_the_file) {
  const scratch_folder folder;
  const ints values = counting(512 * 1024);
  const std::string path = folder / "a.npy";
  twin::save(path, twin::vector<int>::from(values).reshape(512, 1024));
  const std::string content = content_of(path);
  const auto long_ago = fs::last_write_time(path) - std::chrono::hours(24);
  fs::last_write_time(path, long_ago);
  const auto dirty = [&] {
    return smaps_total(path, "Shared_Dirty") + smaps_total(path, "Private_Dirty");
  };
  const auto use = [&](const auto& a) {
    EXPECT_TRUE(a.to_vector() == values);
    const index dirty_before = dirty();  // A file system in memory counts every page.
    EXPECT_FALSE(a.pin(gpu()));
    EXPECT_EQ(twin::max(a).get(), values.back());
    a.prefetch(twin::host);
    twin::flush(a);
    EXPECT_LE(dirty(), dirty_before);
    EXPECT_EQ(a.stats().bytes_to_host, 0);
  };
  use(twin::map_npy<const int, 2>(path));
  use(twin::map_npy<int, 2>(path));
  EXPECT_EQ(fs::last_write_time(path), long_ago);
  EXPECT_EQ(content_of(path), content);
}

TEST_P(mapped, writes_reach_the_file_at_a_flush_or_with_the_last_handle) {
  const scratch_folder folder;
  const std::string path =
      folder.write("a.npy", mappable_text("<i4", "(2, 3)", raw_bytes(counting(6))));
  {
    const auto a = twin::map_npy<int, 2>(path);
    a += 10;
    EXPECT_EQ(tail_of(path, 6), counting(6, has_memory() ? 0 : 10));
    twin::flush(a.row(1));
    EXPECT_EQ(tail_of(path, 3), counting(3, 13));
    a(0, 1) = -1;
    twin::flush(a);
    EXPECT_EQ(tail_of(path, 6), (ints{10, -1, 12, 13, 14, 15}));
    a *= 2;
    a(1, 2) = 7;
  }
  EXPECT_EQ(tail_of(path, 6), (ints{20, -2, 24, 26, 28, 7}));
  EXPECT_TRUE(
      throws<twin::access_error>([] { twin::flush(twin::vector<int>(3)); }, {"not mapped"}));
}

TEST_P(mapped, a_new_file_takes_a_result_in_either_layout) {
  const scratch_folder folder;
  const auto source = twin::vector<int>::from(counting(6)).reshape(2, 3);
  for (const twin::layout order : {twin::layout::row_major, twin::layout::column_major}) {
    const std::string path = folder.write("a.npy", "old");
    {
      const auto result = twin::create_npy<int, 2>(path, {2, 3}, order);
      EXPECT_EQ((twin::load<int, 2>(path).to_vector()), repeated(6, 0));
      twin::add_into(result, source, 1);
    }
    const bool by_rows = order == twin::layout::row_major;
    EXPECT_EQ(tail_of(path, 6), (by_rows ? counting(6, 1) : ints{1, 4, 2, 5, 3, 6}));
    EXPECT_EQ((twin::map_npy<const int, 2>(path).to_vector()), counting(6, 1));
  }
  twin::flush(twin::create_npy<int, 2>(folder / "a.npy", {0, 3}));
  EXPECT_EQ((twin::map_npy<int, 2>(folder / "a.npy").extent(1)), 3);
  twin::create_npy<double, 0>(folder / "a.npy", {}).fill(2.5);
  EXPECT_EQ((twin::load<double, 0>(folder / "a.npy").get()), 2.5);
  EXPECT_EQ(folder.file_count(), 1);
}

TEST_P(mapped, saving_over_it_leaves_a_reader_its_values_and_is_refused_under_a_writer) {
  const scratch_folder folder;
  const std::string path = folder / "a.npy";
  twin::save(path, twin::vector<int>::from(counting(5)));
  const auto map_to_write = [&] { return twin::map_npy<int, 1>(path); };
  const auto map_to_read = [&] { return twin::map_npy<const int, 1>(path); };

  const auto old = map_to_read();
  EXPECT_EQ(map_to_read().to_vector(), counting(5));
  EXPECT_TRUE(throws<twin::access_error>(map_to_write, {"a.npy: another array maps"}));
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  EXPECT_TRUE(throws<twin::format_error>(
      [&] { twin::save("/dev/fd/" + std::to_string(file), old, {twin::file_format::npy}); },
      {"would truncate"}));
  close(file);
  twin::save(path, old + 1);
  EXPECT_EQ(old.to_vector(), counting(5));

  const auto writer = map_to_write();
  EXPECT_TRUE(throws<twin::access_error>(map_to_read, {"drop it first"}));
  EXPECT_TRUE(throws<twin::format_error>([&] { twin::save(path, old); }, {"flush that array"}));
  EXPECT_EQ(tail_of(path, 5), counting(5, 1));
}

TEST_P(mapped_on_small_device, files_larger_than_it_pass_through_once_with_no_copy_in_memory) {
  const small_device small(gpu());
  const scratch_folder folder;
  const index band = small.budget() / 8 / index{sizeof(int)};
  const index count = 24 * band;
  twin::save(folder / "x.npy", twin::vector<int>::from(counting(count)));
  {
    const auto x = twin::map_npy<const int, 1>(folder / "x.npy");
    const auto y = twin::create_npy<int, 1>(folder / "y.npy", count);
    meter moves;
    for (index first = 0; first < count; first += band) {
      const twin::range part{first, first + band};
      twin::add_into(y.slice(part), x.slice(part), 5);
    }
    twin::flush(y);
    EXPECT_EQ(moves.take(), (traffic{count * 4, count * 4, 0}));
    for (const char* name : {"x.npy", "y.npy"}) {
      EXPECT_GT(smaps_total(folder / name, "Size"), 0);
      EXPECT_EQ(smaps_total(folder / name, "Anonymous"), 0);
    }
  }
  EXPECT_TRUE(tail_of(folder / "y.npy", count) == counting(count, 5));
}

TEST_F(unmappable, files_are_refused_with_the_remedy) {
  const auto said = [&](const std::string& content) {
    return refusal_of(
        [&] { std::ignore = twin::map_npy<int, 1>(folder_.write("a.npy", content)); });
  };
  const std::string data = raw_bytes(counting(4));
  const std::string good = mappable_text("<i4", "(4,)", data);
  EXPECT_EQ(said(good), "nothing was refused");
  EXPECT_EQ(said(good + good), "nothing was refused");
  for (std::size_t length = 0; length < good.size(); ++length) {
    EXPECT_TRUE(mentions(said(good.substr(0, length)), length < 6 ? "a.npy: " : "truncated"));
  }
  EXPECT_TRUE(mentions(said(good + "x"), "more data"));
  EXPECT_TRUE(mentions(said(gzipped(good)), "gzipped file cannot be mapped; load it"));
  EXPECT_TRUE(mentions(said(mappable_text(">i4", "(4,)", data)), "byte order is not this"));
  EXPECT_TRUE(mentions(said(mappable_text("<f4", "(4,)", data)), "map it as float32"));
  EXPECT_TRUE(mentions(said(mappable_text("<i4", "(2, 2)", data)), "expected rank 1"));
  EXPECT_TRUE(mentions(said(mappable_text("<i4", "(4,)", data, 126)), "not aligned for int32"));
  EXPECT_TRUE(mentions(said("%%MatrixMarket matrix array real general\n"), "twin convert"));
  EXPECT_TRUE(mentions(said("PK\x03\x04"), "unzip"));

  const auto flags_in = [&](const std::string& path) {
    return refusal_of([&] { std::ignore = twin::map_npy<const bool, 1>(path); });
  };
  EXPECT_EQ(flags_in(folder_.write("b", mappable_text("|b1", "(2,)", {1, 0}))),
            "nothing was refused");
  EXPECT_TRUE(mentions(flags_in(folder_.write("b", mappable_text("|b1", "(2,)", {1, 2}))),
                       "neither 0 nor 1"));
  ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  EXPECT_TRUE(mentions(flags_in(folder_ / "pipe"), "a pipe or a device cannot be mapped"));
  EXPECT_TRUE(mentions(flags_in(folder_ / "absent"), "No such file"));
}

TEST_F(unmappable, a_file_that_cannot_be_made_leaves_the_old_one) {
  const std::string path = folder_.write("a.npy", "old");
  const auto create = [&](const std::string& name, index count) {
    return refusal_of([&] { std::ignore = twin::create_npy<char, 1>(name, count); });
  };
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit small{4096, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string said = create(path, 10000);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(mentions(said, "a.npy: File too large"));
  EXPECT_TRUE(mentions(create(path + ".gz", 1), "end the name in .npy"));
  EXPECT_EQ(content_of(path), "old");
  EXPECT_EQ(folder_.file_count(), 1);
}

}  // namespace
}  // namespace twin_test
