// What a small operation pays for making its result, beside its `_into` form. The result is
// deferred, so `prefetch` starts it.

#include <twin/arithmetic.hpp>
#include <twin/array.hpp>
#include <twin/elementwise.hpp>
#include <vector>

#include "harness/bench.hpp"

namespace {

void new_results(bench::report& out) {
  constexpr int calls = 1000;
  constexpr twin::index size = 1024;
  const twin::place gpu = twin::device::cuda();
  const twin::vector<float> a({size});
  const twin::vector<float> b({size});
  a.fill(20, gpu);
  b.fill(22, gpu);
  twin::vector<float> sum({size});

  const auto timed = [&](const char* name, auto step) -> bench::contender {
    return {.name = name,
            .prepare =
                [&] {
                  sum.fill(0, gpu);
                  gpu.stream().synchronize();
                },
            .run =
                [&, step] {
                  for (int i = 0; i < calls; ++i) step();
                  gpu.stream().synchronize();
                },
            .check = [&] { return sum.to_vector() == std::vector<float>(size, 42); }};
  };
  out.add(bench::measure({.name = "new_result",
                          .title = "add of 1,024 floats, into a new array",
                          .must = 1,
                          .allowance = 1e-6,
                          .operations = calls,
                          .repeats = 61},
                         timed("twinarray", [&] { (sum = twin::add(a, b, gpu)).prefetch(gpu); }),
                         {timed("add_into", [&] { twin::add_into(sum, a, b, gpu); })}));
}

const bench::registration new_result_rows("new_result", bench::needs::gpu, new_results);

}  // namespace
