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
/// which costs no driver call. An event is recorded only where a tick is marked, or when somebody
/// needs to wait for a tick that no event covers. A timeline outlives its stream.
class timeline {
 public:
  using event = std::shared_ptr<void>;

  timeline(backend& device, stream_handle stream) noexcept : device_(&device), stream_(stream) {}

  [[nodiscard]] backend& device() const noexcept { return *device_; }

  /// A tick that stands for all work enqueued so far.
  std::uint64_t tick() noexcept { return issued_.fetch_add(1, std::memory_order_acq_rel) + 1; }
  [[nodiscard]] std::uint64_t last_tick() const noexcept { return issued_; }

  /// Records an event for the ticks so far, so that nobody who waits for them waits for later work.
  /// If that fails they stay unmarked, and whoever needs them tries again.
  void mark() noexcept;

  /// Notes that work unrelated to the ticks so far is about to be enqueued.
  void begin_work() noexcept { overtaken_.store(issued_.load(), std::memory_order_relaxed); }

  /// Whether to mark the next scope. That is so for a while after a missing mark has made somebody
  /// wait for later work.
  [[nodiscard]] bool wants_marks() noexcept;

  /// Whether work put on the stream now would follow `tick` as closely as an event could.
  [[nodiscard]] bool is_best_followed_in_stream(std::uint64_t tick);

  /// From what is known already, without a driver call.
  [[nodiscard]] bool has_reached(std::uint64_t tick) const noexcept { return completed_ >= tick; }
  void note_reached(std::uint64_t tick) noexcept;

  /// Asks the device, without waiting.
  [[nodiscard]] bool poll(std::uint64_t tick) noexcept;

  /// Blocks until `tick` is reached.
  void wait(std::uint64_t tick);

  /// Orders later work on `stream`, of a device of the same kind, after `tick`.
  void precede(std::uint64_t tick, backend& device, stream_handle stream);

  /// Whether a graph capture keeps events from being recorded now. False once the device is lost.
  [[nodiscard]] bool is_capturing() noexcept;

  /// Marks what is left, after which the stream is never touched.
  void retire() noexcept;

  /// The stream while it lives, if the user owns it through the library.
  std::weak_ptr<queue> owned_queue;

 private:
  struct mark_entry {
    std::uint64_t tick = 0;
    event done;
  };

  /// The earliest mark at or after `tick`, made now if need be. Empty if `tick` has been reached.
  mark_entry cover(std::uint64_t tick);
  void record_locked();
  /// Makes room for a mark, and gives an event that it has freed, if any.
  event thin_marks_locked();
  void note_missing_mark(std::uint64_t tick) noexcept;

  backend* device_;
  stream_handle stream_;
  std::atomic<std::uint64_t> issued_{0};
  std::atomic<std::uint64_t> completed_{0};
  std::atomic<std::uint64_t> overtaken_{0};
  std::atomic<std::uint64_t> mark_until_{0};
  std::mutex mutex_;
  std::deque<mark_entry> marks_;
  bool retired_ = false;
};

/// A point on a stream. An empty fence is always done.
struct fence {
  std::shared_ptr<timeline> line;
  std::uint64_t tick = 0;

  [[nodiscard]] bool known_done() const noexcept { return !line || line->has_reached(tick); }
  [[nodiscard]] bool poll() const noexcept { return known_done() || line->poll(tick); }
  /// Whether new work on `stream` comes after this without being told to.
  [[nodiscard]] bool precedes(const timeline* stream) const noexcept {
    return line.get() == stream || known_done();
  }

  [[nodiscard]] bool is_lost() const noexcept { return line && line->device().is_lost(); }

  /// Blocks. Throws device_error if the work failed.
  void wait() const {
    if (!known_done()) line->wait(tick);
  }

  /// Blocks until the work can touch memory no more, whether it succeeded or its device was lost.
  void outlast() const;
};

}  // namespace twin::detail
