#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <cstring>
#include <random>

#include "io/files.hpp"

namespace twin_test {
namespace {

namespace fs = std::filesystem;

class saving : public with_files {
 protected:
  /// Checks that values come back bit for bit from each kind of file.
  template <class T>
  void expect_round_trips(const std::vector<T>& values) {
    const auto a = twin::vector<T>::from(values);
    for (const auto& [name, coordinate] :
         {std::pair("a.npy", false), std::pair("a.npy.gz", false), std::pair("a.mtx", false),
          std::pair("a.MTX.GZ", true)}) {
      twin::save(folder_ / name, a, {.coordinate = coordinate});
      const std::vector<T> back = twin::load<T, 1>(folder_ / name).to_vector();
      ASSERT_EQ(back.size(), values.size());
      EXPECT_EQ(std::memcmp(back.data(), values.data(), values.size() * sizeof(T)), 0)
          << name << " of " << a.info().type;
    }
  }

  template <class Real>
  std::vector<Real> awkward_reals() {
    using limits = std::numeric_limits<Real>;
    std::vector<Real> values{0,
                             -Real{0},
                             limits::denorm_min(),
                             -limits::min(),
                             limits::lowest(),
                             limits::infinity(),
                             limits::quiet_NaN(),
                             -limits::quiet_NaN()};
    std::mt19937_64 random(2);
    while (values.size() < 10'000) {
      const std::uint64_t bits = random();
      Real value = 0;
      std::memcpy(&value, &bits, sizeof value);
      if (std::isfinite(value)) values.push_back(value);
    }
    return values;
  }

