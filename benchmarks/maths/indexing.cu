// Selection by a mask, argsort and a histogram of 512 MiB of floats, beside CUB with its workspace
// and its output allocated beforehand.

#include <algorithm>
#include <cmath>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <string>

#include "elementwise/data.hpp"
#include "elementwise/plain_kernels.cuh"
#include "harness/bench.hpp"
#include "harness/cuda.hpp"

namespace bench {

namespace {

using twin::index;

constexpr int count = 1 << 27;
constexpr int bin_count = 256;

struct bin_counts {
  unsigned in[bin_count];
};

__global__ void round_down_kernel(float* values) {
  for_each_below(count, [&](index i) {
    values[i] = fminf(floorf(values[i] * 0x1p23F), 0x1p23F - 1) * 0x1p-23F;
  });
}

__global__ void flag_positive_kernel(const float* values, bool* mask) {
  for_each_below(count, [&](index i) { mask[i] = values[i] > 0; });
}

__global__ void number_kernel(index* positions) {
  for_each_below(count, [&](index i) { positions[i] = i; });
}

/// If the pairs of value and position rise strictly, no position can be repeated.
__global__ void sorts_stably_kernel(const float* values, const index* positions, bool* failed) {
  for_each_below(count - 1, [&](index i) {
    const index p = positions[i];
    const index q = positions[i + 1];
    const bool in_range = p >= 0 && p < count && q >= 0 && q < count;
    if (!in_range || !(values[p] < values[q] || (values[p] == values[q] && p < q))) *failed = true;
  });
}

__global__ void count_bins_kernel(const float* values, bin_counts* counts) {
  for_each_below(count, [&](index i) {
    atomicAdd(&counts->in[static_cast<int>((values[i] + 1.0) * (bin_count / 2))], 1U);
  });
}

/// Valid while the vector stays on the GPU.
template <class T>
T* address_of(const twin::vector<T>& a) {
  const auto scope = a.read_write();
  return scope.view().data();
}

/// Multiples of 2^-23 from -1 up to 1, so that no way of finding their bins has to round.
twin::vector<float> random_values() {
  twin::vector<float> values(count);
  randomise(numbers::of(address_of(values), count), 1, 1);
  round_down_kernel<<<blocks, threads>>>(address_of(values));
  finish();
  return values;
}

/// Allocates the workspace of `algorithm(workspace, bytes)`, and gives a function that enqueues it.
template <class Algorithm>
auto with_workspace(Algorithm algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  return [algorithm, bytes, workspace = device_memory<std::byte>(bytes)] {
    std::size_t size = bytes;
    check(algorithm(workspace.get(), size));
  };
}

template <class T>
void spoil(const cuda_memory<T>& memory, index size) {
  check(cudaMemset(memory.get(), 0xff, size * sizeof(T)));
  finish();
}

row beside_cub(const std::string& name, const std::string& title) {
  return {.name = "maths/indexing/" + name, .title = title, .must = 0.9, .aim = 1, .repeats = 15};
}

void select_by_mask(report& out) {
  const twin::use gpu(twin::device::cuda());
  const twin::vector<float> values = random_values();
  const twin::vector<bool> mask(count);
  const float* input = address_of(values);
  bool* flags = address_of(mask);
  flag_positive_kernel<<<blocks, threads>>>(input, flags);
  const totals all = totals_of(numbers::of(address_of(values), count));
  const double flagged = totals_of(numbers::of(flags, count)).real;

  const auto theirs = device_memory<float>(count);
  const auto number_there = device_memory<int>(1);
  const auto number = pinned_memory<int>(1);
  const auto run_cub = with_workspace([&](void* workspace, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(workspace, bytes, input, flags, theirs.get(),
                                      number_there.get(), count);
  });

  // CUB's result is checked by its length and its sum, and twinarray's against CUB's.
  twin::vector<float> ours;
  const auto ours_is_right = [&] {
    return ours.size() == number[0] &&
           follows(numbers::of(address_of(ours), ours.size()), formula::same,
                   numbers::of(theirs.get(), number[0]), {}, 0);
  };
  const auto theirs_is_right = [&] {
    return number[0] == flagged && std::abs(totals_of(numbers::of(theirs.get(), number[0])).real -
                                            (all.real + all.moduli) / 2) < 0.01;
  };
  out.add(measure(beside_cub("select", "Select half of 512 MiB by a mask"),
                  {.prepare = [&] { ours = twin::vector<float>(); },
                   .run = [&] { ours = twin::masked_select(values, mask), finish(); },
                   .check = ours_is_right},
                  {{.name = "CUB",
                    .prepare = [&] { spoil(theirs, count); },
                    .run =
                        [&] {
                          run_cub();
                          check(cudaMemcpy(number.get(), number_there.get(), sizeof(int),
                                           cudaMemcpyDeviceToHost));
                        },
                    .check = theirs_is_right}}));
}

void sort_positions(report& out) {
  const twin::use gpu(twin::device::cuda());
  const twin::vector<float> values = random_values();
  const float* input = address_of(values);
  const auto sorted = device_memory<float>(count);
  const auto numbered = device_memory<index>(count);
  const auto theirs = device_memory<index>(count);
  const auto run_cub = with_workspace([&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, input, sorted.get(), numbered.get(),
                                           theirs.get(), count);
  });
  const auto number = [&] { number_kernel<<<blocks, threads>>>(numbered.get()); };
  const auto sorts_stably = [&](const index* positions) {
    return !result_of<bool>(sorts_stably_kernel, input, positions);
  };

