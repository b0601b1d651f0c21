// Plain array code beside CuPy, the compilers and NumPy. python/fusion.py takes all the timings.

#include <fmt/core.h>

#include <string>
#include <vector>

#include "harness/bench.hpp"

namespace {

void on_gpu(bench::report& out) {
  const auto beside_cupy = [](const std::string& name, const std::string& title, double must,
                              double aim) -> bench::row {
    return {.name = "fusion/" + name,
            .title = "Python: " + title,
            .against = {"CuPy"},
            .must = must,
            .aim = aim};
  };
  std::vector<bench::row> rows{
      beside_cupy("chain", "(a * b + c) * (a - b) / 2 of 8192 x 8192 floats", 3.5, 0),
      {.name = "fusion/chain_compiled",
       .title = "The same, beside the compilers",
       .against = {"cupy.fuse", "torch.compile"},
       .must = 0.9,
       .aim = 1.05},
      beside_cupy("jacobi", "a five-point Jacobi step by slices", 5, 0),
      beside_cupy("jacobi_small", "100 such steps on 700 x 700 doubles", 3, 6),
      beside_cupy("jacobi_3d", "100 seven-point steps on 70^3 doubles", 3, 6),
      beside_cupy("softmax", "a softmax along rows", 2, 3.5),
      beside_cupy("where", "where(a > 0.5, a, b)", 2, 2.6)};
  for (const char* size : {"large", "small"}) {
    for (const char* name :
         {"factorisation", "heat", "k_means", "life", "mandelbrot", "monte_carlo", "n_body",
          "neural_net", "regression", "shortest_paths"}) {
      rows.push_back(beside_cupy(fmt::format("programs/{}/{}", size, name),
                                 fmt::format("the program {}, {}", name, size), 0, 2));
    }
  }
  bench::add_python_rows(out, "fusion.py", rows);
}

void on_cpu(bench::report& out) {
  std::vector<bench::row> rows;
  for (const char* name : {"chain", "jacobi", "softmax", "where"}) {
    rows.push_back({.name = fmt::format("fusion_on_cpu/{}", name),
                    .title = fmt::format("Python, on one CPU thread: {}", name),
                    .against = {"NumPy"},
                    .must = 1.5,
                    .aim = 4});
  }
  bench::add_python_rows(out, "fusion.py", rows);
}

const bench::registration gpu_rows("fusion", bench::needs::gpu, on_gpu);
const bench::registration cpu_rows("fusion_on_cpu", bench::needs::cpu, on_cpu);

}  // namespace
