#include "ops/engine/disk_cache.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <vector>

namespace twin_test {
namespace {

namespace fs = std::filesystem;
using twin::detail::disk_cache;

class disk_caches : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root_); }

  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(folder_), fs::directory_iterator()};
  }

  fs::path root_ = fs::path(testing::TempDir()) / ("twin cache " + std::to_string(getpid()));
  fs::path folder_ = root_ / "not" / "there yet";
};

TEST_F(disk_caches, a_value_is_found_by_its_own_key_in_a_folder_that_only_the_user_can_enter) {
  const std::string binary("\0\n\r\xFF", 4);
  disk_cache(folder_, 1000).store("key", binary);
  const disk_cache later(folder_, 1000);
  EXPECT_EQ(later.find("key"), binary);
  EXPECT_EQ(later.find("key "), std::nullopt);
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);
}

TEST_F(disk_caches, an_entry_that_is_cut_short_or_has_any_byte_changed_is_absent) {
  disk_cache cache(folder_, 1000);
  cache.store("key", "value");
  const fs::path file = files().at(0);
  for (std::uintmax_t at = fs::file_size(file); at-- > 0;) {
    std::fstream(file).seekp(static_cast<std::streamoff>(at)).put('?');
    EXPECT_EQ(cache.find("key"), std::nullopt) << at;
    cache.store("key", "value");
    fs::resize_file(file, at);
    EXPECT_EQ(cache.find("key"), std::nullopt) << at;
    cache.store("key", "value");
    EXPECT_EQ(cache.find("key"), "value");
  }
}

TEST_F(disk_caches, a_folder_that_cannot_be_made_or_that_others_can_write_to_is_not_used) {
  disk_cache cache(folder_, 1000);
  cache.store("key", "value");
  disk_cache under_a_file(files().at(0) / "folder", 1000);
  under_a_file.store("key", "value");
  EXPECT_EQ(under_a_file.find("key"), std::nullopt);

  fs::permissions(folder_, fs::perms::others_write, fs::perm_options::add);
  cache.store("other", "value");
  EXPECT_EQ(cache.find("key"), std::nullopt);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(disk_caches, it_keeps_to_its_limit_by_dropping_its_own_oldest_entries) {
  disk_cache cache(folder_, 16'000);
  cache.store("used", "value");
  std::ofstream(folder_ / "notes.txt") << "the user's";
  for (int i = 0; i < 200; ++i) {
    cache.store(std::to_string(i), std::string(300, 'x'));
    ASSERT_EQ(cache.find("used"), "value") << i;
    std::uintmax_t bytes = 0;
    for (const fs::path& file : files()) bytes += fs::file_size(file);
    ASSERT_LE(bytes, 16'010);
  }
  EXPECT_EQ(cache.find("0"), std::nullopt);
  EXPECT_TRUE(fs::exists(folder_ / "notes.txt"));
}

TEST_F(disk_caches, processes_that_share_it_see_only_whole_values) {
  const auto churn = [&] {
    disk_cache cache(folder_, 300'000);
    for (int i = 0; i < 300; ++i) {
      const std::string key = std::to_string(i % 7);
      const std::string value(50'000, key[0]);
      if (cache.find(key).value_or(value) != value) return 1;
      cache.store(key, value);
    }
    return 0;
  };
  const pid_t child = fork();
  if (child == 0) _exit(churn());
  EXPECT_EQ(churn(), 0);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace twin_test
