#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <twin/shape.hpp>
#include <utility>
#include <vector>

namespace twin::detail {

/// Notices a loop that reads the same few elements after each step on a device, as one does with
/// sensors. The first of those reads can then fetch them all, and the host waits once.
class probe_predictor {
 public:
  /// A read misses, and `step` stands for the device's latest scope. Gives the other elements that
  /// are likely to be read before its next.
  std::span<const index> missed(index offset, std::uint64_t step) {
    const bool is_first = std::exchange(step_, step) != step;
    if (is_first) end_step();
    if (now_.size() <= most_probes) now_.push_back(offset);
    guessed_ = is_first && repeats_ >= least_repeats && before_.size() <= most_probes &&
               before_.front() == offset && ++guesses_ % guesses_between_checks != 0;
    return guessed_ ? std::span<const index>(before_).subspan(1) : std::span<const index>();
  }

 private:
  static constexpr std::size_t most_probes = 8;
  static constexpr int least_repeats = 3;

  /// Reads that hit go unseen, so now and then a step gets no guess, and shows what it still reads.
  static constexpr unsigned guesses_between_checks = 32;

  void end_step() noexcept {
    if (!guessed_) {
      repeats_ = !now_.empty() && now_ == before_ ? std::min(repeats_ + 1, least_repeats) : 0;
      now_.swap(before_);
    }
    now_.clear();
  }

  /// The offsets that missed in the last step without a guess, and in this step. Each list stops at
  /// `most_probes` + 1 entries, which is enough to show that a step read too many to be predicted.
  std::vector<index> before_;
  std::vector<index> now_;
  std::uint64_t step_ = 0;
  int repeats_ = 0;
  unsigned guesses_ = 0;
  bool guessed_ = false;  ///< Whether this step's only miss so far was given a guess.
};

}  // namespace twin::detail
