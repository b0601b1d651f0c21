// 1 GiB goes from the host through the GPU and back, with the work to be hidden behind the copies.

#include <array>
#include <cmath>
#include <cstring>
#include <twin/twin.hpp>

#include "harness/bench.hpp"
#include "harness/cuda.hpp"
#include "large/float_product.hpp"
#include "large/values.hpp"
#include "linalg/operands.hpp"

namespace bench::large {

namespace {

using twin::index;

constexpr index width = 2048;
constexpr index height = gib / (width * index{sizeof(float)});
constexpr index count = height * width;

/// Enough to keep an H100 for as long as 1 GiB takes to go up.
constexpr int rounds = 1200;

/// It forgets its argument so slowly that the result still shows which element it came from.
__host__ __device__ inline float one_round(float v) { return fmaf(v * v, -1e-4F, v); }

__global__ void iterate(const float4* x, float4* y) {
  const index i = blockIdx.x * index{256} + threadIdx.x;
  float4 v = x[i];
  for (int r = 0; r < rounds; ++r) {
    v = {one_round(v.x), one_round(v.y), one_round(v.z), one_round(v.w)};
  }
  y[i] = v;
}

__host__ __device__ inline float damped(float v) { return sinf(v) * expf(-v) + v; }

__global__ void damp(const float4* x, float4* y) {
  const index i = blockIdx.x * index{256} + threadIdx.x;
  const float4 v = x[i];
  y[i] = {damped(v.x), damped(v.y), damped(v.z), damped(v.w)};
}

void launch(void (*kernel)(const float4*, float4*), const float* x, float* y, index rows,
            cudaStream_t stream) {
  kernel<<<static_cast<unsigned>(rows * width / 1024), 256, 0, stream>>>(
      reinterpret_cast<const float4*>(x), reinterpret_cast<float4*>(y));
}

/// The arrays and the buffers, which all three rows share.
class round_trip {
 public:
  /// Enqueues the work for some rows on one of the `streams`.
  using work = std::function<void(const float* x, float* y, index rows, std::size_t stream)>;

  round_trip() {
    x.pin(twin::current_place());
    y.pin(twin::current_place());
    const auto scope = x.overwrite(twin::host);
    float* const values = scope.data();
    for_each(count,
             [&](index i) { values[i] = from_[i] = static_cast<float>(random_double(i, 1)); });
  }

  /// `expected` gives an element of the result from the row of the input and the column.
  result compare(row what, const std::function<void()>& with_twin, const work& by_hand,
                 const std::function<double(const float*, index)>& expected, double tolerance,
                 bool reads_once) {
    const auto is_right = [&](const float* found) {
      return for_all(height, [&](index i) {
        const index j = pattern(i, 2) % width;
        return std::abs(found[i * width + j] - expected(&from_[i * width], j)) < tolerance;
      });
    };
    const auto clear = [](float* values) {
      for_each(height, [&](index i) { std::fill_n(values + i * width, width, -9.F); });
    };
    const auto baseline = [&](const char* name, std::function<void()> run) {
      return contender{.name = name,
                       .prepare = [&] { clear(to_.get()); },
                       .run = std::move(run),
                       .check = [&] { return is_right(to_.get()); }};
    };
    std::vector baselines{baseline("16 tiles by hand", [&] { in_tiles(16, by_hand); }),
                          baseline("64 tiles by hand", [&] { in_tiles(64, by_hand); }),
                          baseline("in turn", [&] { in_tiles(1, by_hand); })};
    if (reads_once) {
      baselines.push_back(baseline("a kernel on mapped memory", [&] {
        by_hand(from_.get(), to_.get(), height, 0);
        finish(streams[0].get());
      }));
    }

    // Earlier runs leave the right values on the GPU, where they would hide a late or missing tile.
    const auto forget = [&] {
      x.fill(0, twin::current_place());
      y.fill(0, twin::current_place());
      const auto input = x.overwrite(twin::host);
      const auto output = y.overwrite(twin::host);
      float* const values = input.data();
      for_each(height, [&](index i) { std::copy_n(&from_[i * width], width, values + i * width); });
      clear(output.data());
      check(cudaDeviceSynchronize());
    };
    what.against = {"16 tiles by hand", "64 tiles by hand"};
    what.must = 0.9;
    what.aim = 1.2;
    what.bytes = 2 * gib;
    what.repeats = 5;
    return measure(std::move(what),
                   {.prepare = forget,
                    .run =
                        [&] {
                          with_twin();
                          y.read(twin::host).close();
                        },
                    .check =
                        [&] {
                          const auto values = y.read(twin::host);
                          return is_right(values.data());
                        }},
                   baselines);
  }

