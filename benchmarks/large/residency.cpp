// The device memory that a scope on a few rows of a huge array takes, as the driver reports it.

#include <twin/twin.hpp>

#include "harness/bench.hpp"
#include "harness/cuda.hpp"
#include "large/values.hpp"

namespace bench::large {

namespace {

double free_on_device() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return static_cast<double>(free);
}

void residency(report& out) {
  constexpr twin::index rows = 102400;
  constexpr twin::index columns = 100 * gib / rows / word_size;
  constexpr twin::index first = rows / 3;  // The box starts and ends within a page.
  constexpr twin::index words = rows / 100 * columns;
  const auto gpu = twin::device::cuda();

  // Loading the kernels and making the library's streams take memory too.
  const auto round_trip = [&](const twin::matrix<word>& part, double* taken) {
    {
      const auto values = part.overwrite(twin::host);
      fill_on_host(values.data(), {part.size()}, 1);
    }
    twin::trim_caches();
    const double before = free_on_device();
    bool right = false;
    {
      const auto values = part.read_write(gpu);
      right = matches_on_device(values.data(), {part.size()}, 1);
      fill_on_device(values.data(), {part.size()}, 2);
      if (taken != nullptr) *taken = before - free_on_device();
    }
    const auto values = part.read(twin::host);
    return right && matches_on_host(values.data(), {part.size()}, 2);
  };
  const bool warmed = round_trip(twin::matrix<word>({16, columns}), nullptr);

  const twin::matrix<word> huge({rows, columns});
  double taken = 0;
  const bool right =
      round_trip(huge.slice(twin::range{first, first + rows / 100}, twin::all), &taken);
  const auto allowed = static_cast<double>(words * word_size + 128 * mib);
  out.add({.row = {.name = "residency",
                   .title = "Device memory for a scope on 1% of the rows of 100 GiB",
                   .must = 1,
                   .unit = "B"},
           .twin = summarise("twinarray", {taken}, {}, warmed && right),
           .baselines = {summarise("the box + 128 MiB", {allowed}, {}, true)}});
}

const registration residency_row("residency", needs::gpu, residency);

}  // namespace

}  // namespace bench::large
