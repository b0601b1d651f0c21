// Indexing and a k-means step from Python, beside CuPy and PyTorch. python/array_code.py takes all
// the timings, in one process.

#include <string>
#include <vector>

#include "harness/bench.hpp"

namespace {

bench::row beside_cupy(const std::string& name, const std::string& title) {
  return {.name = "maths/indexing/" + name,
          .title = "Python: " + title,
          .against = {"CuPy"},
          .must = 0.9,
          .aim = 1.5};
}

void array_code(bench::report& out) {
  const std::vector<bench::row> rows{
      beside_cupy("gather", "gather 2^24 of 2^26 floats"),
      beside_cupy("gather_rows", "gather 2^20 rows of 64 floats"),
      beside_cupy("scatter", "scatter 2^24 floats to distinct places"),
      {.name = "maths/indexing/scatter_repeats",
       .title = "Python: scatter with repeats, of which only twinarray keeps the last",
       .against = {"CuPy"}},
      beside_cupy("add_at", "add 2^24 floats at random places"),
      beside_cupy("points", "200 points by index lists, to the host"),
      {.name = "maths/k_means",
       .title = "Python: a k-means step, 10^6 x 32, k = 64",
       .against = {"PyTorch, index_add_", "PyTorch, one-hot product"},
       .must = 0.9,
       .aim = 1.5}};
  bench::add_python_rows(out, "array_code.py", rows);
}

const bench::registration array_code_rows("maths", bench::needs::gpu, array_code);

}  // namespace
