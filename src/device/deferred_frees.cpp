#include "device/deferred_frees.hpp"

namespace twin::detail {

void deferred_frees::add(std::span<const fence> uses, std::function<void()> release) {
  // If the capture has ended meanwhile, any of the streams will do.
  std::shared_ptr<timeline> blocker;
  for (const fence& use : uses) {
    if (use.timeline && (!blocker || (!use.known_done() && use.timeline->is_capturing())))
      blocker = use.timeline;
  }
  const std::scoped_lock lock(mutex_);
  waiting_[blocker].push_back(std::move(release));
  generation_ = process_generation();
  any_ = true;
}

void deferred_frees::run_ready_groups() {
  if (generation_ != process_generation()) return;  // A forked child leaks what it inherited.
  groups ready;
  {
    const std::scoped_lock lock(mutex_);
    for (auto next = waiting_.begin(); next != waiting_.end();) {
      const auto group = next++;
      if (!group->first->is_capturing()) ready.insert(waiting_.extract(group));
    }
    any_ = !waiting_.empty();
  }
  for (const auto& [stream, releases] : ready) {
    for (const auto& release : releases) release();
  }
}

}  // namespace twin::detail
