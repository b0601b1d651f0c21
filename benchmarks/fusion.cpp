// Plain array code beside CuPy, the compilers and NumPy. The scripts take all the timings.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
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
  const std::vector<bench::row> rows{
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
  bench::add_python_rows(out, "fusion.py", rows);
}

/// The geometric mean of one figure of the cases.
template <class Figure>
bench::timing mean_of(const std::vector<bench::result>& cases, const Figure& figure) {
  double logs = 0;
  for (const bench::result& each : cases) logs += std::log(figure(each).median);
  return bench::summarise(figure(cases.front()).name,
                          {std::exp(logs / static_cast<double>(cases.size()))}, {},
                          std::ranges::all_of(cases, &bench::result::correct));
}

void whole_programs(bench::report& out) {
  struct group {
    std::string name;
    std::string what;
    double must;
  };
  std::vector<group> groups{{"programs/large", "large programs", 2},
                            {"programs/small", "small programs", 2},
                            {"programs/loops_large", "large programs of loops and masks", 1},
                            {"programs/loops_small", "small programs of loops and masks", 1}};
  std::erase_if(groups, [&](const group& each) { return !out.wants(each.name); });
  std::vector<std::string> rows(groups.size());
  std::ranges::transform(groups, rows.begin(), &group::name);
  const std::vector<bench::timing> timings = bench::python_timings("fusion.py", rows);
  for (const auto& [name, what, must] : groups) {
    std::vector<bench::result> cases;
    for (const bench::timing& each : timings) {
      const std::string program = each.name.substr(0, each.name.find(':'));
      if (!program.starts_with(name) || !each.name.ends_with("twinarray")) continue;
      const std::vector<bench::timing> all = bench::timings_of_row(program, timings);
      cases.push_back({{.name = program, .title = program.substr(name.size() + 1), .must = 0.9},
                       all.at(0),
                       {all.begin() + 1, all.end()}});
    }
    if (cases.empty()) {
      out.skip(name, "it needs the Python package and CuPy");
      continue;
    }
    std::vector<bench::timing> means;
    means.reserve(cases.front().baselines.size());
    for (std::size_t i = 0; i < cases.front().baselines.size(); ++i) {
      means.push_back(
          mean_of(cases, [i](const bench::result& each) { return each.baselines.at(i); }));
    }
    out.add({{.name = name,
              .title = fmt::format("Python: the geometric mean of {} {}", cases.size(), what),
              .must = must},
             mean_of(cases, [](const bench::result& each) { return each.twin; }),
             means,
             cases});
    out.add(bench::worst_of(name + "/worst", "Python: " + what, cases));
  }
}

void first_uses(bench::report& out) {
  bench::add_python_rows(out, "first_use.py",
                         {{.name = "first_use/compiled",
                           .title = "The first use of an expression, with an empty kernel cache",
                           .must = 1},
                          {.name = "first_use/cached",
                           .title = "The same in a later process, from the disk cache",
                           .must = 1}});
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

const bench::registration fusion_rows("fusion", bench::needs::gpu, on_gpu);
const bench::registration program_rows("programs", bench::needs::gpu, whole_programs);
const bench::registration first_use_rows("first_use", bench::needs::gpu, first_uses);
const bench::registration fusion_rows_on_cpu("fusion_on_cpu", bench::needs::cpu, on_cpu);

}  // namespace
