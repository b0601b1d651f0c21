#include "device/cuda/cuda_stopwatch.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "device/cuda/context.hpp"
#include "device/cuda/cuda_backend.hpp"

namespace twin::detail::cuda {

namespace {

/// CUDA gives the time between events as a float, and the two clocks drift, so an anchor serves for
/// this many nanoseconds.
constexpr index anchor_life = 100'000'000;

/// An event, and the host's time just before it was recorded, so that an error in placing it makes
/// a copy seem slower and never faster.
struct stamp {
  std::shared_ptr<CUevent_st> event;
  index recorded = 0;
};

/// The timing events of one GPU, which must be current.
class event_clock {
 public:
  explicit event_clock(backend& gpu) : gpu_(&gpu), idle_stream_(gpu.create_stream()) {}

  static event_clock& of(backend& gpu) {
    struct all_clocks {
      std::mutex mutex;
      std::map<backend*, event_clock> clocks;
    };
    auto& all = immortal<all_clocks>();
    const std::scoped_lock lock(all.mutex);
    return all.clocks.try_emplace(&gpu, gpu).first->second;
  }

  [[nodiscard]] backend& gpu() const noexcept { return *gpu_; }

  stamp record(stream_handle stream) {
    require_unblocked(*gpu_, stream);
    cudaEvent_t event = nullptr;
    if (const std::scoped_lock lock(spare_mutex_); !spare_.empty()) {
      event = spare_.back();
      spare_.pop_back();
    }
    if (event == nullptr) check(*gpu_, cudaEventCreate(&event), "making a timing event");
    stamp result{{event, [this](cudaEvent_t used) { recycle(used); }}, steady_time()};
    check(*gpu_, cudaEventRecord(event, static_cast<cudaStream_t>(stream)), "timing a copy");
    return result;
  }

  /// Ties the GPU's clock to the host's: on an idle stream, an event happens as it is recorded.
  stamp anchor() {
    const std::scoped_lock lock(anchor_mutex_);
    if (!anchor_.event || steady_time() - anchor_.recorded > anchor_life) {
      anchor_ = record(idle_stream_);
    }
    return anchor_;
  }

  /// Nothing unless both have happened.
  [[nodiscard]] std::optional<index> between(const stamp& from, const stamp& to) const {
    float milliseconds = 0;
    const cudaError_t status =
        cudaEventElapsedTime(&milliseconds, from.event.get(), to.event.get());
    if (status == cudaErrorNotReady) {
      cudaGetLastError();
      return std::nullopt;
    }
    check(*gpu_, status, "timing a copy");
    return static_cast<index>(static_cast<double>(milliseconds) * 1e6);
  }

 private:
  void recycle(cudaEvent_t event) {
    if (gpu_->is_lost()) return;
    const std::scoped_lock lock(spare_mutex_);
    spare_.push_back(event);
  }

  backend* gpu_;
  stream_handle idle_stream_;
  std::mutex spare_mutex_;
  std::vector<cudaEvent_t> spare_;
  std::mutex anchor_mutex_;
  stamp anchor_;
};

class event_stopwatch final : public stopwatch {
 public:
  event_stopwatch(event_clock& clock, stream_handle stream)
      : clock_(&clock), stream_(stream), anchor_(clock.anchor()), start_(clock.record(stream)) {}

  void stop(bool complete) override {
    if (complete) {
      end_.recorded = steady_time();  // An event would come later still.
      return;
    }
    const current_device guard(clock_->gpu());
    end_ = clock_->record(stream_);
  }

  std::optional<reading> read() override {
    const current_device guard(clock_->gpu());
    const auto time = end_.event ? clock_->between(start_, end_) : 0;
    const auto since_anchor = time ? clock_->between(anchor_, start_) : std::nullopt;
    if (!since_anchor) return std::nullopt;
    const index begin = std::max(anchor_.recorded + *since_anchor, start_.recorded);
    return reading{begin, end_.event ? *time : end_.recorded - begin};
  }

 private:
  event_clock* clock_;
  stream_handle stream_;
  stamp anchor_;
  stamp start_;
  stamp end_;
};

}  // namespace

std::unique_ptr<stopwatch> start_event_stopwatch(backend& gpu, stream_handle stream) {
  const current_device guard(gpu);
  return std::make_unique<event_stopwatch>(event_clock::of(gpu), stream);
}

}  // namespace twin::detail::cuda
