#include "device/timeline.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace twin::detail {

namespace {

constexpr std::size_t most_marks = 128;

/// How many ticks are marked after a missing mark cost a wait.
constexpr std::uint64_t marking_spell = 1024;

}  // namespace

void timeline::note_reached(std::uint64_t tick) noexcept {
  std::uint64_t known = completed_;
  while (known < tick && !completed_.compare_exchange_weak(known, tick)) {
  }
}

bool timeline::wants_marks() noexcept {
  return issued_.load(std::memory_order_relaxed) < mark_until_.load(std::memory_order_relaxed);
}

void timeline::note_missing_mark(std::uint64_t tick) noexcept {
  if (tick <= overtaken_) mark_until_ = issued_ + marking_spell;
}

bool timeline::is_best_followed_in_stream(std::uint64_t tick) {
  if (tick > overtaken_) return true;
  const std::scoped_lock lock(mutex_);
  if (!marks_.empty() && marks_.back().tick >= tick) return false;
  note_missing_mark(tick);
  return true;
}

timeline::event timeline::thin_marks_locked() {
  event freed;
  const auto drop_oldest = [&] {
    // Copying the pointer, unlike moving it, orders this thread after the others that held it.
    if (marks_.front().done.use_count() == 1) freed = marks_.front().done;
    marks_.pop_front();
  };
  while (!marks_.empty() && has_reached(marks_.front().tick)) drop_oldest();
  // A later mark covers an earlier one, so dropping the oldest only makes waits longer.
  if (marks_.size() == most_marks) drop_oldest();
  return freed;
}

void timeline::record_locked() {
  const std::uint64_t tick = issued_;
  if (has_reached(tick) || (!marks_.empty() && marks_.back().tick >= tick)) return;
  if (retired_) {
    fail<device_error>("twin: a stream of {} was dropped while its work could not be followed",
                       device_->name());
  }
  if (device_->is_capturing(stream_)) {
    fail<access_error>(
        "twin: this needs earlier work on a stream of {} that is now being captured into a graph, "
        "or "
        "on its default stream while a blocking stream is; do it before or after the capture",
        device_->name());
  }
  event done = thin_marks_locked();
  if (done) {
    device_->record_again(done.get(), stream_);
  } else {
    done =
        event(device_->record(stream_), [device = device_](void* used) { device->recycle(used); });
  }
  marks_.push_back({tick, std::move(done)});
}

void timeline::mark() noexcept {
  if (device_->is_lost()) return;
  try {
    const std::scoped_lock lock(mutex_);
    record_locked();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): cover() will try again
  }
}

timeline::mark_entry timeline::cover(std::uint64_t tick) {
  device_->require_usable();
  const std::scoped_lock lock(mutex_);
  if (marks_.empty() || marks_.back().tick < tick) {
    note_missing_mark(tick);
    record_locked();
  }
  if (has_reached(tick)) return {};
  return *std::ranges::lower_bound(marks_, tick, {}, &mark_entry::tick);
}

bool timeline::poll(std::uint64_t tick) noexcept {
  if (device_->is_lost()) return false;
  try {
    const mark_entry mark = cover(tick);
    if (mark.done && !device_->query(mark.done.get())) return false;
    note_reached(mark.tick);
    return true;
  } catch (const std::exception&) {
    return false;  // A wait for it will report why.
  }
}

void timeline::wait(std::uint64_t tick) {
  const mark_entry mark = cover(tick);
  if (!mark.done) return;
  device_->synchronize_event(mark.done.get());
  note_reached(mark.tick);
}

void timeline::precede(std::uint64_t tick, backend& device, stream_handle stream) {
  const mark_entry mark = cover(tick);
  if (!mark.done) return;
  if (device_->query(mark.done.get())) {
    note_reached(mark.tick);
  } else {
    device.wait(stream, mark.done.get());
  }
}

bool timeline::is_capturing() noexcept {
  if (device_->is_lost()) return false;
  try {
    const std::scoped_lock lock(mutex_);
    return !retired_ && device_->is_capturing(stream_);
  } catch (const std::exception&) {
    return false;  // The next use of the stream will report why.
  }
}

void timeline::retire() noexcept {
  if (device_->is_lost()) return;
  mark();
  std::unique_lock lock(mutex_);
  const std::uint64_t last = issued_;
  if (!has_reached(last) && (marks_.empty() || marks_.back().tick < last)) {
    lock.unlock();
    try {
      if (!device_->is_capturing(stream_)) {
        device_->synchronize_stream(stream_);
        note_reached(last);
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): later waits throw
    }
    lock.lock();
  }
  retired_ = true;
}

void fence::outlast() const {
  try {
    wait();
  } catch (const device_error&) {
    if (!is_lost()) throw;
  }
}

}  // namespace twin::detail