  twin::vector<index> ours;
  out.add(measure(beside_cub("argsort", "Argsort of 512 MiB of float32"),
                  {.prepare = [&] { ours = twin::vector<index>(); },
                   .run = [&] { ours = twin::argsort(values), finish(); },
                   .check = [&] { return ours.size() == count && sorts_stably(address_of(ours)); }},
                  {{.name = "CUB",
                    .prepare = [&] { spoil(theirs, count); },
                    .run = [&] { number(), run_cub(), finish(); },
                    .check = [&] { return sorts_stably(theirs.get()); }},
                   {.name = "CUB, positions made beforehand",
                    .prepare = [&] { number(), spoil(theirs, count); },
                    .run = [&] { run_cub(), finish(); },
                    .check = [&] { return sorts_stably(theirs.get()); }}}));
}

void count_in_bins(report& out) {
  const twin::use gpu(twin::device::cuda());
  const twin::vector<float> values = random_values();
  const float* input = address_of(values);
  const auto expected = result_of<bin_counts>(count_bins_kernel, input);
  const auto is_right = [&](const auto& counts) { return std::ranges::equal(counts, expected.in); };

  const auto theirs = device_memory<unsigned>(bin_count);
  const auto run_cub = with_workspace([&](void* workspace, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(workspace, bytes, input, theirs.get(), bin_count + 1,
                                               -1.0F, 1.0F, count);
  });
  const auto theirs_is_right = [&] {
    bin_counts found{};
    check(cudaMemcpy(found.in, theirs.get(), sizeof found, cudaMemcpyDeviceToHost));
    return is_right(found.in);
  };

  const twin::bins even(bin_count, -1, 1);
  twin::vector<index> ours;
  out.add(measure(beside_cub("histogram", "Histogram of 512 MiB in 256 even bins"),
                  {.prepare = [&] { ours = twin::vector<index>(); },
                   .run = [&] { ours = twin::histogram(values, even).counts, finish(); },
                   .check = [&] { return is_right(ours.to_vector()); }},
                  {{.name = "CUB",
                    .prepare = [&] { spoil(theirs, bin_count); },
                    .run = [&] { run_cub(), finish(); },
                    .check = theirs_is_right}}));
}

const registration select_row("maths/indexing/select", needs::gpu, select_by_mask);
const registration argsort_row("maths/indexing/argsort", needs::gpu, sort_positions);
const registration histogram_row("maths/indexing/histogram", needs::gpu, count_in_bins);

}  // namespace

}  // namespace bench
