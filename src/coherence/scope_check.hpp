#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <twin/detail/access.hpp>
#include <vector>

#include "base/mistakes.hpp"
#include "memory/host_block.hpp"
#include "region/grid.hpp"

namespace twin::detail {

/// Checked mode's watch over one of the user's scopes. It copies the memory in and around the scope
/// to the host as it opens and as it closes, in stream order, and compares the two once they have
/// arrived. So it adds no wait, and no order between streams that could hide a race.
class scope_check {
 public:
  struct subject {
    std::string text;  ///< The scope, its array and its line, for the report.
    source_line where;
    access_mode mode;
    element_type type;
    layout order;
    grid shape;
    geometry view;
    box cover;
    std::byte* data;  ///< The storage's first element. The memory is dense.
    index margin;     ///< The bytes before and after the storage that may be read.
    memory_space space;

    /// For a watch between scopes: what follows the element that changed, in the report. Then the
    /// cover's own memory is compared, up to a limit, and none around it.
    const char* if_changed = nullptr;

    index page_bytes = 0;  ///< If not 0, only the pages of the cover may be read.
  };

  explicit scope_check(subject what);

  /// Somebody else may change these elements, on `stream` or on the host if that is null.
  void exempt(const box& written, const timeline* stream);

  /// Takes the first copy. An `overwrite` is then filled with a pattern if `may_poison`.
  void begin(const queue& on, bool may_poison) noexcept;

  /// Whether work enqueued on `on` now comes after the first copy.
  [[nodiscard]] bool has_begun_for(const queue& on) const noexcept {
    return copied_.precedes(on.timeline().get()) || copied_.poll();
  }

  /// Takes the second copy, and leaves the comparison for when it has arrived.
  static void end(const std::shared_ptr<scope_check>& self, const queue& on) noexcept;

  /// For a scope that did no work: puts back the values that the poison replaced.
  void abandon(const queue& on) noexcept;

  /// Compares the copies that have arrived, or waits for all of them.
  static void conclude_arrived() noexcept;
  static void conclude_all() noexcept;

 private:
  friend class closed_checks;

  /// Bytes [begin, end) from the storage's first element, as they were at each time.
  struct window {
    index begin;
    index end;
    host_block before;
    host_block after;
  };

  void copy_out(host_block window::* which, const queue& on);
  void poison(const queue& on);
  void compare();
  void find_stray_write(const window& part);
  void find_unwritten(const window& part) const;
  [[nodiscard]] std::string element_text(index flat) const;

  subject what_;
  std::optional<mistake_if_never_closed> while_open_;
  int exceptions_at_open_ = std::uncaught_exceptions();
  std::vector<window> windows_;
  bool poisoned_ = false;
  fence copied_;

  std::mutex mutex_;
  std::vector<box> exempted_;
  const timeline* closed_on_ = nullptr;
};

}  // namespace twin::detail
