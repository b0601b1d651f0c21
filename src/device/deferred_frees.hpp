#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "device/timeline.hpp"

namespace twin::detail {

/// The frees of one device that a graph capture holds up. A free must follow the last use of its
/// memory, and no event can be recorded for that use while its stream is being captured.
class deferred_frees {
 public:
  /// Keeps `release` until the capture that holds up one of `uses` has ended. There must be a use
  /// with a timeline. `release` must not throw, and may defer itself again.
  void add(std::span<const fence> uses, std::function<void()> release);

  /// Runs those whose capture has ended, which may wait. With none deferred, it reads one flag.
  void run_ready() {
    if (any_.load(std::memory_order_relaxed)) run_ready_groups();
  }

 private:
  /// By the stream that they wait for, so that a long capture costs one query and not one a free.
  using groups = std::map<std::shared_ptr<timeline>, std::vector<std::function<void()>>>;

  void run_ready_groups();

  std::atomic<bool> any_{false};
  std::atomic<int> generation_{0};  ///< Of the process that added them.
  std::mutex mutex_;
  groups waiting_;
};

}  // namespace twin::detail
