// A stencil on two grids of 512 MiB, of which the host rewrites one row and reads one in each step.
// Copying the same few rows again and again must neither stall a step nor pin a whole grid.

#include <algorithm>
#include <chrono>
#include <numeric>
#include <twin/array.hpp>
#include <twin/settings.hpp>
#include <utility>
#include <vector>

#include "harness/bench.hpp"
#include "harness/cuda.hpp"
#include "harness/pattern.hpp"

namespace bench {

namespace {

constexpr std::int64_t rows = 8192;
constexpr std::int64_t width = 16384;
constexpr std::int64_t row_bytes = width * word_size;
constexpr std::int64_t watched_row = 3;  ///< Near enough to the first to depend on its values.
constexpr int warm_up_steps = 10;
constexpr int steps = 2000;  ///< Their rows add up to a quarter of a grid in each direction.
constexpr int runs = 5;

/// Five points in whole numbers, so that results compare exactly. The edges are copied.
__global__ void stencil_kernel(const word* from, word* to) {
  const std::int64_t j = blockIdx.x * 256 + threadIdx.x;
  for (std::int64_t i = blockIdx.y * 8; i < (blockIdx.y + 1) * 8; ++i) {
    const word* const at = from + i * width + j;
    const bool inside = i > 0 && i < rows - 1 && j > 0 && j < width - 1;
    to[i * width + j] = inside ? *at + at[-1] + at[1] + at[-width] + at[width] : *at;
  }
}

void stencil(const word* from, word* to) {
  stencil_kernel<<<dim3(width / 256, rows / 8), 256>>>(from, to);
}

void write_boundary(word* row, int step) {
  for (std::int64_t j = 0; j < width; ++j) row[j] = pattern(j, static_cast<word>(step));
}

word sum_of(const word* row) { return std::accumulate(row, row + width, word{0}); }

/// What one contender's runs gave, each on new grids.
struct samples {
  std::vector<double> longest_step;
  std::vector<double> median_step;
  std::vector<double> pinned_bytes;
  std::vector<word> sums;  ///< Of the watched row, after every step of every run.

  /// `step` returns the watched row's sum, and `pinned` the bytes that are pinned now.
  void run(const std::function<word(int)>& step, const std::function<std::int64_t()>& pinned) {
    std::vector<double> seconds;
    std::int64_t most_pinned = 4 * kib;  // At least a page, so that the ratio is finite.
    for (int i = 0; i < warm_up_steps + steps; ++i) {
      const auto before = std::chrono::steady_clock::now();
      const word sum = step(i);
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - before;
      if (i >= warm_up_steps) seconds.push_back(elapsed.count());
      sums.push_back(sum);
      most_pinned = std::max(most_pinned, pinned());
    }
    finish();
    std::ranges::sort(seconds);
    longest_step.push_back(seconds.back());
    median_step.push_back(seconds[steps / 2]);
    pinned_bytes.push_back(static_cast<double>(most_pinned));
  }
};

void run_tracked(samples& taken) {
  const auto gpu = twin::device::cuda();
  twin::trim_caches();  // Or the grids could take pinned blocks that an earlier run left.
  const std::int64_t pinned_before = twin::pinned_memory_in_use();
  twin::matrix<word> grid({rows, width});
  twin::matrix<word> next({rows, width});
  auto start = grid.overwrite(gpu);
  fill_on_device(start.data(), {rows * width}, 1);
  start.close();
  taken.run(
      [&](int step) {
        {
          const auto boundary = grid.row(0).overwrite(twin::host);
          write_boundary(boundary.data(), step);
        }
        {
          const auto from = grid.read(gpu);
          const auto to = next.overwrite(gpu);
          stencil(from.data(), to.data());
        }
        std::swap(grid, next);
        const auto watched = grid.row(watched_row).read(twin::host);
        return sum_of(watched.data());
      },
      [&] { return twin::pinned_memory_in_use() - pinned_before; });
}

void run_by_hand(samples& taken) {
  auto grid = device_memory<word>(rows * width);
  auto next = device_memory<word>(rows * width);
  const auto row = pinned_memory<word>(width);
  fill_on_device(grid.get(), {rows * width}, 1);
  taken.run(
      [&](int step) {
        write_boundary(row.get(), step);
        check(cudaMemcpyAsync(grid.get(), row.get(), row_bytes, cudaMemcpyHostToDevice));
        stencil(grid.get(), next.get());
        std::swap(grid, next);
        check(cudaMemcpy(row.get(), grid.get() + watched_row * width, row_bytes,
                         cudaMemcpyDeviceToHost));
        return sum_of(row.get());
      },
      [] { return row_bytes; });
}

void boundary_rows(report& out) {
  samples tracked;
  samples by_hand;
  for (int run = 0; run < runs; ++run) {
    run_tracked(tracked);
    run_by_hand(by_hand);
  }
  const bool agree = tracked.sums == by_hand.sums;

  // A target that is a fixed figure stands as the first baseline.
  const auto add = [&](const std::string& name, const std::string& what, const char* unit,
                       std::vector<double> samples::* figure, std::optional<double> limit) {
    result measured{
        .row = {.name = "boundary_rows/" + name,
                .title = "A stencil on 512 MiB; the host writes a row and reads one: " + what,
                .must = limit ? 1.0 : 0.0,
                .unit = unit},
        .twin = summarise("twinarray", tracked.*figure, {}, agree)};
    if (limit) measured.baselines.push_back(summarise("the limit", {*limit}, {}, true));
    measured.baselines.push_back(summarise("one pinned row, by hand", by_hand.*figure, {}, agree));
    out.add(std::move(measured));
  };
  add("median_step", "the median step", "s", &samples::median_step, std::nullopt);
  add("longest_step", "the longest of 2,000 steps", "s", &samples::longest_step, 2e-3);
  add("pinned", "pinned memory", "B", &samples::pinned_bytes, 16.0 * mib);
}

const registration boundary_rows_rows("boundary_rows", needs::gpu, boundary_rows);

}  // namespace

}  // namespace bench
