// Reading and writing files in a child process whose address space is limited.

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

#include "io/files.hpp"

namespace twin_test {
namespace {

constexpr twin::index mebibyte = 1 << 20;

/// Runs `work` with `room` more bytes of address space. Prints its out_of_memory and exits with 0.
[[noreturn]] void exit_by_exhaustion(twin::index room, const std::function<void()>& work) {
  twin::index pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const auto most = static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + room);
  const rlimit limit{most, most};
  setrlimit(RLIMIT_AS, &limit);
  try {
    work();
  } catch (const twin::out_of_memory& failure) {
    std::cerr << failure.what();
    std::_Exit(0);
  }
  std::_Exit(1);
}

class exhausted_memory : public with_files {
 protected:
  void SetUp() override {
#ifdef TWIN_SANITIZED
    GTEST_SKIP() << "a sanitizer aborts when it cannot allocate";
#endif
  }
};

TEST_F(exhausted_memory, an_array_that_does_not_fit_names_its_file) {
  const std::string path = folder_.write(
      "wide.mtx", "%%MatrixMarket matrix coordinate real general\n8000 8000 1\n1 1 2\n");
  const char* const expected = "^twin::load: [^ ]*wide.mtx: the host has no room for [0-9.]+ MiB";
  EXPECT_EXIT(exit_by_exhaustion(64 * mebibyte, [&] { std::ignore = twin::load<double, 2>(path); }),
              testing::ExitedWithCode(0), expected);
  EXPECT_EXIT(exit_by_exhaustion(64 * mebibyte,
                                 [&] { twin::array_reader(path).save_as(folder_ / "out.npy"); }),
              testing::ExitedWithCode(0), expected);
}

TEST_F(exhausted_memory, a_save_that_has_no_room_names_its_file_and_keeps_the_old_one) {
  const std::string path = folder_.write("out.npy", "old");
  const twin::matrix<double> zeros({8000, 8000});
  EXPECT_EXIT(exit_by_exhaustion(64 * mebibyte, [&] { twin::save(path, zeros); }),
              testing::ExitedWithCode(0), "^twin::save: [^ ]*out.npy: the host has no room");
  EXPECT_EQ(content_of(path), "old");
}

TEST_F(exhausted_memory, a_failure_of_the_heap_names_the_file) {
  const auto exhaust = [](double /*share*/) { throw std::bad_alloc(); };
  const auto values = twin::vector<double>::from({1, 2});
  for (const char* name : {"a.npy", "a.mtx.gz"}) {
    const std::string path = folder_ / name;
    const auto message_of = [](const std::function<void()>& work) -> std::string {
      try {
        work();
      } catch (const twin::out_of_memory& failure) {
        return failure.what();
      }
      return "nothing was thrown";
    };
    EXPECT_EQ(message_of([&] { twin::save(path, values, {.progress = exhaust}); }),
              "twin::save: " + path + ": the host is out of memory");
    twin::save(path, values);
    EXPECT_EQ(message_of([&] { std::ignore = twin::load<double, 1>(path, {.progress = exhaust}); }),
              "twin::load: " + path + ": the host is out of memory");
  }
}

}  // namespace
}  // namespace twin_test
