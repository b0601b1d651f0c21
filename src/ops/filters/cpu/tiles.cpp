// Each thread converts a tile and its margins into dense rows that stay in its cache, with the
// edges filled in, so that the inner loops know nothing of types, strides or edges.

#include <algorithm>
#include <atomic>
#include <twin/settings.hpp>
#include <utility>

#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "memory/work_memory.hpp"
#include "ops/filters/arrangement.hpp"
#include "ops/filters/cpu/lanes.hpp"
#include "ops/filters/cpu/row_loops.hpp"

namespace twin::detail::filters {

namespace {

constexpr index elements_in_a_tile = 32 * KiB;
constexpr index elements_for_a_thread = 16 * KiB;

bool is_box(const filter_stage& stage) noexcept {
  return stage.how != combination::none && stage.weights.empty();
}

/// Tiles are a few times as large as their margins, so that those add little.
tiling tiles_for(const filter_shape& shape) noexcept {
  const index height =
      std::min<index>(shape.y.extent, std::max(shape.y.size > 1 ? 32 : 4, 3 * shape.y.size));
  const index rows = shape.z.size * (height + shape.y.size - 1);
  const auto width =
      std::max<index>({elements_in_a_tile / rows, rows < 1024 ? 256 : 64, 3 * shape.x.size});
  return tiles_of(shape, height, std::min<index>(shape.x.extent, round_up(width, 64)));
}

/// Where things lie in the scratch memory, counted in `Real`s.
template <class Real>
struct tile_layout {
  explicit tile_layout(const filter_job& job) noexcept : tiles(tiles_for(job.shape)) {
    const filter_shape& shape = job.shape;
    constexpr index spare = lanes<Real>::count;
    // An odd number of cache lines, so that a column does not fall into a few sets of the cache.
    constexpr index line = 64 / sizeof(Real);
    pitch = (divide_up(tiles.width + shape.x.size - 1, line) | 1) * line;
    plane = pitch * (tiles.height + shape.y.size - 1);
    input = plane * shape.z.size + spare;
    columns = pitch * (is_box(job.along_y) ? tiles.height : 0) + spare;
    row = pitch + spare;
    taps = job.weights != nullptr
               ? index{shape.z.size} * shape.y.size * shape.x.size
               : std::ssize(job.along_y.weights) + std::ssize(job.along_x.weights);
  }

  [[nodiscard]] index bytes_of_taps() const noexcept {
    return round_up(taps * static_cast<index>(sizeof(tap<Real>)), 64);
  }
  [[nodiscard]] index bytes_for_a_thread() const noexcept {
    return (input + columns + 2 * row) * static_cast<index>(sizeof(Real));
  }

  tiling tiles;
  index pitch;
  index plane;
  index input;
  index columns;
  index row;
  index taps;
};

template <class Real>
class host_tile_filter {
  using loops = row_loops<Real>;
  using tap_list = std::span<const tap<Real>>;

 public:
  /// Lists the taps in `memory`.
  host_tile_filter(const filter_job& job, const tile_layout<Real>& layout, tap<Real>* memory)
      : job_(&job),
        layout_(layout),
        load_(loops::load_of(job.from_type)),
        reload_(loops::load_of(job.to_type)),
        store_(loops::store_of(job.to_type)) {
    if (job.weights != nullptr) {
      window_taps_ = list_window(memory);
    } else {
      y_taps_ = list_line(job.along_y, layout.pitch, memory);
      x_taps_ = list_line(job.along_x, 1, memory + y_taps_.size());
    }
  }

  void run(index number, Real* memory) const {
    const filter_job& job = *job_;
    const auto& [z, y, x, channel, others, other_count] = job.shape;
    const tile_position tile = layout_.tiles.position(job.shape, number);
    const index height = std::min(layout_.tiles.height, y.extent - tile.y);
    const index width = std::min(layout_.tiles.width, x.extent - tile.x);
    const index pitch = layout_.pitch;
    Real* const input = memory;
    Real* const columns = input + layout_.input;
    Real* const row = columns + layout_.columns;
    Real* const result = row + layout_.row;

    load_tile(input, tile, height + y.size - 1, width + x.size - 1);
    if (is_box(job.along_y)) run_box(job.along_y, columns, input, height * pitch, y.size, pitch);
    for (index r = 0; r < height; ++r) {
      Real* values = (is_box(job.along_y) ? columns : input) + r * pitch;
      if (job.weights != nullptr) {
        window_loop()(result, values, width, window_taps_);
        values = result;
      } else if (!y_taps_.empty()) {
        loops::window_of(job.along_y.how)(row, values, width + x.size - 1, y_taps_);
        values = row;
      }
      if (job.along_x.how != combination::none) {
        finish_row(result, row, values, tile.x, width);
        values = result;
      }
      store_(
          values, job.to,
          tile.image.to + tile.z * z.to_stride + (tile.y + r) * y.to_stride + tile.x * x.to_stride,
          x.to_stride, width, job.truncates);
    }
  }

 private:
  static tap_list list_line(const filter_stage& stage, index step, tap<Real>* taps) {
    for (std::size_t k = 0; k < stage.weights.size(); ++k) {
      taps[k] = {static_cast<index>(k) * step, static_cast<Real>(stage.weights[k])};
    }
    return {taps, stage.weights.size()};
  }

  [[nodiscard]] typename loops::window window_loop() const {
    const bool is_long_sum =
        has_subtotals<Real>(job_->window.how) && job_->shape.x.size > weights_in_a_subtotal;
    return is_long_sum ? loops::sum_of_subtotals() : loops::window_of(job_->window.how);
  }

