// The Python package beside CuPy and PyTorch. python/from_python.py takes all the timings.

#include <string>
#include <vector>

#include "harness/bench.hpp"

namespace {

void from_python(bench::report& out) {
  constexpr std::int64_t bytes = 512 << 20;
  const std::vector<std::string> rivals{"CuPy", "PyTorch"};
  const std::vector<bench::row> rows{
      {.name = "python/element_write",
       .title = "Python: write one element of an array on the GPU",
       .against = rivals,
       .must = 20,
       .aim = 50},
      {.name = "python/small_sum",
       .title = "Python: y = a + b on 1,024 floats, computed",
       .against = {"CuPy"},
       .must = 1.2,
       .aim = 2},
      {.name = "python/small_slice",
       .title = "Python: the view a[1:-1]",
       .against = {"CuPy"},
       .must = 2,
       .aim = 5},
      {.name = "python/from_numpy",
       .title = "Python: 512 MiB from NumPy to a new array on the GPU",
       .against = rivals,
       .must = 3,
       .aim = 6,
       .bytes = bytes},
      {.name = "python/to_numpy",
       .title = "Python: 512 MiB from the GPU to a new NumPy array",
       .against = rivals,
       .must = 3,
       .aim = 10,
       .bytes = bytes}};
  bench::add_python_rows(out, "from_python.py", rows);
}

const bench::registration python_rows("python", bench::needs::gpu, from_python);

}  // namespace
