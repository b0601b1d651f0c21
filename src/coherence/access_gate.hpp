#pragma once

#include <bit>
#include <mutex>
#include <span>
#include <utility>

#include "base/biased_mutex.hpp"
#include "base/process.hpp"
#include "coherence/open_scopes.hpp"

namespace twin::detail {

/// Decides which thread may touch which part of a storage. It hands out only tokens, which give
/// their right back when they are destroyed. Who excludes whom:
///
/// - The **lock** guards every record of the storage. It is never held across a device call, an
///   allocation of a replica, a copy or a wait; `unlocked` opens it for those.
/// - A **read section** may look at the records without the lock, and excludes whoever would take
///   it. It is for element reads that hit.
/// - A **claim** is held by the thread that moves a region's data. Any other use of the region
///   *waits* for it. A claim on the whole storage also makes changes to the set of replicas wait.
/// - A **scope** is the program's use of a region, and may last for ever. So a use that conflicts
///   with it is *refused*; `open_scopes` has the rule.
/// - A **reservation** is held by a library operation from its first step to its last. Another
///   thread's use of the region *waits* for it if either writes, unless a scope refuses it first.
///   An operation reserves its storages in the order of their addresses, so reservations cannot
///   deadlock.
/// - A **transit** marks a thread that relies on the records across an unlocked step without a
///   claim. It excludes only those who need the storage *quiet*, with no claim and no transit:
///   evicting a whole replica, `release`, `resize`, `attach`, `detach`, emptying the write log, and
///   the destructor. A page or a window is evicted under a claim on its own box, unless a scope
///   there uses it or `relies_on` it.
///
/// But for a reservation, tokens are made and destroyed with the lock held, which every member
/// needs. A const member may be called in a read section too.
class access_gate {
 public:
  using lock = std::unique_lock<biased_mutex>;
  using read_section = biased_mutex::read_section;

  [[nodiscard]] lock enter() noexcept {
    mutex_.lock();
    return {mutex_, std::adopt_lock};
  }
  [[nodiscard]] read_section try_read() const noexcept { return read_section(mutex_); }

  /// Ends a lock under which nothing was changed, so that later reads may go without it.
  static void leave_after_read(lock& held) noexcept { held.release()->unlock_after_read(); }

  /// Opens the lock for a block.
  class unlocked {
   public:
    explicit unlocked(lock& held) : held_(&held) { held.unlock(); }
    ~unlocked() { held_->lock(); }

    unlocked(const unlocked&) = delete;
    unlocked& operator=(const unlocked&) = delete;

   private:
    lock* held_;
  };

  /// There must be no claim on the region yet.
  class claim {
   public:
    enum class extent : std::uint8_t { region, whole_storage };

    claim(access_gate& gate, const box& region, extent how_much = extent::region) noexcept;
    ~claim();

    claim(const claim&) = delete;
    claim& operator=(const claim&) = delete;

   private:
    friend access_gate;

    access_gate* gate_;
    box region_;
    bool whole_;
    claim* next_;
  };

  class transit {
   public:
    explicit transit(access_gate& gate) noexcept : gate_(&gate) { ++gate.in_transit_; }
    ~transit() { gate_->end_transit(); }

    transit(const transit&) = delete;
    transit& operator=(const transit&) = delete;

   private:
    access_gate* gate_;
  };

  /// An open scope. One that outlives the call that opens it is `keep`t as a ticket, which becomes
  /// a token again when it is closed.
  class scope {
   public:
    scope(access_gate& gate, const scope_entry& entry)
        : gate_(&gate), ticket_(gate.scopes_.add(entry)) {}
    scope(access_gate& gate, int ticket) noexcept : gate_(&gate), ticket_(ticket) {}
    ~scope() {
      if (gate_ == nullptr) return;
      if (undo() != nullptr) gate_->end_transit();
      gate_->scopes_.remove(ticket_);
    }

    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;

    [[nodiscard]] int keep() noexcept {
      gate_ = nullptr;
      return ticket_;
    }

    /// It moves when the lock is opened or another scope is added.
    [[nodiscard]] const scope_entry& entry() const noexcept { return gate_->scopes_[ticket_]; }

    void rely_on(replica_mask replicas) const noexcept {
      gate_->scopes_.rely_on(ticket_, replicas);
    }

