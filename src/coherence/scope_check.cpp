#include "coherence/scope_check.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <list>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "coherence/poison.hpp"
#include "device/cpu/host_copy.hpp"
#include "transfer/engine.hpp"

namespace twin::detail {

namespace {

/// How far before and after a slice a stray write is looked for.
constexpr index stray_reach = 64 * KiB;
constexpr index most_watched_while_idle = 4 * MiB;
constexpr std::size_t most_excuses = 64;

memory_space pinned_if_possible(const host_block& block, const memory_space& other) {
  const bool pinned =
      other.kind == memory_kind::device && block.pin(*other.owner, pin_limit::ignored);
  return pinned ? memory_space{memory_kind::pinned, other.owner}
                : memory_space{memory_kind::pageable};
}

}  // namespace

/// The checks whose second copy is on its way.
class closed_checks {
 public:
  static closed_checks& all() { return immortal<closed_checks>(); }

  void add(std::shared_ptr<scope_check> check) {
    // CUDA shuts down at exit too, but has started by now, so this runs before that.
    if (const device_state* device = check->what_.space.owner) {
      std::call_once(exit_hooks_.at(static_cast<std::size_t>(device->kind())),
                     [] { std::atexit(scope_check::conclude_all); });
    }
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(check));
  }

  void conclude(bool wait_for_all) {
    std::list<std::shared_ptr<scope_check>> taken;
    {
      const std::scoped_lock lock(mutex_);
      taken.swap(waiting_);
    }
    // The copies take memory, so past a bound the oldest are waited for.
    constexpr index most_bytes = 256 * MiB;
    constexpr std::size_t most_checks = 256;
    const auto bytes_of = [](const scope_check& check) {
      index bytes = 0;
      for (const scope_check::window& part : check.windows_) bytes += 2 * (part.end - part.begin);
      return bytes;
    };
    index bytes = 0;
    for (const auto& check : taken) bytes += bytes_of(*check);
    for (auto it = taken.begin(); it != taken.end();) {
      scope_check& check = **it;
      if (wait_for_all || bytes > most_bytes || taken.size() > most_checks) check.copied_.outlast();
      const bool arrived = check.copied_.poll();
      if (arrived) check.compare();
      const bool over = arrived || check.copied_.is_lost();
      if (over) bytes -= bytes_of(check);
      it = over ? taken.erase(it) : std::next(it);
    }
    const std::scoped_lock lock(mutex_);
    waiting_.splice(waiting_.begin(), taken);
  }

 private:
  fork_safe_mutex mutex_;
  std::list<std::shared_ptr<scope_check>> waiting_;
  std::array<std::once_flag, max_platforms> exit_hooks_;
};

scope_check::scope_check(subject what) : what_(std::move(what)) {
  if (what_.if_changed == nullptr) while_open_.emplace(what_.text + " is still open at exit");
  if (what_.data == nullptr) return;
  const index size = what_.type.size;
  const index begin = what_.shape.offset_of(what_.cover.lo) * size;
  const index end = (what_.shape.offset_of(what_.cover.last()) + 1) * size;
  if (what_.if_changed != nullptr) {
    windows_.push_back({begin, std::min(end, begin + round_up(most_watched_while_idle, size))});
    return;
  }
  index lowest = std::max(begin - stray_reach, -what_.margin);
  index highest = std::min(end + stray_reach, what_.shape.size() * size + what_.margin);
  if (const index page = what_.page_bytes; page > 0) {
    lowest = std::max(lowest, begin - begin % page);
    highest = std::min(highest, round_up(end, page));
  }
  // A `read_write` without gaps may do as it likes between its ends.
  if (what_.mode == access_mode::read_write && what_.view.size() * size == end - begin) {
    if (lowest < begin) windows_.push_back({lowest, begin});
    if (end < highest) windows_.push_back({end, highest});
  } else {
    windows_.push_back({lowest, highest});
  }
}

void scope_check::exempt(const box& written, const timeline* stream) {
  const std::scoped_lock lock(mutex_);
  if (stream != nullptr && stream == closed_on_) return;  // It comes after the second copy.
  if (exempted_.size() < most_excuses) {
    exempted_.push_back(written);
  } else {
    exempted_.back().cover(written);
  }
}

void scope_check::copy_out(host_block window::* which, const queue& on) {
  for (window& part : windows_) {
    host_block& copy = part.*which = host_block(part.end - part.begin);
    carry_out({{what_.data + part.begin, copy.data(), part.end - part.begin},
               what_.space,
               pinned_if_possible(copy, what_.space),
               false},
              on);
    copied_ = on.marked_fence();
    copy.keep_until(copied_);
  }
}

void scope_check::poison(const queue& on) {
  const index size = what_.type.size;
  host_block pattern(what_.cover.volume() * size);
  std::byte* next = pattern.data();
  what_.shape.for_each_offset(what_.cover, [&](index flat) {
    write_poison(what_.type, flat, next);
    next += size;
  });
  strided_copy copy{nullptr, what_.data + what_.shape.offset_of(what_.cover.lo) * size, size};
  for (int d = 0; d < what_.cover.rank; ++d) {
    copy.add_loop(what_.cover.extent(d), 0, what_.shape.strides()[d] * size);
  }
  carry_out({with_packed(copy, side::from, pattern.data()),
             pinned_if_possible(pattern, what_.space), what_.space, false},
            on);
  pattern.keep_until(on.marked_fence());
  poisoned_ = true;
}

