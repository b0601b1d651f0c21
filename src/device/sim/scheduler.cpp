#include "device/sim/scheduler.hpp"

#include <algorithm>
#include <limits>

#include "base/environment.hpp"
#include "base/heap_reserve.hpp"
#include "device/stopwatch.hpp"

namespace twin::detail {

namespace {

constexpr std::size_t queue_depth = 1024;
constexpr std::size_t max_abandoned = 256;

}  // namespace

struct scheduler::stream : std::enable_shared_from_this<stream> {
  struct entry {
    std::function<void()> work;
    point after;
  };

  [[nodiscard]] std::uint64_t end() const noexcept {
    return done + waiting.size() + (running ? 1 : 0);
  }

  /// Drops the leading waits that are satisfied, or depend only on such waits. Runs no work.
  void drop_satisfied_waits(std::uint64_t position) {
    while (done < position && !running && waiting.front().after.on) {
      const point& after = waiting.front().after;
      after.on->drop_satisfied_waits(after.position);
      if (after.on->done < after.position) return;
      waiting.pop_front();
      ++done;
    }
  }

  std::deque<entry> waiting;
  std::uint64_t done = 0;
  bool running = false;
  std::uint64_t last_search = 0;
  std::atomic<index> busy{0};
};

scheduler::scheduler()
    : random_(static_cast<std::uint64_t>(
          number_setting("TWIN_SIM_SEED", 0, std::numeric_limits<index>::max()).value_or(1))) {}

void scheduler::seed(std::uint64_t value) {
  const std::scoped_lock lock(mutex_);
  random_.seed(value);
}

scheduler::stream* scheduler::create_stream() {
  const std::scoped_lock lock(mutex_);
  return live_.emplace_back(std::make_shared<stream>()).get();
}

void scheduler::destroy_stream(stream* gone) {
  std::unique_lock lock(mutex_);
  finish_despite_bad_alloc([&] { abandoned_.push_back(gone->shared_from_this()); });
  std::erase(live_, abandoned_.back());
  std::erase_if(abandoned_, [](const auto& each) { return each->done == each->end(); });
  if (abandoned_.size() <= max_abandoned) return;
  const point oldest{abandoned_.front(), abandoned_.front()->end()};
  lock.unlock();
  run_until(oldest);
}

void scheduler::enqueue(stream* on, std::function<void()> work) {
  std::unique_lock lock(mutex_);
  on->waiting.push_back({std::move(work), {}});
  if (on->waiting.size() <= queue_depth) return;
  const point room{on->shared_from_this(), on->end() - queue_depth / 2};
  lock.unlock();
  run_until(room);
}

void scheduler::enqueue_wait(stream* on, const point& earlier) {
  const std::scoped_lock lock(mutex_);
  on->drop_satisfied_waits(on->end());  // A stream that holds only waits is never run.
  on->waiting.push_back({nullptr, earlier});
}

scheduler::point scheduler::now(stream* on) {
  const std::scoped_lock lock(mutex_);
  return {on->shared_from_this(), on->end()};
}

bool scheduler::is_reached(const point& wanted) {
  const std::scoped_lock lock(mutex_);
  return wanted.on->done >= wanted.position;
}

std::int64_t scheduler::busy_time(const stream* on) noexcept { return on->busy; }

void scheduler::find_runnable(const point& wanted, std::vector<stream*>& runnable) {
  stream& on = *wanted.on;
  if (on.done >= wanted.position || on.last_search == search_) return;
  on.last_search = search_;

  // Looking a little way past the head finds streams that may run early, which varies the order.
  constexpr std::uint64_t look_ahead = 16;
  const std::uint64_t needed = wanted.position - on.done - (on.running ? 1 : 0);
  for (std::uint64_t i = 0; i < std::min(needed, look_ahead); ++i) {
    const point& after = on.waiting[i].after;
    if (after.on && after.on->done < after.position) {
      find_runnable(after, runnable);
    } else if (i == 0 && !on.running) {
      runnable.push_back(&on);
    }
  }
}

void scheduler::run_until(const point& wanted) {
  std::unique_lock lock(mutex_);
  std::vector<stream*> runnable;
  while (wanted.on->done < wanted.position) {
    // A wait must not end early: the work may point into its caller's stack.
    finish_despite_bad_alloc([&] {
      ++search_;
      runnable.clear();
      find_runnable(wanted, runnable);
    });
    if (runnable.empty()) {  // Another thread is running what this one needs.
      stepped_.wait(lock);
      continue;
    }
    const auto chosen = runnable[random_() % runnable.size()]->shared_from_this();
    std::function<void()> work = std::move(chosen->waiting.front().work);
    chosen->waiting.pop_front();
    if (work) {
      chosen->running = true;
      lock.unlock();
      const index began = keeps_time_ ? steady_time() : 0;
      work();
      if (began != 0) chosen->busy += steady_time() - began;
      work = nullptr;
      lock.lock();
      chosen->running = false;
    }
    ++chosen->done;
    stepped_.notify_all();
  }
}

}  // namespace twin::detail