    /// A scope that may yet be undone is in transit until it closes.
    void set_undo(undo_record record) noexcept {
      gate_->scopes_.undo(ticket_) = std::move(record);
      ++gate_->in_transit_;
    }
    void drop_undo() noexcept {
      if (undo() == nullptr) return;
      gate_->scopes_.undo(ticket_).reset();
      rely_on(0);
      gate_->end_transit();
    }
    [[nodiscard]] const undo_record* undo() const noexcept {
      const std::optional<undo_record>& record = gate_->scopes_.undo(ticket_);
      return record ? &*record : nullptr;
    }
    void keep_loan(std::shared_ptr<void> loan) const noexcept {
      gate_->scopes_.loan(ticket_) = std::move(loan);
    }
    [[nodiscard]] std::shared_ptr<scope_check>& check() const noexcept {
      return gate_->scopes_.check(ticket_);
    }

   private:
    access_gate* gate_;
    int ticket_;
  };

  /// It takes the lock itself, and waits until it can have all its parts at once.
  class reservation {
   public:
    struct part {
      const box* region;  ///< Read under the lock, as a `resize` may change it until then.
      bool writes;
    };

    /// `parts` must outlive it.
    reservation(access_gate& gate, std::span<const part> parts) : gate_(&gate), parts_(parts) {
      lock held = gate.enter();
      if (gate.all_claimed_ || gate.may_be_reserved_by_another()) gate.await_turn(held, parts);
      next_ = std::exchange(gate.reservations_, this);
    }
    ~reservation() {
      const lock held = gate_->enter();
      reservation** link = &gate_->reservations_;
      while (*link != this) link = &(*link)->next_;
      *link = next_;
      gate_->changed_.notify_all();
    }

    reservation(const reservation&) = delete;
    reservation& operator=(const reservation&) = delete;

   private:
    friend access_gate;

    access_gate* gate_;
    std::span<const part> parts_;
    thread_key thread_ = this_thread_key();
    reservation* next_ = nullptr;
  };

  [[nodiscard]] const open_scopes& scopes() const noexcept { return scopes_; }

  /// Whether any element may be read, or written, with no more questions.
  [[nodiscard]] bool admits_any_read() const noexcept {
    // One word, so that an element read tests it in one branch.
    return (scopes_.writers() | std::bit_cast<std::uintptr_t>(claims_) |
            std::bit_cast<std::uintptr_t>(reservations_)) == 0;
  }
  [[nodiscard]] bool admits_any_write() const noexcept {
    return scopes_.empty() && claims_ == nullptr && reservations_ == nullptr;
  }

  /// Whether a claim or a reservation stands before a use. If so, `await_change` and ask again.
  [[nodiscard]] bool must_wait(const scope_entry& request) noexcept {
    return (claims_ != nullptr || may_be_reserved_by_another()) && is_in_the_way(request);
  }

  [[nodiscard]] bool has_claims() const noexcept { return claims_ != nullptr; }
  [[nodiscard]] bool is_claimed(const box& region) const noexcept;
  [[nodiscard]] bool is_quiet() const noexcept { return claims_ == nullptr && in_transit_ == 0; }

  template <class Visit>
  void for_each_claim(const Visit& visit) const {
    for (const claim* each = claims_; each != nullptr; each = each->next_) visit(each->region_);
  }

  /// These open the lock while they wait. `await_change` returns when any token has been given
  /// back, or for no reason.
  void await_change(lock& held) { changed_.wait(held); }
  void await_claims(lock& held, const box& region) {
    while (claims_ != nullptr && is_claimed(region)) await_change(held);
  }
  void await_whole_claim(lock& held);
  void await_quiet(lock& held);

  /// Until it is quiet, and no other thread has a reservation or else some scope is open.
  void await_idle(lock& held);

 private:
  [[nodiscard]] bool is_in_the_way(const scope_entry& request) noexcept;
  [[nodiscard]] bool is_reserved(const box& region, bool writes) noexcept;
  [[nodiscard]] const reservation* reservations() noexcept {
    // A forked child lacks the threads that made them.
    const int now = process_generation();
    if (std::exchange(generation_, now) != now) reservations_ = nullptr;
    return reservations_;
  }
  [[nodiscard]] bool may_be_reserved_by_another() noexcept {
    const reservation* const first = reservations();
    return first != nullptr && (first->thread_ != this_thread_key() || first->next_ != nullptr);
  }
  void await_turn(lock& held, std::span<const reservation::part> parts);
  void end_transit() noexcept {
    --in_transit_;
    changed_.notify_all();
  }

  biased_mutex mutex_;
  claim* claims_ = nullptr;
  reservation* reservations_ = nullptr;
  open_scopes scopes_;
  int in_transit_ = 0;
  bool all_claimed_ = false;
  int generation_ = 0;  ///< Of the process that made the reservations.
  spin_condition changed_;
};

}  // namespace twin::detail
