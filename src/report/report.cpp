#include "report/report.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "base/text.hpp"
#include "device/meter.hpp"

namespace twin::detail::report {

namespace {

/// Makes one row of those for the same line and array. `merged_into` gets each one's new position.
std::vector<ledger_row> merge(const std::vector<ledger_row>& rows,
                              std::vector<std::size_t>& merged_into) {
  std::vector<ledger_row> merged;
  std::map<std::pair<kept_line, std::string>, std::size_t> positions;
  for (const ledger_row& each : rows) {
    const auto [found, is_new] = positions.try_emplace({each.where, each.array}, merged.size());
    merged_into.push_back(found->second);
    if (is_new) merged.push_back({each.where, each.array});
    ledger_row& sum = merged[found->second];
    add(sum.stats, each.stats);
    sum.wastes.insert(sum.wastes.end(), each.wastes.begin(), each.wastes.end());
    sum.traffic.insert(sum.traffic.end(), each.traffic.begin(), each.traffic.end());
    sum.timed_waits += each.timed_waits;
    sum.wait_time += each.wait_time;
  }
  return merged;
}

const link& find_link(std::vector<link>& known, const std::string& device) {
  const auto found = std::ranges::find(known, device, &link::device);
  return found != known.end() ? *found : known.emplace_back(link_to(device));
}

void add_figures(row& sum, const ledger_row& more, std::vector<link>& links) {
  add(sum.stats, more.stats);
  sum.timed_waits += more.timed_waits;
  sum.wait_time += more.wait_time;
  for (const ledger_row::timed_traffic& each : more.traffic) {
    sum.timed_transfers += each.transfers;
    sum.transfer_time += each.time;
    const std::optional<link_speed> speed = find_link(links, each.device).speed;
    if (!speed || each.way == direction::between_devices) continue;
    sum.least_time += 1e9 * static_cast<double>(each.bytes) /
                      (each.way == direction::to_device ? speed->to_device : speed->to_host);
    sum.rated_time += each.time;
  }
}

std::vector<track> tracks_of(std::vector<ledger_span> spans,
                             const std::vector<std::size_t>& positions) {
  if (spans.empty()) return {};
  std::ranges::sort(spans, {}, &ledger_span::begin);
  // Threads come first, and a shorter name before a longer one, so stream 2 is before stream 10.
  std::map<std::tuple<bool, std::size_t, std::string>, std::vector<span>> by_name;
  for (const ledger_span& each : spans) {
    std::vector<span>& earlier = by_name[{!each.is_wait(), each.track.size(), each.track}];
    // Spans overlap where two threads share a stream, or by the error between two clocks.
    const index free = earlier.empty() ? 0 : earlier.back().begin + earlier.back().time;
    const index begin = std::max(each.begin - spans.front().begin, free);
    const index end = std::max(each.begin - spans.front().begin + each.time, begin);
    earlier.push_back({positions[each.row.position],
                       each.is_wait() ? "wait" : direction_text(each.way), begin, end - begin,
                       each.bytes});
  }
  std::vector<track> tracks;
  tracks.reserve(by_name.size());
  for (auto& [key, all] : by_name) tracks.push_back({std::get<2>(key), std::move(all)});
  return tracks;
}

}  // namespace

std::vector<std::string> notes_on(const contents& report) {
  const row& total = report.total;
  std::vector<std::string> notes;
  if (total.timed_transfers == 0 && total.timed_waits == 0) {
    if (total.stats.transfers == 0 && total.stats.host_waits == 0) {
      return {"Nothing was transferred, and the host never waited."};
    }
    if (!meter::is_timing()) {
      return {"Times are unknown: set TWIN_REPORT or call twin::time_transfers() to take them."};
    }
  }
  const bool simulated = std::ranges::any_of(
      report.links, [](const link& each) { return each.device.starts_with("sim"); });
  notes.push_back(fmt::format(
      "Times are measured: a transfer's on its stream{}, and a wait's on the host, where it "
      "includes the kernels that were waited for.",
      simulated ? " (on sim, as the time that this CPU took to carry it out)" : ""));
  if (const index untimed = total.stats.transfers - total.timed_transfers; untimed > 0) {
    notes.push_back(fmt::format(
        "The time of {} of {} transfers is unknown: they had not finished, or were not timed.",
        untimed, total.stats.transfers));
  }
  for (const link& each : report.links) notes.push_back(each.text);
  if (report.spans_dropped > 0) {
    notes.push_back(
        fmt::format("The timelines keep the last {} spans. The {} before those are in the table.",
                    ledger_snapshot::most_spans, report.spans_dropped));
  }
  return notes;
}

std::string place_text(const kept_line& where) {
  return where.line == 0 ? where.file : line_text(source_line(where.file.c_str(), where.line));
}

contents gather_all() {
  start_deferred_work();
  return gather();
}

contents gather() {
  meter::collect();
  ledger_snapshot book = read_ledger();
  std::vector<std::size_t> positions;
  const std::vector<ledger_row> merged = merge(book.rows, positions);

  contents report{.findings = findings_in(merged), .spans_dropped = book.spans_dropped};
  report.launches = summed_by_line(book.launches);
  std::vector<row> rows;
  for (const ledger_row& each : merged) {
    add_figures(rows.emplace_back(row{each.where, each.array}), each, report.links);
    add_figures(report.total, each, report.links);
  }
  std::ranges::sort(report.links, {}, &link::device);

  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return rows[i].weight(); });
  std::vector<std::size_t> rank(rows.size());
  for (const std::size_t i : order) {
    // A row may exist only for a finding, or for a copy that neither crossed a link nor waited.
    if (rows[i].stats == transfer_stats() && rows[i].timed_transfers + rows[i].timed_waits == 0) {
      continue;
    }
    rank[i] = report.rows.size();
    report.rows.push_back(std::move(rows[i]));
  }
  for (std::size_t& position : positions) position = rank[position];

  report.tracks = tracks_of(std::move(book.spans), positions);
  report.notes = notes_on(report);
  return report;
}

}  // namespace twin::detail::report
