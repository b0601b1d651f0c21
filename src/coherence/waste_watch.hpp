#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/ledger.hpp"
#include "coherence/open_scopes.hpp"
#include "coherence/planner.hpp"

namespace twin::detail {

/// Why elements are moved.
enum class motive : std::uint8_t {
  need,        ///< Something is about to use them, or the caller's own memory is owed them.
  request,     ///< The program asked ahead of any use: a prefetch, a forced copy, a release.
  making_room  ///< The library chose to: an eviction, or defragmenting the validity map.
};

/// Follows what becomes of one storage's transfers, and finds those that were wasted.
/// The storage's lock guards it, so its findings wait until `report` can be called without. It
/// remembers only the last few, so it may miss a waste, but it does not invent one. While it waits
/// for no outcome, a scope or an element read costs one branch.
class waste_watch {
 public:
  struct finding {
    waste what;
    source_line location;
    index count;
    index bytes;
    std::optional<source_line> partner;
  };

  explicit waste_watch(account& stats) noexcept;

  /// What was moved on request and is still unused, was moved in vain.
  ~waste_watch();

  waste_watch(const waste_watch&) = delete;
  waste_watch& operator=(const waste_watch&) = delete;

  void moved(const planned_move& move, replica_mask target, index bytes, motive why,
             source_line location) noexcept;

  /// A scope has opened, with its data in place.
  void opened(const scope_entry& scope) noexcept {
    if (is_alert_) judge(scope);
  }

  /// Whether `element_read` has anything to do.
  [[nodiscard]] bool awaits_host_read() const noexcept { return awaits_host_read_; }

  /// The host reads an element, from wherever it is.
  void element_read(const grid& shape, index offset) noexcept {
    if (awaits_host_read_) judge_read(shape, offset);
  }

  /// An element read missed, and fetched `count` elements of a view that has `view_bytes`.
  void fetched(replica_mask source, index count, index element_size, index view_bytes,
               source_line location) noexcept;

  /// The replica is freed.
  void dropped(replica_mask replica) noexcept;
  void evicted(replica_mask replica) noexcept;

  /// The bytes moved so far, for `widened`.
  [[nodiscard]] index bytes_moved() const noexcept { return bytes_moved_; }

  /// A view that does not fill its box has been made current. It needed `needed` bytes at most, and
  /// `bytes_moved` was `before`.
  void widened(index before, index needed, source_line location) noexcept;

  /// The validity map has been made smaller, and `bytes_moved` was `before`.
  void defragmented(index before, source_line location) noexcept;

  [[nodiscard]] bool has_findings() const noexcept { return !findings_.empty(); }
  [[nodiscard]] std::vector<finding> take_findings() noexcept { return std::move(findings_); }

  /// Tells the ledger. It needs no lock, and the storage's must be open.
  void report(std::span<const finding> found) const noexcept;

 private:
  struct history;

  history& past() noexcept;
  void judge(const scope_entry& scope) noexcept;
  void judge_read(const grid& shape, index offset) noexcept;
  void look_for_bounce(const planned_move& move, replica_mask target, index bytes,
                       source_line location);
  void tell(waste what, source_line location, index count, index bytes,
            std::optional<source_line> partner = std::nullopt) noexcept;

  /// Removes the requests for which `outcome` gives a verdict: true if they were in vain.
  template <class Outcome>
  void settle(Outcome outcome) noexcept;

  bool is_alert_ = false;
  bool awaits_host_read_ = false;
  index bytes_moved_ = 0;
  account* stats_;
  std::vector<finding> findings_;
  std::unique_ptr<history> past_;  ///< Made at the first transfer.
};

}  // namespace twin::detail
