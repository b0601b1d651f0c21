#pragma once

// Counts transfers and waits: for the program, for each storage, and for each source line. One lock
// guards it all, so nothing here belongs on a path that neither moves data, launches nor waits, or
// under a spin lock.

#include <array>
#include <cstdint>
#include <string>
#include <twin/shape.hpp>
#include <twin/source_line.hpp>
#include <twin/state.hpp>
#include <vector>

#include "base/deferral.hpp"
#include "base/spin_mutex.hpp"

namespace twin::detail {

struct ledger_row;

/// The name and the counters of one storage. The ledger's lock guards the counters. The name has
/// a lock of its own, so an error message can be made under any other.
class account {
 public:
  explicit account(source_line made_at) noexcept : made_at_(made_at) {}

  void set_label(std::string label);
  [[nodiscard]] std::string label() const;

  /// The label in quotes, else "the array from heat.cu:12".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] transfer_stats stats() const;

 private:
  friend class ledger;

  source_line made_at_;
  mutable spin_mutex label_mutex_;
  std::string label_;
  transfer_stats stats_;
  const std::string* row_name_ = nullptr;  ///< The name in the report, once it has been needed.
  std::uint64_t epoch_ = 0;                ///< When that was: a reset forgets the names.
};

/// Who a transfer or a wait is charged to. `array` is null for untracked memory.
struct origin {
  source_line where;
  account* array = nullptr;
};

enum class direction : std::uint8_t { to_device, to_host, between_devices };

/// "upload", "download" or "device to device".
const char* direction_text(direction way) noexcept;

/// A way to move more than a program needs to.
enum class waste : std::uint8_t {
  bouncing,
  unread_download,
  unused_prefetch,
  random_reads,
  eviction_thrash,
  widened_view,
  piece_cap,
  fallback,
};

/// A source line that is kept apart from the code it names, which may be unloaded.
struct kept_line {
  std::string file;
  int line = 0;

  friend auto operator<=>(const kept_line&, const kept_line&) = default;
};

/// If the heap is full, these three count for the program and the storage, but not for the line.
void record_transfer(const origin& from, direction way, index bytes) noexcept;
void record_swap(const origin& from, index bytes) noexcept;  ///< A transfer each way.
void record_wait(const origin& from) noexcept;

/// One pass of the maths; a result that takes a pass of its own. Both are charged to no array.
void record_launch(source_line where) noexcept;
void record_unfused(source_line where, unfused why) noexcept;

/// The passes that one source line started.
struct launch_tally {
  index count = 0;
  std::array<index, unfused_reasons> unfused{};  ///< The line's results that were not fused.

  launch_tally& operator+=(const launch_tally& more) noexcept;
};

struct launch_row {
  kept_line where;
  launch_tally tally;
};

/// Notes `count` cases of a waste, of `bytes` in all. `partner` is a second line that had a part.
void record_waste(const origin& from, waste what, index count, index bytes,
                  const source_line* partner = nullptr);

/// What one source line did to the arrays of one name. Times are in nanoseconds.
struct ledger_row {
  struct waste_tally {
    waste what;
    kept_line partner;
    index count = 0;
    index bytes = 0;
  };

  /// The transfers one way, with one device, whose time is known.
  struct timed_traffic {
    std::string device;
    direction way;
    index transfers = 0;
    index bytes = 0;
    index time = 0;
  };

  kept_line where;
  std::string array;
  transfer_stats stats;
  std::vector<waste_tally> wastes;
  std::vector<timed_traffic> traffic;
  index timed_waits = 0;
  index wait_time = 0;
};

/// Stands for a row after its storage has gone. It means nothing after a reset.
struct row_ticket {
  std::size_t position = 0;
  std::uint64_t epoch = 0;
};

row_ticket ticket_for(const origin& from);

/// Changes when the ledger is reset. It takes no lock.
std::uint64_t ledger_epoch() noexcept;

/// A transfer on a stream, or a wait of a thread. Times are nanoseconds of the steady clock.
struct ledger_span {
  row_ticket row;
  std::string track;
  index begin = 0;
  index time = 0;
  std::string device;  ///< Empty for a wait, as are the members below.
  direction way = direction::to_device;
  index bytes = 0;

  [[nodiscard]] bool is_wait() const noexcept { return device.empty(); }
};

/// Adds the time of a transfer or a wait, which is counted apart from this.
void record_span(ledger_span span);

struct ledger_snapshot {
  /// Past this many, new lines share one row.
  static constexpr std::size_t most_rows = 4096;

  /// Past this many, new arrays share one name. It is the smaller, so that lines are the last to
  /// go.
  static constexpr std::size_t most_names = 1024;

  /// Past this many, the oldest are dropped. Their times stay in the rows.
  static constexpr std::size_t most_spans = 20000;

  /// One line may have several, as each translation unit has its own copy of a header's name.
  std::vector<ledger_row> rows;
  std::vector<ledger_span> spans;
  index spans_dropped = 0;
  std::vector<launch_row> launches;
};

ledger_snapshot read_ledger();

/// Forgets the rows and the spans, but not the totals of the program and of each storage.
void reset_ledger();

}  // namespace twin::detail
