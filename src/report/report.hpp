#pragma once

// The report as data, which each format then only lays out. Times are in nanoseconds.

#include <optional>
#include <span>
#include <string>
#include <twin/report.hpp>
#include <vector>

#include "base/ledger.hpp"

namespace twin::detail::report {

inline void add(transfer_stats& sum, const transfer_stats& more) noexcept {
  sum = sum - (transfer_stats() - more);
}

/// What one line did to the arrays of one name, or what the whole program did.
struct row {
  kept_line where;
  std::string array;
  transfer_stats stats;
  index timed_transfers = 0;
  index transfer_time = 0;
  index timed_waits = 0;
  index wait_time = 0;

  /// Of the timed transfers whose link has a known speed: how long they would have taken at that
  /// speed, and how long they took.
  double least_time = 0;
  index rated_time = 0;

  [[nodiscard]] index bytes() const noexcept {
    return stats.bytes_to_device + stats.bytes_to_host + stats.bytes_between_devices;
  }

  /// What the table is sorted by.
  [[nodiscard]] std::pair<index, index> weight() const noexcept {
    return {bytes(), stats.host_waits};
  }

  [[nodiscard]] std::optional<double> link_share() const noexcept {
    if (rated_time == 0) return std::nullopt;
    return least_time / static_cast<double>(rated_time);
  }
};

/// A kind of finding.
struct advice {
  const char* key;
  const char* title;
  const char* remedy;
};

struct finding {
  const advice* kind = nullptr;
  kept_line where;
  kept_line partner;
  std::string array;
  index count = 0;
  index bytes = 0;
  std::string text;
};

/// The link between the host and a device.
struct link {
  std::string device;
  const char* basis = "unknown";  ///< Or "measured", or "nominal".
  std::optional<link_speed> speed;
  std::string text;
};

struct span {
  std::size_t row = 0;
  const char* kind = nullptr;  ///< A direction, or "wait".
  index begin = 0;             ///< From the first span of the report.
  index time = 0;
  index bytes = 0;
};

/// A stream or a thread. It has at least one span. They are in order, and do not overlap.
struct track {
  std::string name;
  std::vector<span> spans;
};

struct contents {
  std::vector<row> rows;  ///< Heaviest first.
  row total;
  std::vector<finding> findings;
  std::vector<link> links;
  std::vector<track> tracks;
  index spans_dropped = 0;
  std::vector<launch_row> launches;  ///< Busiest first.

  /// Where the times and the speeds come from, and what is missing.
  std::vector<std::string> notes;
};

/// Does not wait for any device.
contents gather();

/// `gather`, once the deferred results have been started.
contents gather_all();

/// One row for each line, busiest first, and none that is empty.
std::vector<launch_row> summed_by_line(std::span<const launch_row> rows);

/// Why a result was not fused: a key for programs, and words for people.
struct reason_text {
  const char* key;
  const char* words;
};
const reason_text& text_of_reason(std::size_t reason);

/// The wastes in `rows` that are large or frequent enough to act on, by kind and then heaviest
/// first. No two rows may be for one line and array.
std::vector<finding> findings_in(const std::vector<ledger_row>& rows);

/// Gives each finding its text, and puts them in that order.
std::vector<finding> worded_and_sorted(std::vector<finding> found);

/// The kind of finding with this key, which must exist.
const advice& advice_for(std::string_view key);

std::vector<std::string> notes_on(const contents& report);

/// Everything but the notes and the findings' text, as bytes for another process of this program.
std::string pack(contents report);
contents unpack(std::string_view bytes);

link link_to(const std::string& device_name);

/// "heat.cu:52", without the folder.
std::string place_text(const kept_line& where);

std::string as_text(const contents& report);
std::string as_json(const contents& report);
std::string as_html(const contents& report);
std::string render(const contents& report, report_format format);

/// Throws format_error, naming `asker`, unless `save` could write there now. Changes no file.
void require_savable(const std::string& path, const char* asker);
void save(const contents& report, const std::string& path, const char* asker);

}  // namespace twin::detail::report
