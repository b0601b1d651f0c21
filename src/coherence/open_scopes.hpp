#pragma once

#include <memory>
#include <optional>
#include <string>
#include <twin/detail/access.hpp>
#include <vector>

#include "base/process.hpp"
#include "coherence/coherence_state.hpp"
#include "coherence/planner.hpp"
#include "device/queue.hpp"

namespace twin::detail {

class scope_check;

/// A place, in a form that can be compared: one stream, or the host on one thread.
struct place_key {
  const queue* stream = nullptr;
  thread_key thread{};

  static place_key of(const place& at) noexcept {
    return at.is_host() ? place_key{nullptr, this_thread_key()} : place_key{at.queue().get(), {}};
  }

  friend bool operator==(const place_key&, const place_key&) = default;
};

struct scope_entry {
  box region;
  access_mode mode = access_mode::read;
  place_key at;
  source_line location;
  const char* operation = nullptr;  ///< The library call that it serves, if any.
  replica_mask replica = 0;
  /// Other replicas that must keep their part of the region, as the scope is still opening or may
  /// be undone.
  replica_mask relies_on = 0;

  [[nodiscard]] bool writes() const noexcept { return mode != access_mode::read; }
};

/// The open scopes of one storage, and the rule of which may be open together.
class open_scopes {
 public:
  [[nodiscard]] bool empty() const noexcept { return count_ == 0; }
  [[nodiscard]] bool any_writer() const noexcept { return writers_ > 0; }
  [[nodiscard]] unsigned writers() const noexcept { return static_cast<unsigned>(writers_); }

  /// An open scope that forbids `request`, or null. Scopes whose boxes overlap must all read, or
  /// all be at one place; and nothing may read inside an `overwrite`.
  [[nodiscard]] const scope_entry* conflict_with(const scope_entry& request) const noexcept;

  /// The first open scope that passes `test`, or null.
  template <class Test>
  const scope_entry* find(const Test& test) const {
    for (const slot& each : slots_) {
      if (each.open && test(each.entry)) return &each.entry;
    }
    return nullptr;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const slot& each : slots_) {
      if (each.open) visit(each.entry);
    }
  }

  int add(const scope_entry& entry);
  [[nodiscard]] const scope_entry& operator[](int ticket) const noexcept {
    return slots_[ticket].entry;
  }
  void rely_on(int ticket, replica_mask replicas) noexcept {
    slots_[ticket].entry.relies_on = replicas;
  }
  [[nodiscard]] std::optional<undo_record>& undo(int ticket) noexcept {
    return slots_[ticket].undo;
  }
  [[nodiscard]] std::shared_ptr<scope_check>& check(int ticket) noexcept {
    return slots_[ticket].check;
  }
  [[nodiscard]] std::shared_ptr<void>& loan(int ticket) noexcept { return slots_[ticket].loan; }
  void remove(int ticket) noexcept;

 private:
  struct slot {
    scope_entry entry;
    std::optional<undo_record> undo;
    std::shared_ptr<scope_check> check;
    std::shared_ptr<void> loan;  ///< Of host memory that is pinned in parts.
    bool open = false;
    int next_free = -1;
  };

  void add_slot();
  void drop_slots() noexcept;

  std::vector<slot> slots_;
  int first_free_ = -1;

  // These let the usual crowds, all readers or all at one place, be checked without a scan.
  int count_ = 0;
  int writers_ = 0;
  int overwriters_ = 0;
  place_key first_place_;
  int elsewhere_ = 0;  ///< Open scopes that are not at `first_place_`.
};

/// "read_write(cuda:0)", or "copy(host)" for an operation's scope.
std::string scope_text(const scope_entry& entry);

/// "[0:64, :]", in the order of the array's own indices.
std::string box_text(const box& part, const box& whole, layout order);

}  // namespace twin::detail