void scope_check::begin(const queue& on, bool may_poison) noexcept {
  try {
    copy_out(&window::before, on);
    if (what_.mode == access_mode::overwrite && may_poison && !windows_.empty()) poison(on);
  } catch (const std::exception&) {
    windows_.clear();  // The program's own calls report a device that fails.
  }
  conclude_arrived();
}

void scope_check::end(const std::shared_ptr<scope_check>& self, const queue& on) noexcept {
  self->while_open_.reset();
  // A scope that an exception closes is not expected to have finished its work.
  if (std::uncaught_exceptions() > self->exceptions_at_open_) self->poisoned_ = false;
  try {
    if (self->windows_.empty()) return;
    on.begin_work();
    self->copy_out(&window::after, on);
    {
      const std::scoped_lock lock(self->mutex_);
      self->closed_on_ = on.timeline().get();
    }
    closed_checks::all().add(self);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): as in begin
  }
  conclude_arrived();
}

void scope_check::abandon(const queue& on) noexcept {
  if (!poisoned_) return;
  window& part = windows_.front();
  const index size = what_.type.size;
  const index first = what_.shape.offset_of(what_.cover.lo) * size;
  strided_copy copy{part.before.data() + (first - part.begin), what_.data + first, size};
  for (int d = 0; d < what_.cover.rank; ++d) {
    const index stride = what_.shape.strides()[d] * size;
    copy.add_loop(what_.cover.extent(d), stride, stride);
  }
  try {
    copied_.wait();  // The host reads this copy, if it has to stage it.
    carry_out({copy, pinned_if_possible(part.before, what_.space), what_.space, false}, on);
    part.before.keep_until(on.marked_fence());
  } catch (const std::exception& cause) {
    warn("the output of a failed call still holds checked mode's pattern", cause.what());
  }
}

void scope_check::conclude_arrived() noexcept {
  try {
    closed_checks::all().conclude(false);
  } catch (const std::exception& cause) {
    warn("some checks were not made", cause.what());
  }
}

void scope_check::conclude_all() noexcept {
  try {
    closed_checks::all().conclude(true);
  } catch (const std::exception& cause) {
    warn("some checks were not made", cause.what());
  }
}

std::string scope_check::element_text(index flat) const {
  const indices point = what_.shape.point_at(flat);
  std::string text;
  for (int i = 0; i < what_.shape.rank(); ++i) {
    const int d = what_.order == layout::row_major ? i : what_.shape.rank() - 1 - i;
    text += fmt::format("{}{}", i > 0 ? ", " : "", point[d]);
  }
  return "element (" + text + ")";
}

void scope_check::compare() {
  const index size = what_.type.size;
  for (const window& part : windows_) {
    if (poisoned_) find_unwritten(part);
    // What the scope was allowed to write is made equal, so any difference left is a mistake.
    const index first = what_.view.offset * size - part.begin;
    if (what_.mode != access_mode::read && first >= 0 && first < part.end - part.begin) {
      strided_copy allowed{part.after.data() + first, part.before.data() + first, size};
      for (int d = 0; d < what_.view.rank; ++d) {
        const index stride = what_.view.strides[d] * size;
        allowed.add_loop(what_.view.extents[d], stride, stride);
      }
      copy_here(collapsed(allowed));
    }
    find_stray_write(part);
  }
}

void scope_check::find_stray_write(const window& part) {
  const index size = what_.type.size;
  const index bytes = part.end - part.begin;
  const std::byte* const before = part.before.data();
  const std::byte* const after = part.after.data();
  if (std::memcmp(before, after, unsigned_size(bytes)) == 0) return;

  std::unique_lock lock(mutex_);
  const std::vector<box> exempted = exempted_;
  lock.unlock();
  const auto report = [&](const std::string& mistake) {
    report_mistake("stray " + line_text(what_.where), what_.text + mistake);
  };
  for (index at = 0;
       (at = std::mismatch(before + at, before + bytes, after + at).first - before) < bytes;) {
    const index offset = part.begin + at;
    if (offset < 0) {
      report(fmt::format(": its work wrote {} bytes before the start of the array", -offset));
      return;
    }
    const index flat = offset / size;
    const indices point = what_.shape.point_at(flat);
    if (std::ranges::none_of(exempted, [&](const box& each) { return each.contains(point); })) {
      if (what_.if_changed != nullptr) {
        report(": " + element_text(flat) + what_.if_changed);
        return;
      }
      // Only now, as a resize may have made elements past the end that others are free to write.
      if (flat >= what_.shape.size()) {
        report(fmt::format(": its work wrote past the end of the array, at element {} of {}", flat,
                           what_.shape.size()));
        return;
      }
      const bool inside = what_.mode == access_mode::read && what_.cover.contains(point);
      report(": its work wrote " + element_text(flat) +
             (inside ? ", but it may only read; open it with read_write"
                     : ", which is outside its slice"));
      return;
    }
    at = std::min(bytes, (flat + 1) * size - part.begin);
  }
}

void scope_check::find_unwritten(const window& part) const {
  poison_count count(what_.type);
  what_.shape.for_each_offset(what_.cover, [&](index flat) {
    count.look_at(flat, part.after.data() + (flat * what_.type.size - part.begin));
  });
  if (!count.shows_unwritten()) return;
  report_mistake(
      "unwritten " + line_text(what_.where),
      fmt::format("{}: it left {} of {} elements unwritten, the first being {}; write them "
                  "all, or open it with read_write",
                  what_.text, count.matches(), what_.cover.volume(),
                  element_text(count.first_match())));
}

}  // namespace twin::detail

std::int64_t twin::finish_checks() {
  detail::start_deferred_work();
  detail::scope_check::conclude_all();
  return detail::mistakes_reported();
}