  tap_list list_window(tap<Real>* taps) const {
    const auto& [z, y, x, channel, others, other_count] = job_->shape;
    const auto load_weights = loops::load_of(job_->weight_type);
    std::size_t count = 0;
    bool starts = false;
    for (index i = 0; i < z.size; ++i) {
      for (index j = 0; j < y.size; ++j) {
        for (index k = 0; k < x.size; ++k) {
          Real weight;
          load_weights(&weight, job_->weights,
                       i * z.weight_stride + j * y.weight_stride + k * x.weight_stride, 1, 1);
          starts = starts || starts_subtotal(k);
          if (!is_listed(weight)) continue;
          taps[count++] = {i * layout_.plane + j * layout_.pitch + k, weight,
                           std::exchange(starts, false)};
        }
      }
    }
    return {taps, count};
  }

  [[nodiscard]] bool is_listed(Real weight) const noexcept {
    using enum combination;
    const combination how = job_->window.how;
    if (is_line(how)) return true;
    return how == lowered || how == raised ? belongs<raised>(weight) : belongs<weighted>(weight);
  }

  /// The columns of a row of `count` from `first` that are within the image.
  [[nodiscard]] std::pair<index, index> inside(index first, index count) const noexcept {
    return {std::max<index>(-first, 0), std::min(count, job_->shape.x.extent - first)};
  }

  void load_tile(Real* input, const tile_position& tile, index rows, index count) const {
    const auto& [z, y, x, channel, others, other_count] = job_->shape;
    const auto beyond =
        static_cast<Real>((job_->weights != nullptr ? job_->window : job_->along_y).value);
    const index first = tile.x - x.before;
    const auto [begin, end] = inside(first, count);
    for (index i = 0; i < z.size; ++i) {
      const index plane = offset_of(z, tile.z + i - z.before);
      for (index r = 0; r < rows; ++r) {
        Real* const row = input + i * layout_.plane + r * layout_.pitch;
        const index line = offset_of(y, tile.y + r - y.before);
        if (plane == outside || line == outside) {
          std::fill_n(row, count, beyond);
          continue;
        }
        const index start = tile.image.from + plane + line;
        load_(row + begin, job_->from, start + (first + begin) * x.from_stride, x.from_stride,
              end - begin);
        for (const auto& [from, to] : {std::pair<index, index>(0, begin), {end, count}}) {
          for (index k = from; k < to; ++k) {
            if (x.edge == edge_rule::constant) {
              row[k] = beyond;
              continue;
            }
            const index source = index_within(first + k, x.extent, x.edge);
            if (source >= first && source < first + count) {
              row[k] = row[source - first];
            } else {
              load_(row + k, job_->from, start + source * x.from_stride, 1, 1);
            }
          }
        }
      }
    }
  }

  static void run_box(const filter_stage& stage, Real* out, Real* in, index count, int size,
                      index step) {
    loops::box_of(stage.how)(out, in, count, size, step, static_cast<Real>(stage.divisor));
  }

  /// The stage along `x`. It works on a copy in `row`, as a box writes past the end of its input.
  void finish_row(Real* result, Real* row, const Real* values, index column, index width) const {
    const filter_axis& x = job_->shape.x;
    const filter_stage& stage = job_->along_x;
    const index count = width + x.size - 1;
    if (job_->stores_between) {
      auto* const elements = reinterpret_cast<std::byte*>(result);
      store_(values, elements, 0, 1, count, job_->truncates);
      reload_(row, elements, 0, 1, count);
    } else if (values != row) {
      std::copy_n(values, count, row);
    }
    if (x.edge == edge_rule::constant) {
      const auto [begin, end] = inside(column - x.before, count);
      std::fill(row, row + begin, static_cast<Real>(stage.value));
      std::fill(row + end, row + count, static_cast<Real>(stage.value));
    }
    if (is_box(stage)) {
      run_box(stage, result, row, width, x.size, 1);
    } else {
      loops::window_of(stage.how)(result, row, width, x_taps_);
    }
  }

  const filter_job* job_;
  tile_layout<Real> layout_;
  typename loops::load load_;
  typename loops::load reload_;
  typename loops::store store_;
  tap_list window_taps_;
  tap_list y_taps_;
  tap_list x_taps_;
};

template <class Real>
void enqueue_tiles(const op_call& call, const filter_job& job) {
  const tile_layout<Real> layout(job);
  const index count = tile_count(job.shape, layout.tiles);
  const index elements = count * layout.tiles.height * layout.tiles.width;
  const index parts = std::clamp<index>(elements / elements_for_a_thread, 1,
                                        std::min<index>(count, thread_count()));
  const index room = layout.bytes_for_a_thread();
  const work_memory memory(call.at, layout.bytes_of_taps() + parts * room);
  run_on_cpu(call, [job, layout, count, parts, room, scratch = memory.data()] {
    const host_tile_filter<Real> filter(job, layout, reinterpret_cast<tap<Real>*>(scratch));
    const index batch = divide_up(elements_for_a_thread, layout.tiles.height * layout.tiles.width) *
                        job.shape.channel.extent;
    std::atomic<index> next = 0;
    parallel_for(parts, [&](index part) {
      // The spare lanes compute with whatever is there, which must not be slow subnormal numbers.
      std::byte* const own = scratch + layout.bytes_of_taps() + part * room;
      std::fill_n(own, room, std::byte{});
      for (index first = next.fetch_add(batch); first < count; first = next.fetch_add(batch)) {
        for (index number = first; number < std::min(first + batch, count); ++number) {
          filter.run(number, reinterpret_cast<Real*>(own));
        }
      }
    });
  });
}

}  // namespace

void filter_on_cpu(const op_call& call, const filter_job& job) {
  (job.real == number_type::f32 ? enqueue_tiles<float> : enqueue_tiles<double>)(call, job);
}

}  // namespace twin::detail::filters
