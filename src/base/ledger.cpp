#include "base/ledger.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "base/heap_reserve.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace twin::detail {

namespace {

constexpr std::size_t longest_name = 256;
constexpr std::size_t most_tallies_in_a_row = 16;

}  // namespace

/// Every member needs `mutex`.
class ledger {
 public:
  /// Applies `change` to the counters of the program, the storage and the line.
  template <class Change>
  void count(const origin& from, Change change) noexcept {
    change(total);
    if (from.array != nullptr) change(from.array->stats_);
    try {
      change(rows[position_of(from)].stats);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the transfer has been made
    }
  }

  std::size_t position_of(const origin& from) {
    const key wanted{from.where.file, from.where.line, row_name(from.array)};
    const auto mixed = reinterpret_cast<std::uintptr_t>(std::get<2>(wanted)) / 16 +
                       static_cast<std::uintptr_t>(from.where.line);
    auto& [cached, position] = recent_[mixed % recent_.size()];
    if (cached != wanted) {
      position = look_up(wanted);
      cached = wanted;
    }
    return position;
  }

  template <class Change>
  void tally_launches(source_line where, const Change& change) noexcept try {
    std::pair wanted{where.file, where.line};
    if (launch_rows.size() >= ledger_snapshot::most_rows && !launch_rows.contains(wanted)) {
      wanted = {other_lines, 0};
    }
    auto found = launch_rows.find(wanted);
    if (found == launch_rows.end()) {
      found = launch_rows.emplace(wanted, launch_row{{wanted.first, wanted.second}}).first;
    }
    change(found->second.tally);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the work has been enqueued
  }

  void reset() {
    ++epoch;
    launch_rows.clear();
    rows.clear();
    spans.clear();
    spans_dropped = 0;
    positions_.clear();
    names_.clear();
    recent_ = {};
  }

  fork_safe_mutex mutex;
  transfer_stats total;
  std::atomic<index> launches{0};
  std::atomic<std::uint64_t> epoch{1};
  std::vector<ledger_row> rows;
  std::map<std::pair<const char*, int>, launch_row> launch_rows;
  std::deque<ledger_span> spans;
  index spans_dropped = 0;

 private:
  using key = std::tuple<const char*, int, const std::string*>;

  static constexpr const char* other_lines = "(other lines)";

  std::size_t look_up(key wanted) {
    if (rows.size() >= ledger_snapshot::most_rows && !positions_.contains(wanted)) {
      wanted = {other_lines, 0, &other_arrays_};
    }
    if (const auto found = positions_.find(wanted); found != positions_.end()) return found->second;
    const auto& [file, line, array] = wanted;
    rows.push_back({{file, line}, *array});
    return positions_[wanted] = rows.size() - 1;
  }

  const std::string* row_name(account* array) {
    if (array == nullptr) return &untracked_;
    if (array->epoch_ != epoch) {
      std::string name = array->label().substr(0, longest_name);
      if (name.empty()) name = "from " + line_text(array->made_at_);
      const bool room = names_.size() < ledger_snapshot::most_names || names_.contains(name);
      array->row_name_ = room ? &*names_.insert(std::move(name)).first : &other_arrays_;
      array->epoch_ = epoch;
    }
    return array->row_name_;
  }

  std::map<key, std::size_t> positions_;
  std::array<std::pair<key, std::size_t>, 64> recent_{};  ///< A direct-mapped cache of the above.
  std::set<std::string> names_;
  std::string untracked_ = "(untracked)";
  std::string other_arrays_ = "(other arrays)";
};

namespace {

ledger& the_ledger() {
  assert(!spin_mutex::is_any_held());
  ledger* found = nullptr;
  finish_despite_bad_alloc([&] { found = &immortal<ledger>(); });
  return *found;
}

}  // namespace

std::uint64_t ledger_epoch() noexcept { return immortal<ledger>().epoch; }

void account::set_label(std::string label) {
  const std::scoped_lock lock(the_ledger().mutex);
  const std::scoped_lock label_lock(label_mutex_);
  label_ = std::move(label);
  epoch_ = 0;
}

std::string account::label() const {
  const std::scoped_lock lock(label_mutex_);
  return label_;
}

