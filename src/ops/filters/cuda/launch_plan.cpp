#include "ops/filters/cuda/launch_plan.hpp"

#include <algorithm>
#include <optional>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "ops/filters/arrangement.hpp"
#include "ops/filters/cuda/device/separable.hpp"
#include "ops/filters/cuda/device/strip.hpp"
#include "ops/filters/cuda/device/tiled.hpp"

namespace twin::detail::filters::cuda {

namespace {

/// What a kernel may have without asking for more, less a little for its alignment.
constexpr index most_shared_bytes = 47 * KiB;

/// What a thread of a `tiled` kernel may keep of its 512 bytes of registers.
constexpr index most_bytes_in_registers = 384;

/// With fewer rows than this, most of a tile would be idle, and with fewer columns most of a strip.
constexpr index fewest_rows = 8;
constexpr index fewest_columns = strip_width / 4;

const char* text_of(number_type type) noexcept {
#define TWIN_ROW(name, in_kernels, in_public) #in_kernels,
  constexpr std::array names{TWIN_NUMBER_TYPES(TWIN_ROW)};
#undef TWIN_ROW
  return names[static_cast<std::size_t>(type)];
}

std::string text_of(combination how) {
  constexpr std::array names{"none",   "sum",      "least", "greatest",  "lowered",
                             "raised", "weighted", "line",  "even_line", "odd_line"};
  return fmt::format("combination::{}", names.at(static_cast<std::size_t>(how)));
}

std::string types_of(const filter_job& job) {
  return fmt::format("kernel_types<{}, {}, {}, {}, {}>", text_of(job.real), text_of(job.from_type),
                     text_of(job.to_type),
                     text_of(job.weights != nullptr ? job.weight_type : job.real),
                     text_of(job.stores_between ? job.to_type : job.real));
}

struct kernel_choice {
  std::string kernel;
  tiling tiles;
  index tiles_in_a_block = 1;
};

kernel_choice separable_kernel(const filter_job& job) {
  const auto& [z, y, x, channel, others, other_count] = job.shape;
  const int rows = job.real == number_type::f32 && std::max(y.size, x.size) <= 33 ? 32 : 16;
  const int width = separable_width(rows, x.size);
  const bool folds = job.along_y.how == combination::none && y.extent < rows && x.extent > width;
  return {
      fmt::format("separable<{}, {}, {}, {}, {}, {}, {}>", types_of(job), text_of(job.along_y.how),
                  y.size, text_of(job.along_x.how), x.size, rows, folds),
      folds ? tiles_of(job.shape, 1, index{rows} * width) : tiles_of(job.shape, rows, width)};
}

std::optional<kernel_choice> tiled_kernel(const filter_job& job) {
  const auto& [z, y, x, channel, others, other_count] = job.shape;
  const combination how = job.window.how;
  if (is_line(how) || y.extent < fewest_rows) return std::nullopt;
  const index real_bytes = size_of(job.real);
  if (index{y.size} * x.size * real_bytes > most_shared_bytes) return std::nullopt;
  for (const int rows : {4, 2, 1}) {
    const tiled_sizes sizes{y.size, x.size, rows};
    if (sizes.shared_reals() * real_bytes > most_shared_bytes) continue;
    if (real_bytes * rows * (sizes.span() + 4) > most_bytes_in_registers) continue;
    return kernel_choice{fmt::format("tiled<{}, {}, {}, {}, {}, {}>", types_of(job), text_of(how),
                                     y.size, x.size, rows, z.size > 1),
                         tiles_of(job.shape, sizes.height(), tiled_sizes::width)};
  }
  return std::nullopt;
}

kernel_choice kernel_for(const filter_job& job) {
  if (job.weights == nullptr) return separable_kernel(job);
  if (std::optional<kernel_choice> choice = tiled_kernel(job)) return std::move(*choice);
  if (!is_line(job.window.how) && job.shape.x.extent >= fewest_columns) {
    return {fmt::format("strip<{}, {}>", types_of(job), text_of(job.window.how)),
            tiles_of(job.shape, 1, strip_width)};
  }
  return {fmt::format("direct<{}, {}>", types_of(job), text_of(job.window.how)),
          tiles_of(job.shape, 1, 1), block_threads};
}

bool stores_fours(const filter_job& job) noexcept {
  const filter_shape& shape = job.shape;
  const auto keeps_alignment = [](const filter_axis& axis) {
    return axis.extent == 1 || axis.to_stride % 4 == 0;
  };
  const index alignment = std::min<index>(4 * size_of(job.to_type), 16);
  return shape.x.to_stride == 1 && reinterpret_cast<std::intptr_t>(job.to) % alignment == 0 &&
         std::ranges::all_of(std::array{shape.z, shape.y, shape.channel}, keeps_alignment) &&
         std::ranges::all_of(shape.others, keeps_alignment);
}

template <class Real>
stage_numbers<Real> numbers_of(const filter_stage& stage) {
  stage_numbers<Real> numbers{static_cast<Real>(stage.value), static_cast<Real>(stage.divisor), {}};
  std::ranges::transform(stage.weights, numbers.weights,
                         [](double weight) { return static_cast<Real>(weight); });
  return numbers;
}

template <class Real>
filter_arguments<Real> arguments_of(const filter_job& job, const tiling& tiles) {
  return {.shape = job.shape,
          .tiles = tiles,
          .first_block = 0,
          .points = tile_count(job.shape, tiles_of(job.shape, 1, 1)),
          .from = job.from,
          .weights = job.weights,
          .to = job.to,
          .truncates = job.truncates,
          .stores_fours = stores_fours(job),
          .first = numbers_of<Real>(job.weights != nullptr ? job.window : job.along_y),
          .second = numbers_of<Real>(job.along_x)};
}

}  // namespace

launch_plan plan_launch(const filter_job& job) {
  kernel_choice choice = kernel_for(job);
  const index blocks = divide_up(tile_count(job.shape, choice.tiles), choice.tiles_in_a_block);
  if (job.real == number_type::f32) {
    return {std::move(choice.kernel), blocks, arguments_of<float>(job, choice.tiles)};
  }
  return {std::move(choice.kernel), blocks, arguments_of<double>(job, choice.tiles)};
}

std::string source_of(const std::string& kernel) {
  return fmt::format(R"(#include "ops/filters/cuda/device/block.cuh"
namespace twin::detail::filters::cuda {{
using kernel = {};
extern "C" __global__ void __launch_bounds__(block_threads, kernel::resident_blocks)
{}(const __grid_constant__ filter_arguments<kernel::real> job) {{ run_block<kernel>(job); }}
}}
)",
                     kernel, kernel_symbol);
}

}  // namespace twin::detail::filters::cuda
