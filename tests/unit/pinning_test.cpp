#include "memory/pinning.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <twin/twin.hpp>

#include "base/sizes.hpp"
#include "device/registry.hpp"
#include "support/devices.hpp"

namespace {

using twin::detail::page_access;
using twin::detail::pin_limit;
using twin::detail::pinning;

/// A shared mapping of a sparse file.
class sparse_mapping {
 public:
  const twin::index bytes = 16 * twin::detail::MiB;

  explicit sparse_mapping(int protection) {
    EXPECT_EQ(ftruncate(fileno(file_), bytes), 0);
    data_ = mmap(nullptr, bytes, protection, MAP_SHARED, fileno(file_), 0);
    EXPECT_NE(data_, MAP_FAILED);
  }
  ~sparse_mapping() {
    munmap(data_, bytes);
    std::fclose(file_);
  }

  sparse_mapping(const sparse_mapping&) = delete;
  sparse_mapping& operator=(const sparse_mapping&) = delete;

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }

  /// The blocks that the file takes once the mapping's dirty pages are written out.
  [[nodiscard]] long blocks() const {
    msync(data_, bytes, MS_SYNC);
    struct stat status{};
    fstat(fileno(file_), &status);
    return status.st_blocks;
  }

 private:
  std::FILE* file_ = std::tmpfile();
  void* data_ = nullptr;
};

TWIN_DEVICE_SUITE(read_only_pinning);

TEST_P(read_only_pinning, dirties_no_page_of_a_mapped_file) {
  if (!has_memory()) GTEST_SKIP() << "nothing is pinned for the CPU";
  const sparse_mapping file(PROT_READ | PROT_WRITE);
  // Some file systems allocate a page when it is first read.
  for (twin::index i = 0; i < file.bytes; i += 4096) ASSERT_EQ(file.data()[i], std::byte{0});
  const long before = file.blocks();
  pinning(file.data(), file.bytes, page_access::read_only)
      .ensure(gpu().state(), pin_limit::ignored);
  EXPECT_EQ(file.blocks(), before);
}

TEST_P(read_only_pinning, pins_pages_that_cannot_be_written) {
  if (!has_memory()) GTEST_SKIP() << "nothing is pinned for the CPU";
  const sparse_mapping file(PROT_READ);
  pinning pins(file.data(), file.bytes, page_access::read_only);
  if (!pins.ensure(gpu().state(), pin_limit::ignored)) {
    ASSERT_NE(GetParam(), "sim");
    GTEST_SKIP() << "this driver cannot pin a read-only mapping";
  }
  EXPECT_EQ(twin::detail::classify(file.data(), file.bytes).kind,
            twin::detail::memory_kind::pinned);
}

}  // namespace
