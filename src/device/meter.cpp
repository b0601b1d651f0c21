#include "device/meter.hpp"

#include <array>
#include <cstdlib>
#include <list>
#include <mutex>

#include "base/text.hpp"
#include "device/device_state.hpp"
#include "device/stopwatch.hpp"

// A failure to take a time must not fail the copy. The report counts such a transfer as untimed.
// NOLINTBEGIN(bugprone-empty-catch)

namespace twin::detail {

/// Transfers that were enqueued, and whose stopwatches have yet to be read.
class pending_timings {  // NOLINT(misc-use-internal-linkage): meter::state holds an entry
 public:
  struct entry {
    ledger_span span;
    std::unique_ptr<stopwatch> watch;
    const backend* device = nullptr;
  };

  /// Adds one and polls two, so that finished ones do not pile up behind a stalled stream.
  void add(entry next) {
    collect(2);
    entries newest;
    entries dropped;
    newest.push_back(std::move(next));
    const std::scoped_lock lock(mutex_);
    if (pending_.size() >= max_pending) dropped.splice(dropped.end(), pending_, pending_.begin());
    pending_.splice(pending_.end(), newest);
  }

  void collect(std::size_t limit) {
    entries taken;
    {
      const std::scoped_lock lock(mutex_);
      for (; limit > 0 && !pending_.empty(); --limit) {
        taken.splice(taken.end(), pending_, pending_.begin());
      }
    }
    taken.remove_if(try_record);
    const std::scoped_lock lock(mutex_);
    pending_.splice(pending_.end(), taken);
  }

  static constexpr std::size_t max_pending = 4096;

 private:
  using entries = std::list<entry>;

  /// Records the time if the transfer has finished. False if the entry must be polled again.
  static bool try_record(entry& each) {
    if (each.device->is_lost()) return true;
    try {
      const std::optional<stopwatch::reading> reading = each.watch->read();
      if (!reading) return false;
      each.span.begin = reading->begin;
      each.span.time = reading->time;
      if (reading->time > 0) record_span(std::move(each.span));
    } catch (const std::exception&) {
    }
    return true;
  }

  fork_safe_mutex mutex_;
  entries pending_;
};

namespace {

std::atomic<const range_marker*> profiler{nullptr};

std::unique_ptr<stopwatch> start_stopwatch(const queue& on) {
  // A driver shuts down at exit before the report is written. This handler is registered after the
  // driver has started, so it runs before the driver's own.
  static std::array<std::once_flag, max_platforms> exit_handlers;
  const device_state& device = on.device();
  std::call_once(exit_handlers[platform_index(device.kind())], [] { std::atexit(meter::collect); });
  return device.platform().start_stopwatch(device.driver(), on.handle());
}

std::string thread_name() {
  static std::atomic<int> threads{0};
  thread_local const int number = ++threads;
  return fmt::format("host thread {}", number);
}

}  // namespace

struct meter::state {
  const range_marker* marker = nullptr;
  std::optional<index> began;  ///< Empty unless times are taken.
  pending_timings::entry transfer;
};

void meter::set_timing(bool on) noexcept {
  if (on) {
    wanted_ |= timing;
  } else {
    wanted_ &= ~timing;
  }
}

void meter::set_marker(const range_marker& marker) noexcept {
  profiler = &marker;
  wanted_ |= marking;
}

void meter::collect() noexcept {
  try {
    immortal<pending_timings>().collect(2 * pending_timings::max_pending);
  } catch (const std::exception&) {
  }
}

void meter::start(const queue* on, const device_state* from, const device_state* to,
                  index bytes) noexcept {
  try {
    state_ = new state;
    const direction way = direction_between(from, to);
    if (const range_marker* marker = profiler) {
      const std::string what = from != to
                                   ? fmt::format("{} {}", direction_text(way), bytes_text(bytes))
                                   : (on != nullptr ? "copy" : "wait");
      const std::string array = charged_.array != nullptr ? ", " + charged_.array->name() : "";
      marker->push(fmt::format("{}{} at {}", what, array, line_text(charged_.where)).c_str());
      state_->marker = marker;
    }
    if (!is_timing()) return;
    ledger_span& span = state_->transfer.span;
    span.row = ticket_for(charged_);
    state_->began = steady_time();
    if (from == to) return;

    // On a queue of the CPU the copy is over when it has been issued, so the host's clock will do.
    // On that of a third device, the work runs elsewhere.
    const device_state& copying_device = to != nullptr ? *to : *from;
    if (on->timeline() && &on->device() != &copying_device) return;
    span = {span.row,
            on->timeline() ? on->name() : "cpu",
            *state_->began,
            0,
            copying_device.name(),
            way,
            bytes};
    if (!on->timeline()) return;
    state_->transfer.device = &copying_device.driver();
    state_->transfer.watch = start_stopwatch(*on);
  } catch (const std::exception&) {
  }
}

void meter::stop(bool complete) noexcept {
  pending_timings::entry& transfer = state_->transfer;
  try {
    if (transfer.watch) {
      transfer.watch->stop(complete);
      const row_ticket row = transfer.span.row;
      immortal<pending_timings>().add(std::exchange(transfer, {{row}}));
    } else if (!transfer.span.is_wait() && transfer.device == nullptr) {
      transfer.span.time = steady_time() - transfer.span.begin;
      record_span(transfer.span);
    }
  } catch (const std::exception&) {
  }
}

void meter::finish() noexcept {
  const std::unique_ptr<state> mine(state_);
  try {
    if (waits_ && mine->began) {
      const index time = steady_time() - *mine->began;
      record_span({mine->transfer.span.row, thread_name(), *mine->began, time});
    }
  } catch (const std::exception&) {
  }
  if (mine->marker != nullptr) mine->marker->pop();
}

}  // namespace twin::detail

// NOLINTEND(bugprone-empty-catch)
