#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace twin_test {

/// A queue of work that runs in order, on whichever thread waits for it.
class lazy_stream {
 public:
  /// The point after the first `position` pieces of work on `stream`.
  struct event {
    lazy_stream* stream;
    std::uint64_t position;

    [[nodiscard]] bool is_done() const {
      const std::scoped_lock lock(stream->mutex_);
      return stream->done_ >= position;
    }

    void wait() const {
      if (is_done()) return;
      // One lock for all streams, as work on one may wait for another.
      static auto& running = *new std::recursive_mutex;
      const std::scoped_lock lock(running);
      while (!is_done()) stream->run_next();
    }
  };

  void enqueue(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    queued_.push_back(std::move(work));
  }

  [[nodiscard]] event now() {
    const std::scoped_lock lock(mutex_);
    return {this, done_ + queued_.size()};
  }

 private:
  void run_next() {
    std::unique_lock lock(mutex_);
    const std::function<void()> work = std::move(queued_.front());
    lock.unlock();
    work();
    lock.lock();
    queued_.pop_front();
    ++done_;
  }

  std::mutex mutex_;
  std::deque<std::function<void()>> queued_;
  std::uint64_t done_ = 0;
};

}  // namespace twin_test
