// Here `sim` plans each pass of a filter as CUDA would, has NVRTC compile its kernel, and then runs
// the same kernel's text on the host. The bits must be those of the CPU's own loops.

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <set>
#include <twin/twin.hpp>

#include "checked_block.hpp"
#include "ops/engine/cuda/compiler.hpp"
#include "ops/filters/cuda/device/direct.hpp"
#include "ops/filters/cuda/device/separable.hpp"
#include "ops/filters/cuda/device/strip.hpp"
#include "ops/filters/cuda/device/tiled.hpp"
#include "ops/filters/cuda/launch_plan.hpp"

namespace twin::detail::filters::cuda {
namespace {

template <class Kernel>
void run_plan(const launch_plan& plan) {
  run_checked<Kernel>(std::get<filter_arguments<typename Kernel::real>>(plan.arguments),
                      plan.blocks);
}

using maths::u8;
using enum combination;

#define TWIN_TEXT(...) #__VA_ARGS__
#define TWIN_KERNEL_ROW(...) {TWIN_TEXT(__VA_ARGS__), run_plan<__VA_ARGS__>}
#define TWIN_FLOATS kernel_types<f32, f32, f32, f32, f32>
#define TWIN_BYTES kernel_types<f64, u8, u8, f64, u8>

/// The kernels that the tests lead to.
const std::map<std::string, void (*)(const launch_plan&)> host_kernels{
    TWIN_KERNEL_ROW(tiled<TWIN_FLOATS, weighted, 3, 3, 4, true>),
    TWIN_KERNEL_ROW(tiled<TWIN_FLOATS, weighted, 7, 7, 4, false>),
    TWIN_KERNEL_ROW(tiled<TWIN_FLOATS, raised, 4, 22, 2, false>),
    TWIN_KERNEL_ROW(tiled<kernel_types<f32, u8, u8, bool, f32>, least, 2, 1, 4, false>),
    TWIN_KERNEL_ROW(strip<TWIN_FLOATS, weighted>),
    TWIN_KERNEL_ROW(strip<TWIN_FLOATS, raised>),
    TWIN_KERNEL_ROW(direct<TWIN_FLOATS, weighted>),
    TWIN_KERNEL_ROW(direct<kernel_types<f32, f32, f32, f64, f32>, even_line>),
    TWIN_KERNEL_ROW(separable<TWIN_FLOATS, sum, 31, sum, 31, 32, false>),
    TWIN_KERNEL_ROW(separable<TWIN_FLOATS, greatest, 31, greatest, 31, 32, false>),
    TWIN_KERNEL_ROW(separable<TWIN_FLOATS, even_line, 25, even_line, 25, 32, false>),
    TWIN_KERNEL_ROW(separable<TWIN_BYTES, odd_line, 3, line, 4, 16, false>),
    TWIN_KERNEL_ROW(separable<TWIN_FLOATS, sum, 6, none, 1, 32, false>),
    TWIN_KERNEL_ROW(separable<TWIN_FLOATS, none, 1, sum, 6, 32, false>),
    TWIN_KERNEL_ROW(separable<TWIN_FLOATS, none, 1, sum, 6, 32, true>),
    TWIN_KERNEL_ROW(separable<TWIN_FLOATS, none, 1, sum, 1, 32, false>),
    TWIN_KERNEL_ROW(separable<TWIN_FLOATS, none, 1, least, 40, 16, false>),
};

/// A kernel's name as that list has it.
std::string unqualified(std::string name) {
  for (const std::string_view scope : {"maths::", "combination::"}) {
    for (std::size_t at = 0; (at = name.find(scope)) != std::string::npos;) {
      name.erase(at, scope.size());
    }
  }
  return name;
}

void compile_once(const std::string& kernel, int capability) {
  static std::set<std::pair<std::string, int>> done;
  setenv("TWIN_KERNEL_CACHE_SIZE", "0", 0);
  if (!done.emplace(kernel, capability).second) return;
  const std::string image = detail::cuda::compiled_image(source_of(kernel), capability);
  EXPECT_NE(image.find(kernel_symbol), std::string::npos) << kernel;
}

void emulate(const op_call& call, const filter_job& job) {
  const launch_plan plan = plan_launch(job);
  compile_once(plan.kernel, 90);
  const auto found = host_kernels.find(unqualified(plan.kernel));
  ASSERT_NE(found, host_kernels.end()) << unqualified(plan.kernel);
  run_on_cpu(call, [plan, run = found->second] { EXPECT_NO_THROW(run(plan)) << plan.kernel; });
}

constexpr filter_kernel_set emulating{emulate, most_floats, most_doubles};
const filter_kernels::entry filters_on_sim(device_kind::sim, emulating);

template <class T, int Rank>
array<T, Rank> noise(const shape<Rank>& extents) {
  const use on_the_cpu(device::cpu());
  return (random_generator(7).uniform<float>(extents) * 255).template cast<T>();
}

/// Calls `filter(out, a, options)` on both devices with each edge. `out` is a part of an array that
/// is larger by a margin, so that it is aligned in some calls and not in others.
template <class T, int Rank, class Filter>
void expect_the_same(const array<T, Rank>& a, const Filter& filter,
                     std::initializer_list<edge_mode> edges = {edge_mode::reflect,
                                                               edge_mode::constant}) {
  index margin = 0;
  for (const edge_mode edge : edges) {
    const auto result_at = [&](const place& at) {
      const use here(at);
      shape<Rank> extents = a.shape();
      extents[Rank - 1] += margin;
      const array<T, Rank> whole(extents);
      const range part{margin, extents[Rank - 1]};
      filter(array<T, Rank>(slice_along(whole.ref(), Rank - 1, part)), a,
             filter_options{.edge = edge, .value = 99});
      return whole.to_vector();
    };
    EXPECT_TRUE(result_at(device::sim()) == result_at(device::cpu())) << static_cast<int>(edge);
    ++margin;
  }
}

TEST(filter_kernels, windows_over_several_tiles) {
  const auto image = noise<float>(shape{70, 264});
  const auto weights = noise<float>(shape{7, 7});
  weights.set(0, 1, 0);
  expect_the_same(image, [&](const auto& out, const auto& a, filter_options options) {
    options.origin = {-1, 1};
    convolve_into(out, a, weights, options);
  });
  const auto heights = noise<float>(shape{4, 22});
  expect_the_same(noise<float>(shape{17, 9}), [&](const auto& out, const auto& a,
                                                  const filter_options& options) {
    const filter_step step{step_kind::raised, {0, 1},       {0, 0}, heights.ref(), {}, 1, true,
                           options.edge,      options.value};
    run_filter(out.ref(), a.ref(), {&step, 1}, options.integers,
               {"test", current_place(), source_line()});
  });
}

TEST(filter_kernels, windows_over_volumes_batches_and_channels) {
  const auto weights = noise<float>(shape{2, 3, 3});
  const auto filter = [&](const auto& out, const auto& a, filter_options options) {
    options.axes = {1, 2, 3};
    correlate_into(out, a, weights, options);
  };
  expect_the_same(noise<float>(shape{2, 3, 8, 5, 2}), filter);
  expect_the_same(noise<float>(shape{2, 3, 7, 5, 2}), filter,
                  {edge_mode::wrap, edge_mode::constant, edge_mode::mirror, edge_mode::nearest});

  const auto pair = vector<bool>::from({true, true});
  expect_the_same(noise<u8>(shape{9, 20, 4}),
                  [&](const auto& out, const auto& a, filter_options options) {
                    options.axes = {0};
                    erode_into(out, a, pair, options);
                  });
}

TEST(filter_kernels, windows_over_a_few_long_rows) {
  const auto by = [](const auto& weights) {
    return [weights](const auto& out, const auto& a, const filter_options& options) {
      convolve_into(out, a, weights, options);
    };
  };
  const auto weights = noise<float>(shape{515});
  for (const index absent : {3, 258, 386}) weights.set(absent, 0);
  expect_the_same(noise<float>(shape{300}), by(weights));
  expect_the_same(noise<float>(shape{2, 520}), by(noise<float>(shape{2, 131})));
  expect_the_same(noise<float>(shape{4700}), by(weights));
  expect_the_same(noise<float>(shape{8400}).slice(range{8399, -1, -2}),
                  by(weights.slice(range{12, 0, -2})), {edge_mode::wrap, edge_mode::mirror});
  expect_the_same(noise<float>(shape{2, 3, 520}), by(noise<float>(shape{2, 2, 3})));

  const auto heights = noise<float>(shape{5});
  expect_the_same(
      noise<float>(shape{600}), [&](const auto& out, const auto& a, const filter_options& options) {
        const filter_step step{step_kind::raised, {0},          {1}, heights.ref(), {}, 1, true,
                               options.edge,      options.value};
        run_filter(out.ref(), a.ref(), {&step, 1}, options.integers,
                   {"test", current_place(), source_line()});
      });
}

TEST(filter_kernels, two_stages_in_one_pass) {
  const auto image = noise<float>(shape{79, 228}).slice(range{78, -1, -1}, all);
  expect_the_same(
      image,
      [](const auto& out, const auto& a, const auto& with) { box_filter_into(out, a, 31, with); },
      {edge_mode::constant});
  expect_the_same(
      image,
      [](const auto& out, const auto& a, const auto& with) { dilate_into(out, a, 31, with); },
      {edge_mode::wrap});
  expect_the_same(image,
                  [](const auto& out, const auto& a, const auto& with) {
                    gaussian_filter_into(out, a, 3, with);
                  },
                  {edge_mode::mirror});

  expect_the_same(noise<u8>(shape{18, 20, 3}),
                  [](const auto& out, const auto& a, const filter_options& options) {
                    const std::array<filter_step, 2> steps{{{.axes = {0},
                                                             .origins = {1},
                                                             .weights = {-0.4, 0.1, 0.4},
                                                             .edge = options.edge,
                                                             .value = 5},
                                                            {.axes = {1},
                                                             .origins = {-2},
                                                             .weights = {0.1, 0.2, 0.3, 0.7},
                                                             .edge = options.edge,
                                                             .value = 8}}};
                    run_filter(out.ref(), a.ref(), steps, integer_results::truncated,
                               {"test", current_place(), source_line()});
                  });
}

TEST(filter_kernels, one_stage) {
  const auto box = [](const filter_box& sizes) {
    return [sizes](const auto& out, const auto& a, const auto& with) {
      box_filter_into(out, a, sizes, with);
    };
  };
  const auto image = noise<float>(shape{33, 260});
  expect_the_same(image, box({6, 1}));
  expect_the_same(image, box({1, 6}));
  expect_the_same(noise<float>(shape{2, 8100}), box({1, 6}));
  expect_the_same(noise<float>(shape{3, 20}), [](const auto& out, const auto& a, const auto& with) {
    erode_into(out, a, {1, 40}, with);
  });
}

TEST(filter_kernels, stages_that_are_too_long_for_a_tile) {
  const auto image = noise<float>(shape{5, 40});
  expect_the_same(image, [](const auto& out, const auto& a, const auto& with) {
    box_filter_into(out, a, {1, 150}, with);
  });
  expect_the_same(image, [](const auto& out, const auto& a, const auto& with) {
    gaussian_filter_into(out, a, {20, 21}, with);
  });
}

TEST(filter_kernels, other_types_and_older_gpus_compile) {
  compile_once(
      "direct<kernel_types<f32, maths::f16, maths::bf16, bool, f32>, combination::lowered>", 75);
  compile_once("strip<kernel_types<f64, i64, bool, bool, f64>, combination::least>", 75);
  compile_once("direct<kernel_types<f64, i64, u64, f64, f64>, combination::least>", 75);
  compile_once("direct<kernel_types<f32, bool, bool, bool, f32>, combination::greatest>", 80);
}

}  // namespace
}  // namespace twin::detail::filters::cuda
