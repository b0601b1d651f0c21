// The library on one thread, while another captures a graph in CUDA's global mode.

#include <unistd.h>

#include <optional>
#include <thread>

#include "cuda/native_kernels.hpp"
#include "cuda/support.hpp"

namespace twin_test {
namespace {

using twin::host;

/// Runs `work` on another thread during a capture of `stream`, and expects a graph of one kernel.
void beside_capture(cudaStream_t stream, const char* what, const std::function<void()>& work) {
  SCOPED_TRACE(what);
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add_one(nullptr, 1, stream);  // The graph is never launched.
  std::jthread([&] { EXPECT_NO_THROW(work()) << what; }).join();
  cudaGraph_t graph = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream, &graph);
  cudaGetLastError();
  ASSERT_CUDA(ended);
  std::size_t nodes = 0;
  ASSERT_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT_EQ(nodes, 1);
  ASSERT_CUDA(cudaGraphDestroy(graph));
}

twin::matrix<double> twice_identity(index n) {
  const twin::matrix<double> a({n, n});
  for (index i = 0; i < n; ++i) a(i, i) = 2;
  return a;
}

/// Each kind of call at `at`, in a capture of its own.
void use_everything(cudaStream_t captured, const twin::place& at) {
  for (const index n : {2, 700}) {
    const auto a = twice_identity(n);
    const auto b = twin::vector<double>::from(std::vector<double>(static_cast<std::size_t>(n), 6));
    beside_capture(captured, "dot", [&] {
      EXPECT_EQ(twin::dot(a, a, at).get(1, 1), 4);
      EXPECT_EQ(twin::dot(a, b, at).get(1), 12);
    });
    beside_capture(captured, "solve", [&] { EXPECT_EQ(twin::solve(a, b, at).get(1), 3); });
  }
  beside_capture(captured, "an integer product", [&] {
    const twin::matrix<int> ones({1024, 1024});
    ones.fill(1, at);
    EXPECT_EQ(twin::dot(ones, ones, at).get(5, 7), 1024);
  });
  beside_capture(captured, "launches, maps and reductions", [&] {
    const auto x = counted_at(at, 1000);
    EXPECT_EQ(twin::sum(twin::abs(x, at), at).get(), 499'500);
    EXPECT_EQ(twin::cumsum(x, at).get(999), 499'500);
    EXPECT_EQ(twin::sort(x, at).to_vector(), counting(1000));
  });
  beside_capture(captured, "pinning, staging and unpinning", [&] {
    const auto x = counted_at(at, 17 * MiB);
    EXPECT_EQ(x.to_vector().back(), 17 * MiB - 1);
    x.read(host).close();
  });
  beside_capture(captured, "buffers and textures", [&] {
    const twin::buffer<int, 1> linear(at, 64);
    const twin::texture<int, 1> texels(at.device(), 64);
    ints values = counting(64);
    twin::copy(values, linear, at);
    twin::copy(linear, texels, at);
    values = repeated(64, 0);
    twin::copy(texels, values, at);
    at.stream().synchronize();
    EXPECT_EQ(values, counting(64));
  });
  beside_capture(captured, "trimming", twin::trim_caches);
}

/// The first use of the GPU and of each vendor library needs a new process. Exits with 0 if it
/// passes.
[[noreturn]] void start_beside_capture(unsigned flags) {
  alarm(120);
  {
    cudaStream_t captured = new_stream(flags);
    std::optional<twin::stream> mine;
    beside_capture(captured, "starting", [&] { mine.emplace(twin::device::cuda()); });
    use_everything(captured, mine.value());
    if (flags == cudaStreamNonBlocking) use_everything(captured, twin::device::cuda());
  }
  // A death test's child reports nothing by itself.
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  std::exit(result.Failed() ? 1 : 0);
}

TEST_F(with_cuda, every_call_runs_beside_the_capture_of_a_non_blocking_stream) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(start_beside_capture(cudaStreamNonBlocking), testing::ExitedWithCode(0), "^$");
}

TEST_F(with_cuda, every_call_on_a_stream_runs_beside_the_capture_of_a_blocking_stream) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(start_beside_capture(cudaStreamDefault), testing::ExitedWithCode(0), "^$");
}

TEST_F(with_cuda, the_default_stream_is_refused_beside_the_capture_of_a_blocking_stream) {
  const auto x = counted_at(gpu(), 1000);
  const auto on_host = counted_at(host, 1000);
  const twin::matrix<double> a = twice_identity(2);
  a.prefetch(gpu());
  const std::vector<std::function<void()>> calls{
      [&] { x.fill(1, gpu()); },
      [&] { (void)twin::sum(x, gpu()); },
      [&] { twin::dot_into(a, a, a, gpu()); },
      [&] { twin::copy(on_host, x, gpu()); },
      [&] { on_host.read(gpu()).close(); },
      [&] { add(x.read_write(gpu()), 1); },
      [&] { (void)x.get(5); },
      [&] { twin::stream::default_of(gpu()).synchronize(); }};
  cudaStream_t captured = new_stream(cudaStreamDefault);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    beside_capture(captured, std::to_string(i).c_str(),
                   [&] { EXPECT_TRUE(throws<twin::access_error>(calls[i], {"captur"})) << i; });
  }
  EXPECT_EQ(x.to_vector(), counting(1000));
  EXPECT_EQ(a.get(1, 1), 2);
  ASSERT_CUDA(cudaStreamDestroy(captured));
}

