// The library beside a user's own CUDA code: launches, libraries, streams, graphs, memory, faults.

#include <cublas_v2.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "cuda/native_kernels.hpp"
#include "cuda/support.hpp"

namespace twin_test {
namespace {

using twin::host;
using twin::range;
using twin::raw;

TEST_F(with_cuda, a_plain_launch_is_ordered_with_scopes_on_the_device) {
  const auto x = counted_at(host, 100'000);
  const twin::stream slow(gpu());
  stall(slow);
  add(x.read_write(slow), 1);
  {
    const auto scope = x.read_write(gpu());
    stall(gpu());
    add_one(scope.data(), 100'000);
  }
  {
    const auto scope = x.read_write(twin::stream(gpu()));
    add_one(scope.data(), 100'000, scope.stream());
  }
  EXPECT_TRUE(x.to_vector() == counting(100'000, 3));
}

TEST_F(with_cuda, thrust_works_on_the_pointer_of_a_scope) {
  const auto x = counted_at(host, 5);
  {
    const auto scope = x.slice(range{1, 4}).overwrite(twin::stream(gpu()));
    stall(scope.place());
    fill_with_thrust(scope.data(), 3, 9, scope.stream());
  }
  EXPECT_EQ(x.to_vector(), ints({0, 9, 9, 9, 4}));
}

TEST_F(with_cuda, cublas_works_on_a_view_and_its_leading_dimension) {
  const std::string library = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  auto* const create = load<decltype(cublasCreate_v2)>(library, "cublasCreate_v2");
  if (create == nullptr) GTEST_SKIP() << "no " << library;
  auto* const set_stream = load<decltype(cublasSetStream_v2)>(library, "cublasSetStream_v2");
  auto* const gemv = load<decltype(cublasDgemv_v2)>(library, "cublasDgemv_v2");
  auto* const destroy = load<decltype(cublasDestroy_v2)>(library, "cublasDestroy_v2");
  cublasHandle_t handle = nullptr;
  ASSERT_EQ(create(&handle), CUBLAS_STATUS_SUCCESS);

  const twin::matrix<double> a({3, 3}, twin::layout::column_major);
  count_up(a.overwrite(host), 1);
  const auto x = twin::vector<double>::from({10, 1});
  const twin::vector<double> y(2);
  const twin::stream stream(gpu());
  {
    const auto block = a.slice(range{1, 3}, range{1, 3}).read(stream);
    const auto in = x.read(stream);
    const auto out = y.overwrite(stream);
    const double one = 1;
    const double zero = 0;
    set_stream(handle, stream);
    EXPECT_EQ(gemv(handle, CUBLAS_OP_N, 2, 2, &one, block.view().data(),
                   static_cast<int>(block.view().leading_dimension()), in.data(), 1, &zero,
                   out.data(), 1),
              CUBLAS_STATUS_SUCCESS);
  }
  EXPECT_EQ(y.to_vector(), std::vector<double>({56, 89}));
  destroy(handle);
}

TEST_F(with_cuda, a_borrowed_stream_may_be_destroyed_once_its_wrapper_is_gone) {
  const twin::vector<int> x(1000);
  const twin::vector<int> dropped_later(1000);
  cudaStream_t mine = new_stream();
  {
    const auto borrowed = twin::stream::borrow(mine);
    EXPECT_EQ(borrowed.native(), mine);
    stall(borrowed);
    count_up(x.overwrite(borrowed));
    count_up(dropped_later.overwrite(borrowed));
  }
  ASSERT_CUDA(cudaStreamDestroy(mine));
  EXPECT_EQ(x.get(999), 999);
  EXPECT_EQ(seen_at(gpu(), x), counting(1000));
}

TEST_F(with_cuda, a_new_stream_with_an_old_handle_is_a_new_stream) {
  const twin::vector<int> x(1000);
  for (int round = 0; round < 8; ++round) {
    cudaStream_t mine = new_stream();
    {
      const auto scope = x.read_write(twin::stream::borrow(mine));
      if (round % 2 == 0) stall(scope.place());
      scramble(scope.place(), as_3d(scope.view()), round);
    }
    ASSERT_CUDA(cudaStreamDestroy(mine));
  }
  int expected = 0;
  for (int round = 0; round < 8; ++round) expected = scrambled(expected, round);
  EXPECT_EQ(x.to_vector(), repeated(1000, expected));
}

TEST_F(with_cuda, every_wrapper_of_one_stream_is_the_same_place) {
  const twin::stream owned(gpu());
  cudaStream_t mine = new_stream();
  EXPECT_TRUE(twin::stream::borrow(mine) == twin::stream::borrow(mine));
  EXPECT_TRUE(twin::stream::borrow(owned.native()) == owned);
  EXPECT_TRUE(twin::place(twin::stream::borrow(nullptr)) == gpu());
  EXPECT_TRUE(twin::place(twin::stream::borrow(cudaStreamLegacy)) == gpu());
  ASSERT_CUDA(cudaStreamDestroy(mine));
}

TEST_F(with_cuda, the_per_thread_stream_is_refused) {
  EXPECT_ERROR(access_error, twin::stream::borrow(cudaStreamPerThread));
  EXPECT_ERROR(access_error, twin::stream::borrow(nullptr, true));
}

TEST_F(with_cuda, a_graph_is_captured_and_replayed_inside_scopes) {
  const twin::stream stream(gpu());
  const twin::vector<int> x(256);
  const twin::vector<int> other(256);
  cudaGraph_t graph = nullptr;
  {
    const auto scope = x.read_write(stream);
    ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add_one(scope.data(), 256, stream);
    EXPECT_TRUE(throws<twin::access_error>([&] { other.read(stream).close(); }, {"captur"}));
    ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  }
  cudaGraphExec_t replay = nullptr;
  ASSERT_CUDA(cudaGraphInstantiate(&replay, graph));
  for (const auto& [times, sum] : {std::pair(3, 768), std::pair(2, 1280)}) {
    for (int i = 0; i < times; ++i) {
      const auto scope = x.read_write(stream);
      ASSERT_CUDA(cudaGraphLaunch(replay, stream));
    }
    EXPECT_EQ(total(x.to_vector()), sum);
  }
  ASSERT_CUDA(cudaGraphExecDestroy(replay));
  ASSERT_CUDA(cudaGraphDestroy(graph));
}

TEST_F(with_cuda, raw_takes_pointers_from_every_allocator) {
  constexpr std::size_t bytes = 4000;
  std::array<void*, 4> blocks{};
  ASSERT_CUDA(cudaMalloc(&blocks.at(0), bytes));
  ASSERT_CUDA(cudaMallocHost(&blocks.at(1), bytes));
  ASSERT_CUDA(cudaMallocManaged(&blocks.at(2), bytes));
  ASSERT_CUDA(cudaMallocAsync(&blocks.at(3), bytes, nullptr));
  const twin::use current(gpu());
  for (void* const from : blocks) {
    for (void* const to : blocks) {
      const raw source(static_cast<int*>(from), 1000);
      const raw target(static_cast<int*>(to), 1000);
      twin::copy(counting(1000), source);
      stall(gpu());
      add_one(source.data(), 1000);
      ASSERT_CUDA(cudaStreamSynchronize(nullptr));
      twin::copy(source.slice(range{0, 1000, 2}), target.slice(range{500, 1000}));
      twin::poke(target.data() + 501, -1);
      EXPECT_EQ(twin::peek(target.data() + 999), 999);
      ints seen(3);
      ASSERT_CUDA(cudaMemcpy(seen.data(), target.data() + 500, 12, cudaMemcpyDefault));
      EXPECT_EQ(seen, ints({1, -1, 5}));
    }
  }
  ASSERT_CUDA(cudaFree(blocks[0]));
  ASSERT_CUDA(cudaFreeHost(blocks[1]));
  ASSERT_CUDA(cudaFree(blocks[2]));
  ASSERT_CUDA(cudaFree(blocks[3]));
}

TEST_F(with_cuda, memory_from_cuda_can_be_wrapped_and_stays_the_callers) {
  void* pitched = nullptr;
  std::size_t pitch = 0;
  ASSERT_CUDA(cudaMallocPitch(&pitched, &pitch, 12, 2));
  twin::copy(counting(6), raw(static_cast<int*>(pitched), {2, 3}, twin::pitch(pitch)));
  add(twin::matrix<int>::wrap(static_cast<int*>(pitched), {2, 3}, gpu(), twin::shape(pitch / 4, 1))
          .read_write(host),
      1);
  ints seen(6);
  ASSERT_CUDA(cudaMemcpy2D(seen.data(), 12, pitched, pitch, 12, 2, cudaMemcpyDeviceToHost));
  EXPECT_EQ(seen, counting(6, 1));
  ASSERT_CUDA(cudaFree(pitched));

  int* pinned = nullptr;
  ASSERT_CUDA(cudaMallocHost(&pinned, 4 * MiB));
  {
    const auto x = twin::vector<int>::wrap(pinned, MiB, host);
    for (int reuse = 0; reuse < 3; ++reuse) {
      x.fill(reuse, host);
      add(x.read_write(gpu()), 1);
    }
  }
  EXPECT_EQ(pinned[MiB - 1], 3);
  ASSERT_CUDA(cudaFreeHost(pinned));
}

/// Sends three values of `T` through an array and, if a CUDA array can hold them, a texture.
template <class T>
void round_trip(const twin::device& gpu, bool fits_a_texture) {
  SCOPED_TRACE(typeid(T).name());
  std::array<std::uint8_t, 3 * sizeof(T)> sent{};
  std::array<std::uint8_t, 3 * sizeof(T)> received{};
  std::iota(sent.begin(), sent.end(), 1);
  const twin::vector<T> x(3);
  twin::copy(raw(sent.data(), sent.size()).template as<T>(), x, gpu);
  if (fits_a_texture) {
    const twin::texture<T, 1> texture(gpu, 3);
    twin::copy(x, texture);
    x.fill(T{}, gpu);
    twin::copy(texture, x);
  } else {
    EXPECT_ERROR(shape_error, twin::texture<T, 1>(gpu, 3));
  }
  const auto scope = x.read(gpu);
  ASSERT_CUDA(cudaMemcpy(received.data(), scope.data(), received.size(), cudaMemcpyDeviceToHost));
  EXPECT_EQ(received, sent);
}

TEST_F(with_cuda, vector_types_and_dim3_are_elements) {
  round_trip<char1>(gpu(), true);
  round_trip<ushort2>(gpu(), true);
  round_trip<float4>(gpu(), true);
  round_trip<uchar3>(gpu(), false);
  round_trip<short3>(gpu(), false);
  round_trip<dim3>(gpu(), false);
  round_trip<double3>(gpu(), false);
#if CUDART_VERSION >= 13000
  round_trip<double4_32a>(gpu(), false);
#else
  round_trip<double4>(gpu(), false);
#endif
}

TEST_F(with_cuda, a_kernel_samples_an_owned_texture) {
  const twin::texture<float, 2> image(gpu(), {2, 3});
  twin::copy(std::vector<float>{1, 2, 3, 4, 5, 6}, image);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = image.native();
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  ASSERT_CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  const twin::vector<float> row(3);
  {
    const auto scope = row.overwrite(gpu());
    sample_row(texture, 1, 3, scope.data(), scope.stream());
  }
  EXPECT_EQ(row.to_vector(), std::vector<float>({4, 5, 6}));
  ASSERT_CUDA(cudaDestroyTextureObject(texture));
}

TEST_F(with_cuda, a_borrowed_cuda_array_agrees_with_cudas_own_copy) {
  cudaArray_t mine = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  ASSERT_CUDA(cudaMalloc3DArray(&mine, &format, make_cudaExtent(4, 3, 2)));
  {
    const auto volume = twin::texture<int, 3>::borrow(mine, gpu());
    EXPECT_EQ(volume.shape(), twin::shape(2, 3, 4));
    twin::copy(counting(24), volume);
    twin::copy(ints({-1, -2}), volume.slice(1, range{1, 3}, 2));
  }
  ints seen(24);
  cudaMemcpy3DParms copy{};
  copy.srcArray = mine;
  copy.dstPtr = make_cudaPitchedPtr(seen.data(), 16, 4, 3);
  copy.extent = make_cudaExtent(4, 3, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  ASSERT_CUDA(cudaMemcpy3D(&copy));
  ints expected = counting(24);
  expected[18] = -1;
  expected[22] = -2;
  EXPECT_EQ(seen, expected);
  ASSERT_CUDA(cudaFreeArray(mine));
}

TEST_F(with_cuda, the_current_device_and_the_last_error_are_left_as_found) {
  const int last = twin::device::cuda_count() - 1;
  std::jthread([&] {
    ASSERT_CUDA(cudaSetDevice(last));
    const twin::vector<int> target(500);
    {
      const twin::vector<int> source(1000);
      source.fill(4, twin::stream(gpu()));
      twin::copy(source.slice(range{0, 1000, 2}), target, twin::device::cuda(last));
    }
    EXPECT_EQ(total(target.to_vector()), 2000);
    int current = -1;
    ASSERT_CUDA(cudaGetDevice(&current));
    EXPECT_EQ(current, last);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }).join();
}

TEST_F(with_cuda, a_context_of_the_callers_own_stays_current) {
  // With one GPU, only a second context can show that the current one is put back.
  auto* const create = load<int(void**, unsigned, int)>("libcuda.so.1", "cuCtxCreate_v2");
  auto* const current = load<int(void**)>("libcuda.so.1", "cuCtxGetCurrent");
  auto* const destroy = load<int(void*)>("libcuda.so.1", "cuCtxDestroy_v2");
  ASSERT_TRUE(create != nullptr && current != nullptr && destroy != nullptr);
  const twin::device device = gpu();
  std::jthread([&] {
    void* mine = nullptr;
    ASSERT_EQ(create(&mine, 0, 0), 0);
    {
      const auto x = counted_at(host, MiB);
      add(x.read_write(twin::stream(device)), 1);
      EXPECT_EQ(x.get(5), 6);
      EXPECT_TRUE(x.to_vector() == counting(MiB, 1));
    }
    void* found = nullptr;
    EXPECT_EQ(current(&found), 0);
    EXPECT_EQ(found, mine);
    EXPECT_EQ(destroy(mine), 0);
  }).join();
}

/// Faults the GPU under an array, then exits with 0 if only the lost data throws.
[[noreturn]] void read_after_a_crash(const twin::device& gpu, bool element_first) {
  alarm(30);
  bool right = true;
  {
    const auto safe = counted_at(host, 1000);
    const auto lost = counted_at(host, 1000);
    safe.prefetch(gpu);
    lost.read_write(gpu).close();
    right = lost.get(500) == 500;
    {
      const auto scope = lost.read_write(twin::stream(gpu));
      crash(scope.stream());
    }
    for (const bool element : {element_first, !element_first, element_first}) {
      right = right && throws<twin::device_error>([&] {
                element ? static_cast<void>(lost.get(0)) : lost.read(host).close();
              });
    }
    right = right && safe.to_vector() == counting(1000);
  }
  std::exit(right ? 0 : 1);
}

TEST_F(with_cuda, a_kernel_that_faults_gives_device_error_and_no_hang) {
  testing::FLAGS_gtest_death_test_style = "threadsafe";  // A new process, with a context to ruin.
  EXPECT_EXIT(read_after_a_crash(gpu(), true), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(read_after_a_crash(gpu(), false), testing::ExitedWithCode(0), "");
}

/// Ends as many CUDA programs do, with a reset while its arrays and streams still live.
[[noreturn]] void reset_and_exit(const twin::device& gpu) {
  bool threw = false;
  {
    const twin::stream own(gpu);
    const auto kept = twin::vector<int>::from({1, 2});
    const twin::vector<int> lost(1 << 20);
    kept.prefetch(own);
    lost.fill(7, own);
    cudaDeviceReset();
    try {
      static_cast<void>(lost.get(5));
    } catch (const twin::device_error&) {
      threw = kept.get(1) == 2;
    }
  }
  std::_Exit(threw ? 0 : 1);
}

TEST_F(with_cuda, a_device_reset_loses_the_data_but_not_the_program) {
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  EXPECT_EXIT(reset_and_exit(gpu()), testing::ExitedWithCode(0), "^$");
}

/// The copy is the first of the library's calls to meet the reset.
[[noreturn]] void reset_and_copy_on_the_host(const twin::device& gpu) {
  twin::stream(gpu).synchronize();
  cudaDeviceReset();
  const std::vector<int> values{4, 5, 6};
  int* pinned = nullptr;
  if (cudaMallocHost(&pinned, sizeof(int) * values.size()) != cudaSuccess) std::_Exit(2);
  std::vector<int> back(values.size());
  twin::copy(values, raw(pinned, 3));
  twin::copy(raw(pinned, 3), back);
  std::_Exit(back == values ? 0 : 1);
}

TEST_F(with_cuda, a_device_reset_leaves_pinned_memory_copyable_on_the_host) {
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  EXPECT_EXIT(reset_and_copy_on_the_host(gpu()), testing::ExitedWithCode(0), "^$");
}

}  // namespace
}  // namespace twin_test
