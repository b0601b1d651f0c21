#include "elementwise/copy_sweep.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <functional>
#include <stdexcept>
#include <utility>

#include "elementwise/data.hpp"

namespace bench {

namespace {

constexpr std::int64_t most_copied = 3 * gibibyte / 2;
constexpr int operations = 4;

numbers words(const cuda_memory<std::int64_t>& memory, std::int64_t bytes) {
  return numbers::of(memory.get(), bytes / 8);
}

std::function<void()> repeated(std::function<void()> once) {
  return [once = std::move(once)] {
    for (int i = 0; i < operations; ++i) once();
    finish();
  };
}

}  // namespace

copy_sweep::copy_sweep(std::string name, double must, double aim)
    : name_(std::move(name)),
      must_(must),
      aim_(aim),
      from_(device_memory<std::int64_t>(most_copied / 8)),
      to_(device_memory<std::int64_t>(most_copied / 8)) {
  randomise(words(from_, most_copied), 9, 64);
}

void copy_sweep::add(const std::string& label, std::int64_t bytes, contender twin) {
  const std::int64_t copied = bytes / 2;
  if (copied > most_copied) throw std::invalid_argument(label + " moves more than 3 GiB");
  twin.run = repeated(twin.run);
  const contender copy{
      .name = "device copy",
      .prepare = [&] { check(cudaMemset(to_.get(), 0, copied)), finish(); },
      .run = repeated([&] {
        check(cudaMemcpyAsync(to_.get(), from_.get(), copied, cudaMemcpyDeviceToDevice));
      }),
      .check =
          [&] { return follows(words(to_, copied), formula::same, words(from_, copied), {}, 0); }};
  const result& measured = cases_.emplace_back(measure({.name = name_ + "/" + label,
                                                        .title = label,
                                                        .must = must_,
                                                        .aim = aim_,
                                                        .bytes = bytes,
                                                        .operations = operations},
                                                       twin, {copy}));
  fmt::print("    {:<62}{:9.3f} ms{:7.3f}x  {}\n", label, measured.twin.median * 1e3,
             *measured.ratio(), measured.verdict());
  std::fflush(stdout);
}

void copy_sweep::publish(report& out, const std::string& title) const {
  out.add(worst_of(name_, title, cases_));
}

}  // namespace bench
