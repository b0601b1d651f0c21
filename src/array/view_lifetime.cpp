#include "array/view_lifetime.hpp"

#include <algorithm>
#include <twin/detail/embedding.hpp>
#include <vector>

#include "base/heap_reserve.hpp"
#include "base/process.hpp"
#include "base/thread_record.hpp"

namespace twin::detail {

namespace {

using loan_slot = thread_record::loan;

/// A view other than the whole array.
class slice_state : public storage_view {
 public:
  slice_state(const array_ref& parent, const std::function<geometry(const geometry&)>& derive)
      : storage_view(view_of(*parent).owner->add_view(view_of(*parent), derive)),
        whole_(whole_of(parent)) {}
  ~slice_state() { owner->drop_view(); }

  slice_state(const slice_state&) = delete;
  slice_state& operator=(const slice_state&) = delete;

  static array_ref whole_of(const array_ref& array) noexcept {
    const storage_view& view = view_of(*array);
    return &view == &view.owner->whole() ? array : static_cast<const slice_state&>(view).whole_;
  }

 private:
  array_ref whole_;
};

[[gnu::noinline]] void disown(const storage_view& view) noexcept {
  std::atomic<int>& owners = view.keepers.owners;
  if (owners.load(std::memory_order_acquire) > 1 && owners.fetch_sub(1) > 1) return;
  if (&view == &view.owner->whole()) {
    delete view.owner;
  } else {
    delete static_cast<const slice_state*>(&view);
  }
}

/// Calls `visit(slot)` for each slot that holds `view`, and says whether there was any.
template <class Visit>
bool for_each_loan(const storage_view& view, const Visit& visit) noexcept {
  bool found = false;
  for (thread_record* each = thread_record::first(); each != nullptr; each = each->next) {
    for (loan_slot& slot : each->loans) {
      if (slot.object.load(std::memory_order_acquire) != &view) continue;
      visit(slot);
      found = true;
    }
  }
  return found;
}

bool is_borrowed(const storage_view& view) noexcept {
  return for_each_loan(view, [](const loan_slot& /*slot*/) {});
}

/// The views that have no handle but are still borrowed. They can gain no new borrower.
class orphanage {
 public:
  void add(const storage_view& view) noexcept {
    {
      const std::scoped_lock lock(mutex_);
      finish_despite_bad_alloc([&] { views_.push_back(&view); });
      for_each_loan(view, [](loan_slot& slot) { slot.watched = true; });
    }
    // After this, a borrower either has been seen to leave, or will see that it is watched.
    fence_all_threads();
    sweep(nullptr);
  }

  /// Lets go of the views that nobody borrows any more. `returned` has just been emptied.
  void sweep(loan_slot* returned) noexcept {
    while (const storage_view* const view = take_unborrowed(returned)) disown(*view);
  }

 private:
  const storage_view* take_unborrowed(loan_slot* returned) noexcept {
    const std::scoped_lock lock(mutex_);
    // Its thread may have lent the slot again by now, and that view may be an orphan too.
    if (returned != nullptr && std::ranges::find(views_, returned->object.load()) == views_.end()) {
      returned->watched = false;
    }
    const auto found =
        std::ranges::find_if(views_, [](const storage_view* each) { return !is_borrowed(*each); });
    if (found == views_.end()) return nullptr;
    const storage_view* const view = *found;
    views_.erase(found);
    return view;
  }

  fork_safe_mutex mutex_;
  std::vector<const storage_view*> views_;
};

[[gnu::noinline]] orphanage& orphans() noexcept {
  orphanage* found = nullptr;
  finish_despite_bad_alloc([&] { found = &immortal<orphanage>(); });
  return *found;
}

/// Out of line, so that the usual end of a loan saves no registers.
[[gnu::noinline]] void sweep_orphans(loan_slot& returned) noexcept { orphans().sweep(&returned); }

/// Runs when a view's last handle goes. Every loan was made through a handle, so all are visible.
struct last_handle_gone {
  void operator()(const storage_view* view) const noexcept {
    if (view->keepers.was_lent.load(std::memory_order_relaxed) && is_borrowed(*view)) {
      orphans().add(*view);
    } else {
      disown(*view);
    }
  }
};

loan_slot* free_slot() noexcept {
  thread_record* record = thread_record::mine();
  if (record == nullptr) record = thread_record::enrol();
  if (record == nullptr) return nullptr;
  for (loan_slot& slot : record->loans) {
    if (slot.object.load(std::memory_order_acquire) == nullptr) return &slot;
  }
  return nullptr;
}

}  // namespace

array_ref adopt_storage(std::unique_ptr<storage> made) {
  return {&made.release()->whole(), last_handle_gone()};
}

array_ref make_view(const array_ref& parent, const std::function<geometry(const geometry&)>& derive,
                    std::optional<element_type> type) {
  auto* const view = new slice_state(parent, derive);
  if (type) view->type = *type;
  return {view, last_handle_gone()};
}

array_ref whole_of(const array_ref& array) noexcept { return slice_state::whole_of(array); }

array_ref owning_handle(const array_ref& borrowed) {
  retain_array(*borrowed);
  return {&view_of(*borrowed), [](const storage_view* view) { disown(*view); }};
}

std::optional<std::weak_ptr<const void>> lifetime_of_values(const array_ref& array) {
  if (view_of(*array).owner->wraps_memory()) return std::nullopt;
  return slice_state::whole_of(array);
}

element_loan borrow_element(const array_state& array, const index* at) {
  const storage_view& view = view_of(array);
  const std::uint64_t stamp = view.owner->elements().stamp(view, at);
  loan_slot* const slot = free_slot();
  if (slot == nullptr) {
    retain_array(array);
    return {nullptr, stamp};
  }
  std::atomic<bool>& was_lent = view.keepers.was_lent;
  if (!was_lent.load(std::memory_order_relaxed)) was_lent.store(true, std::memory_order_relaxed);
  slot->object.store(&view, std::memory_order_release);
  return {slot, stamp};
}

void retain_array(const array_state& array) noexcept { ++view_of(array).keepers.owners; }

void return_array(const array_state& array, void* slot) noexcept {
  if (slot == nullptr) {
    disown(view_of(array));
    return;
  }
  auto& lent = *static_cast<loan_slot*>(slot);
  lent.object.store(nullptr, std::memory_order_release);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (lent.watched.load(std::memory_order_relaxed)) sweep_orphans(lent);
}

}  // namespace twin::detail
