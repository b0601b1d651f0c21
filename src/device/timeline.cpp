#include "device/timeline.hpp"

#include <algorithm>

#include "base/heap_reserve.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

constexpr std::size_t max_events = 128;

/// After a missing event has made a wait include later work, this many ticks each get an event.
constexpr std::uint64_t eager_record_ticks = 1024;

}  // namespace

void timeline::note_reached(std::uint64_t tick) noexcept {
  std::uint64_t known = completed_;
  while (known < tick && !completed_.compare_exchange_weak(known, tick)) {
  }
}

bool timeline::records_eagerly() noexcept {
  return issued_.load(std::memory_order_relaxed) <
         record_eagerly_until_.load(std::memory_order_relaxed);
}

void timeline::note_missing_event(std::uint64_t tick) noexcept {
  if (tick <= last_tick_before_new_work_) record_eagerly_until_ = issued_ + eager_record_ticks;
}

bool timeline::is_best_followed_in_stream(std::uint64_t tick) {
  if (tick > last_tick_before_new_work_) return true;
  const std::scoped_lock lock(mutex_);
  if (!events_.empty() && events_.back().tick >= tick) return false;
  note_missing_event(tick);
  return true;
}

timeline::event timeline::prune_events_locked() {
  event freed;
  const auto drop_oldest = [&] {
    // Copying the pointer, unlike moving it, orders this thread after the others that held it.
    if (events_.front().done.use_count() == 1) freed = events_.front().done;
    events_.pop_front();
  };
  while (!events_.empty() && has_reached(events_.front().tick)) drop_oldest();
  // A later event covers an earlier one, so dropping the oldest only makes waits longer.
  if (events_.size() == max_events) drop_oldest();
  return freed;
}

void timeline::record_locked() {
  const std::uint64_t tick = issued_;
  if (has_reached(tick) || (!events_.empty() && events_.back().tick >= tick)) return;
  if (detached_) {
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
  event done = prune_events_locked();
  if (done) {
    device_->record_again(done.get(), stream_);
  } else {
    done =
        event(device_->record(stream_), [device = device_](void* used) { device->recycle(used); });
  }
  events_.push_back({tick, std::move(done)});
}

void timeline::mark() noexcept {
  if (device_->is_lost()) return;
  try {
    const std::scoped_lock lock(mutex_);
    record_locked();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): event_for() will try again
  }
}

timeline::recorded_event timeline::event_for(std::uint64_t tick) {
  device_->require_usable();
  const std::scoped_lock lock(mutex_);
  if (events_.empty() || events_.back().tick < tick) {
    note_missing_event(tick);
    record_locked();
  }
  if (has_reached(tick)) return {};
  return *std::ranges::lower_bound(events_, tick, {}, &recorded_event::tick);
}

bool timeline::poll(std::uint64_t tick) noexcept {
  if (device_->is_lost()) return false;
  try {
    const recorded_event found = event_for(tick);
    if (found.done && !device_->query(found.done.get())) return false;
    note_reached(found.tick);
    return true;
  } catch (const std::exception&) {
    return false;  // A wait for it will report why.
  }
}

void timeline::wait(std::uint64_t tick) {
  const recorded_event found = event_for(tick);
  if (!found.done) return;
  device_->synchronize_event(found.done.get());
  note_reached(found.tick);
}

void timeline::make_stream_wait(std::uint64_t tick, backend& device, stream_handle stream) {
  const recorded_event found = event_for(tick);
  if (!found.done) return;
  if (device_->query(found.done.get())) {
    note_reached(found.tick);
  } else {
    device.wait(stream, found.done.get());
  }
}

bool timeline::is_capturing() noexcept {
  if (device_->is_lost()) return false;
  try {
    const std::scoped_lock lock(mutex_);
    return !detached_ && device_->is_capturing(stream_);
  } catch (const std::exception&) {
    return false;  // The next use of the stream will report why.
  }
}

void timeline::detach_stream() noexcept {
  if (device_->is_lost()) return;
  mark();
  std::unique_lock lock(mutex_);
  const std::uint64_t last = issued_;
  if (!has_reached(last) && (events_.empty() || events_.back().tick < last)) {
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
  detached_ = true;
}

void fence::outlast() const {
  for (int attempt = 0;; relieve_heap(attempt++)) {
    try {
      wait();
      return;
    } catch (const device_error&) {
      if (!is_lost()) throw;
      return;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): its caller is cleaning up
    }
  }
}

}  // namespace twin::detail
