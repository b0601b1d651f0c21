// Memory that is dropped while the stream that last used it is being captured.

#include <optional>

#include "device/device_state.hpp"
#include "platform/tiny_backend.hpp"
#include "support/checks.hpp"

namespace twin_test {
namespace {

class deferred_frees : public testing::Test {
 protected:
  void SetUp() override {
    if (twin::is_checking()) GTEST_SKIP() << "checked mode records an event after every scope";
    testing::internal::CaptureStderr();
  }

  void TearDown() override {
    driver.captured = nullptr;
    if (!IsSkipped()) {
      EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    }
  }

  void capture(const twin::place& at) { driver.captured = at.queue()->handle(); }

  twin::device tiny = twin::device::named("tiny");
  tiny_backend& driver = twin::detail::immortal<tiny_backend>();
};

TEST_F(deferred_frees, an_array_is_freed_once_the_capture_has_ended_and_not_before) {
  for (const twin::place& at : {twin::place(twin::stream(tiny)), twin::place(tiny)}) {
    const index before = twin::memory_in_use(tiny);
    std::optional<twin::vector<int>> x(std::in_place, 1000);
    const std::byte* data = nullptr;
    {
      const auto scope = x->read_write(at);
      data = reinterpret_cast<const std::byte*>(scope.data());
    }
    // With the stream idle, an early free would show at once. The library is not told.
    driver.synchronize_stream(at.queue()->handle());
    capture(at);
    x.reset();
    twin::trim_caches();
    EXPECT_EQ(twin::memory_in_use(tiny), before + 4000);
    EXPECT_TRUE(driver.owns(data));
    driver.captured = nullptr;
    EXPECT_EQ(twin::memory_in_use(tiny), before);
    EXPECT_FALSE(driver.owns(data));
  }
}

TEST_F(deferred_frees, make_room_for_the_next_allocation) {
  const twin::stream stream(tiny);
  const index budget = twin::memory_budget(tiny);
  twin::set_memory_budget(tiny, twin::memory_in_use(tiny) + 4000);
  std::optional<twin::buffer<int, 1>> first(std::in_place, stream, 1000);
  capture(stream);
  first.reset();
  driver.captured = nullptr;
  EXPECT_NO_THROW((twin::buffer<int, 1>(stream, 1000)));
  twin::set_memory_budget(tiny, budget);
}

TEST_F(deferred_frees, a_large_pinned_buffer_is_unpinned_after_the_capture) {
  const twin::stream stream(tiny);
  twin::trim_caches();
  const index before = twin::pinned_memory_in_use();
  std::optional<twin::buffer<char, 1>> large(std::in_place, stream, 80 * MiB,
                                             twin::allocation::pinned);
  capture(stream);
  large.reset();
  EXPECT_EQ(twin::pinned_memory_in_use(), before + 80 * MiB);
  driver.captured = nullptr;
  twin::trim_caches();
  EXPECT_EQ(twin::pinned_memory_in_use(), before);
}

TEST_F(deferred_frees, a_texture_is_destroyed_after_the_capture) {
  const twin::stream stream(tiny);
  std::optional<twin::texture<int, 1>> texture(std::in_place, tiny, 64);
  cudaArray* const native = texture->native();
  const twin::buffer<int, 1> source(stream, 64);
  twin::copy(source, *texture, stream);
  capture(stream);
  texture.reset();
  EXPECT_EQ(tiny.state().textures().describe_texture(native).extents[2], 64);
  driver.captured = nullptr;
  twin::trim_caches();
  EXPECT_ERROR(access_error, tiny.state().textures().describe_texture(native));
}

}  // namespace
}  // namespace twin_test
