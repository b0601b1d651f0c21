#pragma once

#include <algorithm>
#include <vector>

#include "device/timeline.hpp"
#include "region/box.hpp"

namespace twin::detail {

enum class use_kind : std::uint8_t { reads, writes };

/// Fences with at most one for each stream.
class fence_set {
 public:
  void add(const fence& more);

  /// Whether to wait for these is to wait for `others` too.
  [[nodiscard]] bool covers(const fence_set& others) const noexcept {
    return std::ranges::all_of(others.fences_, [&](const fence& each) { return covers(each); });
  }
  [[nodiscard]] bool covers(const fence& other) const noexcept {
    return std::ranges::any_of(fences_, [&](const fence& each) {
      return each.timeline == other.timeline && each.tick >= other.tick;
    });
  }

  [[nodiscard]] bool empty() const noexcept { return fences_.empty(); }
  [[nodiscard]] std::span<const fence> all() const noexcept { return fences_; }

 private:
  std::vector<fence> fences_;
};

/// The device work that may still be using one memory, by box. It is kept apart from validity, and
/// bounded: past its cap, a stream's uses merge into one that covers them all, which can only add
/// waits. Its calls make no driver call.
class use_list {
 public:
  /// Up to this many writes are never merged.
  static constexpr index most_tiles = 36;

  void add(const box& region, use_kind kind, const std::shared_ptr<timeline>& stream,
           std::uint64_t tick) noexcept;

  /// Adds to `out` what a new use of `region` must follow: earlier writers, and if it writes,
  /// earlier readers. Leaves out the stream `own`, which is in order anyway.
  void conflicts(const box& region, use_kind kind, const timeline* own, fence_set& out) const;

  /// Forgets the uses inside `region`, as a writer that followed them all now stands for them.
  /// If that is `tick` of `writer`, it keeps what another thread has since put on that stream, and
  /// the stream's own write of exactly this box, for `add` to reuse.
  void supersede(const box& region, const timeline* writer = nullptr,
                 std::uint64_t tick = 0) noexcept;

  /// Throws device_error if a device was lost before it had written its part of `region`.
  void require_written(const box& region) const;

  void forget_finished() noexcept {
    std::erase_if(uses_, [](const use& each) { return each.done.known_done(); });
  }

  /// Whether some write is not known to be done.
  [[nodiscard]] bool may_be_written() const noexcept {
    return std::ranges::any_of(uses_, [](const use& each) {
      return each.kind == use_kind::writes && !each.done.known_done();
    });
  }

  /// The boxes that a device was lost before it had written.
  [[nodiscard]] std::vector<box> lost_writes() const;

  /// The boxes that streams other than `own` may still be writing.
  [[nodiscard]] std::vector<box> unfinished_writes(const timeline* own) const;

  /// The boxes that may still be being written, and that their stream does not write again, in the
  /// order of their ticks.
  [[nodiscard]] std::vector<box> last_writes() const;

  [[nodiscard]] fence_set all() const;
  [[nodiscard]] bool empty() const noexcept { return uses_.empty(); }

  /// Whether every use is on `stream`, or known to be done.
  [[nodiscard]] bool all_precede(const timeline* stream) const noexcept {
    return std::ranges::all_of(uses_, [&](const use& each) { return each.done.precedes(stream); });
  }

  /// Whether so many streams have used the memory that merging cannot bound the list.
  [[nodiscard]] bool has_excess() const noexcept {
    return uses_.size() > most_after_merging + slack;
  }

  /// If so, the oldest of their uses, all on one device. The caller makes a stream there follow
  /// them, and calls `hand_over`.
  [[nodiscard]] fence_set excess() const;

  /// Moves the uses that `followed` covers to the stream that now follows them.
  void hand_over(const fence_set& followed, const fence& successor) noexcept;

 private:
  /// The list may grow this much before it is shrunk again.
  static constexpr std::size_t slack = most_tiles + 4;
  static constexpr std::size_t most_after_merging = 128;

  struct use {
    fence done;
    use_kind kind;
    box region;
  };

  void append(const use& more) noexcept;
  void shrink() noexcept;

  std::vector<use> uses_;
  std::size_t shrink_at_ = 0;
};

}  // namespace twin::detail
