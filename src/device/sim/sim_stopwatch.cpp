// A simulated stream runs late and between other streams' work, so what is timed is how long its
// own work took to execute.

#include "device/sim/sim_stopwatch.hpp"

#include "device/sim/scheduler.hpp"

namespace twin::detail {

namespace {

class sim_stopwatch final : public stopwatch {
 public:
  explicit sim_stopwatch(scheduler::stream* on) : on_(on) {
    auto& all = immortal<scheduler>();
    all.keep_time();
    all.enqueue(on_, [on, times = times_] { times->busy_before = scheduler::busy_time(on); });
  }

  void stop(bool complete) override {
    const auto finish = [on = on_, times = times_] {
      const index busy = scheduler::busy_time(on) - times->busy_before;
      times->result = {steady_time() - busy, busy};
      times->done = true;
    };
    auto& all = immortal<scheduler>();
    if (complete && all.is_reached(all.now(on_))) {
      finish();
    } else {
      all.enqueue(on_, finish);
    }
  }

  std::optional<reading> read() override {
    return times_->done ? std::optional(times_->result) : std::nullopt;
  }

 private:
  struct shared_times {
    index busy_before = 0;
    reading result;
    std::atomic<bool> done{false};
  };

  scheduler::stream* on_;
  std::shared_ptr<shared_times> times_ = std::make_shared<shared_times>();
};

}  // namespace

std::unique_ptr<stopwatch> start_sim_stopwatch(stream_handle stream) {
  return std::make_unique<sim_stopwatch>(static_cast<scheduler::stream*>(stream));
}

}  // namespace twin::detail
