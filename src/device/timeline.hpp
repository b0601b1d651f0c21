#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "device/backend.hpp"

namespace twin::detail {

class queue;

/// The progress of one stream. Each piece of work that others may have to follow takes a tick,
/// which costs no driver call. An event covers the ticks before it. One is recorded only by `mark`,
/// or when somebody needs to wait for a tick that no event covers. A timeline outlives its stream.
class timeline {
 public:
  using event = std::shared_ptr<void>;

  timeline(backend& device, stream_handle stream) : device_(&device), stream_(stream) {}

  [[nodiscard]] backend& device() const noexcept { return *device_; }

  /// A tick that stands for all work enqueued so far.
  std::uint64_t tick() noexcept { return issued_.fetch_add(1, std::memory_order_acq_rel) + 1; }
  [[nodiscard]] std::uint64_t last_tick() const noexcept { return issued_; }

  /// Records an event for the ticks so far, so that nobody who waits for them waits for later work.
  /// If that fails, whoever needs the event tries again.
  void mark() noexcept;

  /// Notes that work unrelated to the ticks so far is about to be enqueued.
  void begin_work() noexcept {
    last_tick_before_new_work_.store(issued_.load(), std::memory_order_relaxed);
  }

  /// Whether to record an event after the next scope. That is so for a while after a missing event
  /// has made somebody wait for later work.
  [[nodiscard]] bool records_eagerly() noexcept;

  /// Whether enqueuing on this stream waits for no more work than waiting for an event at `tick`.
  [[nodiscard]] bool is_best_followed_in_stream(std::uint64_t tick);

  /// From what is known already, without a driver call.
  [[nodiscard]] bool has_reached(std::uint64_t tick) const noexcept { return completed_ >= tick; }
  void note_reached(std::uint64_t tick) noexcept;

  /// Asks the device, without waiting.
  [[nodiscard]] bool poll(std::uint64_t tick) noexcept;

  /// Blocks until `tick` is reached.
  void wait(std::uint64_t tick);

  /// Orders later work on `stream`, of a device of the same kind, after `tick`.
  void make_stream_wait(std::uint64_t tick, backend& device, stream_handle stream);

  /// Whether a graph capture keeps events from being recorded now. False once the device is lost.
  [[nodiscard]] bool is_capturing() noexcept;

  /// Records an event for the remaining ticks, after which the stream is never touched.
  void detach_stream() noexcept;

  /// The stream while it lives, if the user owns it through the library.
  std::weak_ptr<queue> owned_queue;

 private:
  struct recorded_event {
    std::uint64_t tick = 0;
    event done;
  };

  /// The earliest event that covers `tick`, recorded now if need be. Empty if `tick` has been
  /// reached.
  recorded_event event_for(std::uint64_t tick);
  void record_locked();
  /// Drops completed events, and the oldest if the list is full. Returns one to reuse, if any.
  event prune_events_locked();
  void note_missing_event(std::uint64_t tick) noexcept;

  backend* device_;
  stream_handle stream_;
  std::atomic<std::uint64_t> issued_{0};
  std::atomic<std::uint64_t> completed_{0};
  std::atomic<std::uint64_t> last_tick_before_new_work_{0};
  std::atomic<std::uint64_t> record_eagerly_until_{0};
  std::mutex mutex_;
  std::deque<recorded_event> events_;
  bool detached_ = false;
};

/// A point on a stream. An empty fence is always done.
struct fence {
  std::shared_ptr<detail::timeline> timeline;
  std::uint64_t tick = 0;

  [[nodiscard]] bool known_done() const noexcept {
    return !timeline || timeline->has_reached(tick);
  }
  [[nodiscard]] bool poll() const noexcept { return known_done() || timeline->poll(tick); }
  /// Whether new work on `stream` is ordered after this with no explicit wait.
  [[nodiscard]] bool precedes(const detail::timeline* stream) const noexcept {
    return timeline.get() == stream || known_done();
  }

  [[nodiscard]] bool is_lost() const noexcept { return timeline && timeline->device().is_lost(); }

  /// Blocks. Throws device_error if the work failed.
  void wait() const {
    if (!known_done()) timeline->wait(tick);
  }

  /// Like `wait`, but does not throw if the device is lost: its work no longer touches memory.
  void outlast() const;
};

}  // namespace twin::detail
