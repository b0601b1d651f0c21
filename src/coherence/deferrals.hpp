#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <twin/detail/array_core.hpp>

#include "base/deferral.hpp"
#include "base/process.hpp"
#include "region/box.hpp"

namespace twin::detail {

/// The work that is to give one storage its values. The thread that calls a member must hold no
/// storage's lock, claim or transit.
class deferred_work : public std::enable_shared_from_this<deferred_work> {
 public:
  deferred_work() = default;
  deferred_work(const deferred_work&) = delete;
  deferred_work& operator=(const deferred_work&) = delete;
  virtual ~deferred_work() = default;

  /// Enqueues it, unless that has been done. If it throws, nothing has changed. `why` is for the
  /// report.
  virtual void start(std::optional<unfused> why) = 0;

  /// The same, so that it reads its inputs no more. If a lost device means that it never can run,
  /// this does not throw, and every later use of the result does.
  virtual void release_inputs(std::optional<unfused> why) = 0;

  /// Computes `from`, a view of the result, straight into `to`, or if that is null into a new
  /// array. Gives the target, or null if the caller must make a plain copy instead.
  virtual array_ref compute_into(const array_ref& from, const array_ref* to, const place* at,
                                 source_line where) = 0;
};

/// The deferred work that concerns one storage: its own, and that of the results that have yet to
/// read it. A storage never has both. The storage's lock guards it.
class deferrals {
 public:
  /// One input of a result. It is a member of that, which removes it before it goes.
  struct reader {
    const box* region = nullptr;
    deferred_work* work = nullptr;
    reader* next = nullptr;
    reader** link = nullptr;  ///< What points to it. Null unless it is in a list.
  };

  /// Work that must come before some use. Drop it without the lock.
  struct obstacle {
    std::shared_ptr<deferred_work> work;
    bool is_own = false;

    explicit operator bool() const noexcept { return work != nullptr; }

    /// `why` is for the report, if it is the storage's own work.
    void clear(std::optional<unfused> why) const {
      is_own ? work->start(why) : work->release_inputs(unfused::input_written);
    }
  };

  /// It needs no lock. Once it is false for a storage that other threads can reach, it stays so.
  [[nodiscard]] bool is_pending() const noexcept {
    return is_pending_.load(std::memory_order_acquire);
  }
  /// Without the lock, it is sure only of the regions that this thread has reserved for writing.
  [[nodiscard]] bool any() const noexcept {
    return is_pending() || has_readers_.load(std::memory_order_acquire);
  }
  [[nodiscard]] const std::shared_ptr<deferred_work>& own() const noexcept { return own_; }

  /// Gives the work that it had, to be dropped without the lock.
  [[nodiscard]] std::shared_ptr<deferred_work> set_own(
      std::shared_ptr<deferred_work> work) noexcept {
    is_pending_.store(work != nullptr, std::memory_order_release);
    own_.swap(work);
    runner_ = nullptr;
    return work;
  }

  /// While this is set, the calling thread's own uses of the storage are that work's.
  void set_running_here(bool is_running) noexcept {
    runner_ = is_running ? this_thread_key() : nullptr;
  }

  void add(reader& entry) noexcept {
    entry.next = readers_;
    entry.link = &readers_;
    if (readers_ != nullptr) readers_->link = &entry.next;
    readers_ = &entry;
    has_readers_.store(true, std::memory_order_release);
  }

  void remove(reader& entry) noexcept {
    if (entry.link == nullptr) return;
    *entry.link = entry.next;
    if (entry.next != nullptr) entry.next->link = entry.link;
    entry.link = nullptr;
    has_readers_.store(readers_ != nullptr, std::memory_order_release);
  }

  /// What must start before `region` is used; a null one is the whole storage. The caller sees to
  /// `expected` itself.
  [[nodiscard]] obstacle before(const box* region, bool writes,
                                const deferred_work* expected = nullptr) const noexcept {
    if (own_ && own_.get() != expected && runner_ != this_thread_key()) return {own_, true};
    for (const reader* each = writes ? readers_ : nullptr; each != nullptr; each = each->next) {
      if (region != nullptr && !each->region->overlaps(*region)) continue;
      if (auto work = each->work->weak_from_this().lock()) return {std::move(work)};
    }
    return {};
  }

 private:
  std::shared_ptr<deferred_work> own_;
  std::atomic<bool> is_pending_{false};
  std::atomic<bool> has_readers_{false};
  thread_key runner_ = nullptr;
  reader* readers_ = nullptr;
};

}  // namespace twin::detail
