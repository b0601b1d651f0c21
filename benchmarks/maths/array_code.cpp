// Indexing and a k-means step from Python, beside CuPy and PyTorch. python/array_code.py takes all
// the timings, in one process.

#include <stdexcept>
#include <string>
#include <utility>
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
  std::vector<bench::row> rows{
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
  std::erase_if(rows, [&](const bench::row& each) { return !out.wants(each.name); });
  if (rows.empty()) return;
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const bench::row& each : rows) names.push_back(each.name);

  const std::vector<bench::timing> timings = bench::python_timings("array_code.py", names);
  std::string unfinished;
  for (const bench::row& each : rows) {
    bench::result measured{.row = each};
    for (const bench::timing& timing : bench::timings_of_row(each.name, timings)) {
      (timing.name == "twinarray" ? measured.twin : measured.baselines.emplace_back()) = timing;
    }
    if (timings.empty()) {
      out.skip(each.name, "it needs the Python package, CuPy and PyTorch");
    } else if (measured.twin.repeats == 0 || measured.rival() == nullptr) {
      unfinished += " " + each.name;
    } else {
      out.add(std::move(measured));
    }
  }
  if (!unfinished.empty()) throw std::runtime_error("array_code.py did not finish" + unfinished);
}

const bench::registration array_code_rows("maths", bench::needs::gpu, array_code);

}  // namespace
