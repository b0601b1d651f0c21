// Transforms on the CPU: FFTW's own plan, but for dimensions that are faster in tiles.

#include <algorithm>
#include <list>
#include <twin/settings.hpp>

#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "ops/fft/cpu/column_tiles.hpp"
#include "ops/fft/kernels.hpp"

namespace twin::detail::fourier {

namespace {

/// Fewer elements are not worth another thread.
constexpr index least_per_thread = 1 << 14;

/// With fewer for each thread, the buffers would take over half as much memory as the data.
constexpr index least_tiles_per_thread = 4;

template <class Real>
void scale_reals(std::byte* data, index count, double scale) {
  auto* const values = reinterpret_cast<Real*>(data);
  parallel_ranges(count, 4 * least_per_thread, [&](index begin, index end) {
    const auto factor = static_cast<Real>(scale);
    for (Real& value : std::span(values + begin, values + end)) value *= factor;
  });
}

/// The tiles work on the spectrum: on the input of `irfft`, first, and else on the output, last.
class cpu_plan final : public plan {
 public:
  explicit cpu_plan(const plan_shape& shape);

  [[nodiscard]] index work_bytes(index calls) const noexcept override {
    index most = 0;
    for (const column_tiles& each : tiled_) {
      most = std::max(most, threads_for(each, calls) * each.buffer_bytes());
    }
    return most;
  }

  void enqueue(const op_call& call, const transform_job& job) override {
    run_on_cpu(call, [this, job] { run(job); });
  }

 private:
  [[nodiscard]] index threads_for(index elements) const noexcept {
    return std::clamp<index>(elements / least_per_thread, 1, most_threads_);
  }
  [[nodiscard]] index threads_for(const column_tiles& tiles, index calls) const noexcept {
    const index elements = calls * spectrum_size_;
    return std::clamp<index>(tiles.count(elements) / least_tiles_per_thread, 1,
                             threads_for(elements));
  }

  template <class Work>
  void each_call(const transform_job& job, const Work& work) const {
    const auto part = [&](index begin, index end) {
      for (index i = begin; i < end; ++i) work(job.input_of(i), job.output_of(i));
    };
    if (job.loop.count == 1) return part(0, 1);
    parallel_ranges(job.loop.count, divide_up(least_per_thread, spectrum_size_), part);
  }

  void run(const transform_job& job) const;
  void run_tiles(const transform_job& job) const;

  plan_shape shape_;
  index spectrum_size_;
  index most_threads_ = thread_count();
  std::list<column_tiles> tiled_;
  std::optional<fftw_plan> others_;  ///< Empty if the tiles do it all.
};

cpu_plan::cpu_plan(const plan_shape& shape) : shape_(shape), spectrum_size_(shape.batch) {
  const data_layout& spectrum = shape.kind == fft_kind::irfft ? shape.input : shape.output;
  dimension_sizes extents = shape.lengths;
  if (is_real(shape.kind)) extents[shape.rank - 1] = extents[shape.rank - 1] / 2 + 1;
  for (int d = 0; d < shape.rank; ++d) spectrum_size_ *= extents[d];
  const bool may_tile =
      has_no_gaps(spectrum, {extents.data(), unsigned_size(shape.rank)}, shape.batch);

  fftw_problem rest{.kind = shape.kind,
                    .is_double = shape.is_double,
                    .is_in_place = shape.is_in_place,
                    .threads = static_cast<int>(threads_for(spectrum_size_))};
  rest.batched.push_back({shape.batch, shape.input.distance, shape.output.distance});
  for (int d = 0; d < shape.rank; ++d) {
    const fftw_dimension each{shape.lengths[d], shape.input.stride_of(d, shape.rank),
                              shape.output.stride_of(d, shape.rank)};
    const index columns = spectrum.stride_of(d, shape.rank);
    if (may_tile && column_tiles::is_faster(shape.is_double, each.length, columns)) {
      tiled_.emplace_back(is_inverse(shape.kind), shape.is_double, each.length, columns);
      rest.batched.push_back(each);
    } else {
      rest.transformed.push_back(each);
    }
  }
  if (!rest.transformed.empty() || shape.input != shape.output) others_.emplace(rest);
}

void cpu_plan::run(const transform_job& job) const {
  if (shape_.kind == fft_kind::irfft) run_tiles(job);
  if (others_) each_call(job, [&](std::byte* from, std::byte* to) { others_->execute(from, to); });
  if (shape_.kind != fft_kind::irfft) run_tiles(job);
  if (job.scale == 1) return;
  each_call(job, [&](std::byte* /*input*/, std::byte* output) {
    (shape_.is_double ? scale_reals<double> : scale_reals<float>)(output, shape_.output_reals(),
                                                                  job.scale);
  });
}

void cpu_plan::run_tiles(const transform_job& job) const {
  for (const column_tiles& tiles : tiled_) {
    const bool starts = !others_ && &tiles == &tiled_.front();
    const index per_call = tiles.count(spectrum_size_);
    const index count = per_call * job.loop.count;
    const index threads = threads_for(tiles, job.loop.count);
    parallel_for(threads, [&](index thread) {
      std::byte* const buffer = job.work_area + thread * tiles.buffer_bytes();
      for (index i = count * thread / threads; i < count * (thread + 1) / threads; ++i) {
        std::byte* const input = job.input_of(i / per_call);
        std::byte* const spectrum =
            shape_.kind == fft_kind::irfft ? input : job.output_of(i / per_call);
        tiles.transform(i % per_call, starts ? input : spectrum, spectrum, buffer);
      }
    });
  }
}

std::unique_ptr<plan> make_cpu_plan(const op_call& /*call*/, const plan_shape& shape) {
  return std::make_unique<cpu_plan>(shape);
}

}  // namespace

const kernel_set& cpu_kernels() noexcept {
  static constexpr kernel_set kernels{load_fftw, make_cpu_plan, 1};
  return kernels;
}

}  // namespace twin::detail::fourier