std::string account::name() const {
  const std::string text = label();
  return text.empty() ? "the array from " + line_text(made_at_) : '"' + text + '"';
}

transfer_stats account::stats() const {
  const std::scoped_lock lock(the_ledger().mutex);
  return stats_;
}

const char* direction_text(direction way) noexcept {
  if (way == direction::between_devices) return "device to device";
  return way == direction::to_device ? "upload" : "download";
}

void record_transfer(const origin& from, direction way, index bytes) noexcept {
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  book.count(from, [&](transfer_stats& stats) {
    ++stats.transfers;
    if (way == direction::to_device) stats.bytes_to_device += bytes;
    if (way == direction::to_host) stats.bytes_to_host += bytes;
    if (way == direction::between_devices) stats.bytes_between_devices += bytes;
  });
}

void record_swap(const origin& from, index bytes) noexcept {
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  book.count(from, [&](transfer_stats& stats) {
    stats.transfers += 2;
    stats.bytes_to_device += bytes;
    stats.bytes_to_host += bytes;
  });
}

void record_wait(const origin& from) noexcept {
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  book.count(from, [](transfer_stats& stats) { ++stats.host_waits; });
}

launch_tally& launch_tally::operator+=(const launch_tally& more) noexcept {
  count += more.count;
  std::ranges::transform(unfused, more.unfused, unfused.begin(), std::plus());
  return *this;
}

void record_launch(source_line where) noexcept {
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  book.launches.store(book.launches.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  book.tally_launches(where, [](launch_tally& tally) { ++tally.count; });
}

void record_unfused(source_line where, unfused why) noexcept {
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  book.tally_launches(where,
                      [&](launch_tally& tally) { ++tally.unfused[static_cast<std::size_t>(why)]; });
}

void record_waste(const origin& from, waste what, index count, index bytes,
                  const source_line* partner) {
  const std::string_view file = partner != nullptr ? partner->file : "";
  const int line = partner != nullptr ? partner->line : 0;
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  auto& tallies = book.rows[book.position_of(from)].wastes;
  auto tally = std::ranges::find_if(tallies, [&](const ledger_row::waste_tally& each) {
    return each.what == what && each.partner.line == line && each.partner.file == file;
  });
  if (tally == tallies.end()) {
    if (partner != nullptr && tallies.size() >= most_tallies_in_a_row) return;
    tally = tallies.insert(tally, {what, {std::string(file), line}});
  }
  tally->count += count;
  tally->bytes += bytes;
}

row_ticket ticket_for(const origin& from) {
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  return {book.position_of(from), book.epoch};
}

void record_span(ledger_span span) {
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  if (span.row.epoch != book.epoch) return;
  ledger_row& row = book.rows[span.row.position];
  if (span.is_wait()) {
    ++row.timed_waits;
    row.wait_time += span.time;
  } else {
    auto traffic = std::ranges::find_if(row.traffic, [&](const ledger_row::timed_traffic& each) {
      return each.way == span.way && each.device == span.device;
    });
    if (traffic == row.traffic.end())
      traffic = row.traffic.insert(traffic, {span.device, span.way});
    ++traffic->transfers;
    traffic->bytes += span.bytes;
    traffic->time += span.time;
  }
  if (book.spans.size() == ledger_snapshot::most_spans) {
    book.spans.pop_front();
    ++book.spans_dropped;
  }
  book.spans.push_back(std::move(span));
}

ledger_snapshot read_ledger() {
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  ledger_snapshot copy{book.rows, {book.spans.begin(), book.spans.end()}, book.spans_dropped};
  for (const auto& [line, row] : book.launch_rows) copy.launches.push_back(row);
  return copy;
}

void reset_ledger() {
  auto& book = the_ledger();
  const std::scoped_lock lock(book.mutex);
  book.reset();
}

}  // namespace twin::detail

std::int64_t twin::launch_count() noexcept { return detail::the_ledger().launches; }

twin::transfer_stats twin::stats() {
  detail::start_deferred_work();
  auto& book = detail::the_ledger();
  const std::scoped_lock lock(book.mutex);
  return book.total;
}