  const twin::matrix<float> x{twin::shape{height, width}};
  const twin::matrix<float> y{twin::shape{height, width}};
  const std::array<cuda_stream, 3> streams{non_blocking_stream(), non_blocking_stream(),
                                           non_blocking_stream()};

 private:
  void in_tiles(index tiles, const work& by_hand) {
    const index rows = height / tiles;
    const std::size_t bytes = rows * width * sizeof(float);
    for (index t = 0; t < tiles; ++t) {
      const index first = t * rows * width;
      const std::size_t s = t % streams.size();
      check(
          cudaMemcpyAsync(&in_[first], &from_[first], bytes, cudaMemcpyDefault, streams[s].get()));
      by_hand(&in_[first], &out_[first], rows, s);
      check(cudaMemcpyAsync(&to_[first], &out_[first], bytes, cudaMemcpyDefault, streams[s].get()));
    }
    for (const cuda_stream& each : streams) finish(each.get());
  }

  cuda_memory<float> from_ = pinned_memory<float>(count);
  cuda_memory<float> to_ = pinned_memory<float>(count);
  cuda_memory<float> in_ = device_memory<float>(count);
  cuda_memory<float> out_ = device_memory<float>(count);
};

result own_kernel(round_trip& trip) {
  return trip.compare(
      {.name = "overlap/for_each_tile",
       .title = "1 GiB from the host, through a long kernel and back, by for_each_tile"},
      [&] {
        twin::for_each_tile(
            {},
            [](const auto& tile, twin::view<const float, 2> x, twin::view<float, 2> y) {
              launch(iterate, x.data(), y.data(), y.extent(0), tile.stream());
            },
            twin::in(trip.x), twin::out(trip.y));
      },
      [&](const float* x, float* y, index rows, std::size_t s) {
        launch(iterate, x, y, rows, trip.streams[s].get());
      },
      [](const float* x, index j) {
        float v = x[j];
        for (int r = 0; r < rounds; ++r) v = one_round(v);
        return v;
      },
      1e-6, true);
}

result expression(round_trip& trip) {
  return trip.compare(
      {.name = "overlap/expression", .title = "The same through sin(x) * exp(-x) + x"},
      [&] { twin::copy(twin::sin(trip.x) * twin::exp(-trip.x) + trip.x, trip.y); },
      [&](const float* x, float* y, index rows, std::size_t s) {
        launch(damp, x, y, rows, trip.streams[s].get());
      },
      [](const float* x, index j) { return damped(x[j]); }, 1e-5, true);
}

result product(round_trip& trip) {
  const std::vector<float> weights = linalg::random_values<float>(width * width, 3);
  const auto w = twin::matrix<float>::from(weights, {width, width}, twin::current_place());
  const auto on_gpu = device_memory<float>(weights.size());
  check(
      cudaMemcpy(on_gpu.get(), weights.data(), weights.size() * sizeof(float), cudaMemcpyDefault));
  check(cudaDeviceSynchronize());
  const std::array products{cublas_on(trip.streams[0].get()), cublas_on(trip.streams[1].get()),
                            cublas_on(trip.streams[2].get())};
  std::vector<float> by_columns(weights.size());
  for_each(width * width, [&](index i) { by_columns[i] = weights[i % width * width + i / width]; });
  return trip.compare(
      {.name = "overlap/product", .title = "The same through dot with 2048 x 2048 float32"},
      [&] { twin::dot_into(trip.y, trip.x, w); },
      [&](const float* x, float* y, index rows, std::size_t s) {
        products[s](rows, width, x, on_gpu.get(), y);
      },
      [&](const float* x, index j) {
        double sum = 0;
        for (index p = 0; p < width; ++p) sum += double{x[p]} * by_columns[j * width + p];
        return sum;
      },
      1e-3, false);
}

void overlap(report& out) {
  const twin::use guard(twin::device::cuda());
  round_trip trip;
  if (out.wants("overlap/for_each_tile")) out.add(own_kernel(trip));
  if (out.wants("overlap/expression")) out.add(expression(trip));
  if (out.wants("overlap/product")) out.add(product(trip));
}

const registration overlap_rows("overlap", needs::gpu, overlap);

}  // namespace

}  // namespace bench::large