TEST_F(with_cuda, a_deferred_result_is_never_started_into_a_capture) {
  const twin::stream own(gpu());
  const auto x = counted_at(host, 1000);
  const auto read = twin::add(x, 1, own);
  const auto cloned = twin::add(x, 2, own);
  const auto asked = twin::add(x, 3, own);
  beside_capture(own.native(), "deferred results", [&] {
    EXPECT_EQ(read.to_vector(), counting(1000, 1));
    EXPECT_EQ(cloned.clone().to_vector(), counting(1000, 2));
    static_cast<void>(twin::stats());
  });
  EXPECT_EQ(asked.to_vector(), counting(1000, 3));
}

TEST_F(with_cuda, nothing_is_deferred_on_a_borrowed_stream) {
  cudaStream_t native = new_stream();
  const auto x = counted_at(gpu(), 1000);
  const index before = twin::launch_count();
  const auto result = twin::add(x, 1, twin::stream::borrow(native));
  EXPECT_EQ(twin::launch_count(), before + 1);
  ASSERT_CUDA(cudaStreamDestroy(native));
  EXPECT_EQ(result.to_vector(), counting(1000, 1));
}

TEST_F(with_cuda, what_is_dropped_beside_a_capture_is_freed_after_it) {
  cudaStream_t blocking = new_stream(cudaStreamDefault);
  const twin::stream own(gpu());
  const twin::stream borrowed = twin::stream::borrow(blocking);
  const index before = twin::memory_in_use(gpu());
  testing::internal::CaptureStderr();
  for (const auto& [captured, at] : std::vector<std::pair<cudaStream_t, twin::place>>{
           {blocking, gpu()}, {blocking, own}, {own.native(), own}, {blocking, borrowed}}) {
    std::optional<twin::vector<int>> array(std::in_place, 1000);
    std::optional<twin::buffer<int, 1>> buffer(std::in_place, at, 1000);
    std::optional<twin::texture<int, 1>> texture(std::in_place, gpu(), 1000);
    twin::copy(*buffer, *texture, at);
    stall(at);
    array->fill(1, at);
    beside_capture(captured, "dropping", [&] {
      array.reset();
      buffer.reset();
      texture.reset();
    });
    EXPECT_EQ(twin::memory_in_use(gpu()), before);
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace twin_test
