#include "base/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <list>
#include <optional>
#include <system_error>
#include <thread>
#include <twin/settings.hpp>
#include <vector>

#include "base/environment.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace twin {

namespace detail {

namespace {

constexpr int most_threads = 1024;

/// How long a thread polls before it sleeps: about what waking it would cost.
constexpr std::chrono::microseconds patience{100};

std::atomic<int> chosen_thread_count{0};

int allowed_cpus() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(
      std::clamp<unsigned>(std::thread::hardware_concurrency(), 1, most_threads));
}

/// Where the `i`th of `parts` nearly equal parts of [0, count) begins.
index even_edge(index count, index parts, index i) noexcept {
  return count / parts * i + std::min(i, count % parts);
}

template <class Condition>
bool poll_briefly(Condition met) {
  if (met()) return true;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!met()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    for (int i = 0; i < 32 && !met(); ++i) relax();
  }
  return true;
}

constexpr std::size_t cache_line = 64;

/// Tasks dealt out in lanes, one for each thread. A thread works through its own lane and then
/// helps with the others, so a repeated job finds its data in the same core's cache.
class job {
 public:
  job(index tasks, const std::function<void(index)>& body, int threads)
      : task_(&body), lanes_(static_cast<std::size_t>(threads)) {
    for (int i = 0; i < threads; ++i) {
      lanes_[i].next.store(even_edge(tasks, threads, i), std::memory_order_relaxed);
      lanes_[i].end = even_edge(tasks, threads, i + 1);
    }
  }

  void work(std::size_t own_lane) noexcept {
    for (std::size_t turn = 0; turn < lanes_.size(); ++turn) {
      lane& tasks = lanes_[(own_lane + turn) % lanes_.size()];
      while (tasks.next.load(std::memory_order_relaxed) < tasks.end && !failed_) {
        if (const index i = tasks.next++; i < tasks.end) run(i);
      }
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(cache_line) lane {
    std::atomic<index> next{0};
    index end = 0;
  };

  void run(index i) noexcept {
    try {
      (*task_)(i);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  const std::function<void(index)>* task_;
  std::vector<lane> lanes_;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

/// One thread, which a caller reserves, offers a job to, and dismisses.
class alignas(cache_line) worker {
 public:
  /// False if another caller has it.
  bool offer(job& work, std::size_t lane) {
    if (!change(state::idle, state::reserved)) return false;
    job_ = &work;
    lane_ = lane;
    set(state::offered);
    return true;
  }

  /// Takes the offer back if the thread has not woken yet, else waits until it has done.
  void dismiss() {
    if (state_ == state::offered && change(state::offered, state::idle)) return;
    await(state::done);
    state_.store(state::idle, std::memory_order_release);
  }

  [[noreturn]] void serve() {
    for (;;) {
      await(state::offered);
      if (!change(state::offered, state::working)) continue;
      job_->work(lane_);
      set(state::done);
    }
  }

 private:
  enum class state : std::uint8_t { idle, reserved, offered, working, done };

  bool change(state from, state to) noexcept { return state_.compare_exchange_strong(from, to); }

  void set(state next) {
    state_ = next;
    if (sleepers_ == 0) return;
    {
      const std::scoped_lock lock(mutex_);
    }  // Whoever is about to sleep has now done so.
    changed_.notify_all();
  }

  void await(state wanted) {
    const auto reached = [&] { return state_ == wanted; };
    if (poll_briefly(reached)) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, reached);
    --sleepers_;
  }

  std::atomic<state> state_{state::idle};
  std::atomic<int> sleepers_{0};
  job* job_ = nullptr;
  std::size_t lane_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

class pool {
 public:
  void run(job& work, int threads) {
    const int available = hire(threads - 1);
    std::vector<worker*> team;
    team.reserve(static_cast<std::size_t>(available));  // Nothing throws after this.
    for (int i = 0; i < available; ++i) {
      if (workers_[i]->offer(work, team.size() + 1)) team.push_back(workers_[i]);
    }
    work.work(0);
    for (worker* helper : team) helper->dismiss();
  }

 private:
  /// Starts threads until there are `wanted`, and says how many of those there are.
  int hire(int wanted) {
    if (generation_ == process_generation() && hired_ >= wanted) return wanted;
    const std::scoped_lock lock(mutex_);
    if (generation_ != process_generation()) {  // A child of `fork` has none of the threads.
      hired_ = 0;
      generation_ = process_generation();
    }
    // Workers take none of the program's asynchronous signals.
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    try {
      for (; hired_ < wanted; ++hired_) {
        workers_[hired_] = &made_.emplace_back();
        std::thread(&worker::serve, workers_[hired_]).detach();
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer only costs speed
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    return std::min<int>(wanted, hired_);
  }

  fork_safe_mutex mutex_;
  std::list<worker> made_;
  std::array<worker*, most_threads> workers_{};
  std::atomic<int> hired_{0};
  std::atomic<int> generation_{0};
};

}  // namespace

void run_tasks(index count, const std::function<void(index)>& task) {
  const auto threads = static_cast<int>(std::min<index>(count, thread_count()));
  std::optional<job> shared;
  try {
    if (threads > 1) immortal<pool>().run(shared.emplace(count, task, threads), threads);
  } catch (const std::bad_alloc&) {
    shared.reset();
  }
  if (shared) {
    shared->rethrow();
    return;
  }
  for (index i = 0; i < count; ++i) task(i);
}

void run_ranges(index count, index grain, const std::function<void(index, index)>& part) {
  // A few parts for each thread even out threads that start late or run slowly.
  const index parts = std::clamp<index>(count / grain, 1, index{4} * thread_count());
  parallel_for(parts,
               [&](index i) { part(even_edge(count, parts, i), even_edge(count, parts, i + 1)); });
}

}  // namespace detail

int thread_count() {
  if (const int chosen = detail::chosen_thread_count; chosen > 0) return chosen;
  static const auto initial =
      static_cast<int>(detail::number_setting("TWIN_THREADS", 1, detail::most_threads)
                           .value_or(detail::allowed_cpus()));
  return initial;
}

void set_thread_count(int count) {
  if (count < 1 || count > detail::most_threads) {
    detail::fail<error>("twin::set_thread_count: expected 1 to {}, got {}", detail::most_threads,
                        count);
  }
  detail::chosen_thread_count = count;
}

}  // namespace twin