  twin::matrix<double> small_ = twin::matrix<double>::from({{1, 0, 3}, {4, 0.1, 6}});
};

TEST_F(saving, every_value_comes_back_bit_for_bit) {
  expect_round_trips(awkward_reals<double>());
  expect_round_trips(awkward_reals<float>());
  expect_round_trips<complex>({{0, -0.0}, {0.1, -1e300}, {0, 0}, {0, 2}});
  expect_round_trips<std::int64_t>({INT64_MIN, 0, INT64_MAX});
  expect_round_trips<std::uint64_t>({UINT64_MAX, 0, 1});
  expect_round_trips<std::int8_t>({-128, 0, 127});
}

TEST_F(saving, a_float_keeps_its_value_for_a_reader_of_doubles) {
  twin::save(folder_ / "a.mtx", twin::vector<float>::from({0.1F}));
  EXPECT_EQ((twin::load<double, 1>(folder_ / "a.mtx").get(0)), double{0.1F});
}

TEST_F(saving, the_files_are_as_the_formats_define_them) {
  twin::save(folder_ / "a.mtx", small_);
  EXPECT_EQ(content_of(folder_ / "a.mtx"),
            "%%MatrixMarket matrix array real general\n2 3\n1\n4\n0\n0.1\n3\n6\n");
  twin::save(folder_ / "a", small_.row(0),
             {.format = twin::file_format::matrix_market, .coordinate = true});
  EXPECT_EQ(content_of(folder_ / "a"),
            "%%MatrixMarket matrix coordinate real general\n3 1 2\n1 1 1\n3 1 3\n");

  twin::save(folder_ / "a.npy", twin::vector<bool>::from({true, false}));
  std::string header("\x93NUMPY\1\0v\0", 10);
  header += "{'descr': '|b1', 'fortran_order': False, 'shape': (2,), }";
  header.resize(127, ' ');
  EXPECT_EQ(content_of(folder_ / "a.npy"), header + std::string("\n\1\0", 3));
}

TEST_F(saving, any_view_is_saved_from_wherever_it_is) {
  small_.column(2).fill(9, twin::device::sim());
  for (const twin::matrix<const double> view :
       {small_, small_.transposed(), small_.slice(twin::all, twin::range{2, -1, -2}),
        small_.slice(twin::range{0, 0}, twin::all)}) {
    for (const char* name : {"a.npy", "a.mtx"}) {
      twin::save(folder_ / name, view);
      const auto back = twin::load<double, 2>(folder_ / name);
      EXPECT_EQ(back.shape(), view.shape());
      EXPECT_EQ(back.to_vector(), view.to_vector());
    }
  }
  EXPECT_EQ(small_.get(1, 2), 9);
}

TEST_F(saving, a_view_with_steps_downloads_only_its_own_elements) {
  const twin::matrix<double> a({100, 100});
  a.fill(2, twin::device::sim());
  a.set(0, 0, 5);
  const auto diagonal = a.reshape(100 * 100).slice(twin::range{0, 100 * 100, 101});
  std::vector<double> expected(100, 2);
  expected[0] = 5;
  for (const char* name : {"a.npy", "a.mtx"}) {
    const twin::transfer_stats before = a.stats();
    twin::save(folder_ / name, diagonal);
    EXPECT_LE((a.stats() - before).bytes_to_host, 800);
    EXPECT_EQ((twin::load<double, 1>(folder_ / name).to_vector()), expected);
  }
}

TEST_F(saving, a_format_that_cannot_serve_is_refused_before_a_file_is_made) {
  EXPECT_TRUE(mentions(refusal_of([&] { twin::save(folder_ / "a.txt", small_); }), "no format"));
  EXPECT_TRUE(mentions(refusal_of([&] { twin::save(folder_ / "a.mtx", small_.reshape(1, 2, 3)); }),
                       "rank 2 at most"));
  EXPECT_TRUE(mentions(refusal_of([&] { twin::save(folder_ / "no/a.npy", small_); }),
                       "no/a.npy: No such file"));
  EXPECT_EQ(folder_.file_count(), 0);
}

TEST_F(saving, a_save_that_fails_or_is_abandoned_leaves_the_old_file_alone) {
  const std::string path = folder_.write("a.npy", "old");
  const auto abandon = [&](double /*done*/) {
    EXPECT_EQ(content_of(path), "old");
    throw std::logic_error("stop");
  };
  EXPECT_THROW(twin::save(path, small_, {.progress = abandon}), std::logic_error);

  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tiny{.rlim_cur = 150, .rlim_max = before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const std::string message = refusal_of([&] { twin::save(path, small_); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(mentions(message, "a.npy: File too large"));
  EXPECT_EQ(content_of(path), "old");
  EXPECT_EQ(folder_.file_count(), 1);
}

TEST_F(saving, links_permissions_and_pipes_are_kept) {
  const std::string target = folder_.write("target", "old");
  const fs::perms secret = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, secret);
  fs::create_symlink("target", folder_ / "link.mtx");
  twin::save(folder_ / "link.mtx", small_);
  EXPECT_TRUE(fs::is_symlink(folder_ / "link.mtx"));
  EXPECT_EQ(fs::status(target).permissions(), secret);
  EXPECT_EQ((twin::load<double, 2>(target).to_vector()), small_.to_vector());

  const std::string pipe = folder_ / "pipe.mtx";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  twin::save(pipe, small_);
  std::string received(1000, '\0');
  received.resize(static_cast<std::size_t>(read(reader, received.data(), received.size())));
  close(reader);
  EXPECT_EQ(received, content_of(target));
  EXPECT_TRUE(fs::is_fifo(pipe));
}

TEST_F(saving, the_name_of_a_descriptor_reaches_the_file_that_is_open) {
  for (const bool has_name : {true, false}) {
    const std::string path = folder_.write("held", std::string(1000, 'x'));
    const int held = open(path.c_str(), O_RDWR);
    if (!has_name) fs::remove(path);
    const std::string name = "/dev/fd/" + std::to_string(held);
    twin::save(name, small_, {.format = twin::file_format::npy});
    EXPECT_EQ((twin::load<double, 2>(name).to_vector()), small_.to_vector());
    EXPECT_EQ(folder_.file_count(), has_name ? 1 : 0);
    close(held);
  }
}

}  // namespace
}  // namespace twin_test
