// The reports of several processes as one.

#include <algorithm>
#include <map>
#include <tuple>
#include <twin/detail/report_core.hpp>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "report/report.hpp"

namespace twin::detail::report {

namespace {

void add_row(row& sum, const row& more) noexcept {
  add(sum.stats, more.stats);
  sum.timed_transfers += more.timed_transfers;
  sum.transfer_time += more.transfer_time;
  sum.timed_waits += more.timed_waits;
  sum.wait_time += more.wait_time;
  sum.least_time += more.least_time;
  sum.rated_time += more.rated_time;
}

std::vector<row> summed_rows(const std::vector<contents>& parts) {
  std::map<std::pair<kept_line, std::string>, row> sums;
  for (const contents& part : parts) {
    for (const row& each : part.rows) {
      add_row(sums.try_emplace({each.where, each.array}, row{each.where, each.array}).first->second,
              each);
    }
  }
  std::vector<row> rows;
  rows.reserve(sums.size());
  for (auto& [key, sum] : sums) rows.push_back(std::move(sum));
  std::ranges::stable_sort(rows, std::greater(), &row::weight);
  return rows;
}

/// Each process has judged its own wastes, so that many harmless ones do not add up to a finding.
std::vector<finding> summed_findings(const std::vector<contents>& parts) {
  std::vector<finding> sums;
  for (const contents& part : parts) {
    for (const finding& each : part.findings) {
      const auto same = std::ranges::find_if(sums, [&](const finding& other) {
        return std::tie(each.kind, each.where, each.partner, each.array) ==
               std::tie(other.kind, other.where, other.partner, other.array);
      });
      if (same == sums.end()) {
        sums.push_back(each);
      } else {
        same->count += each.count;
        same->bytes += each.bytes;
      }
    }
  }
  return worded_and_sorted(std::move(sums));
}

std::string note_on_ranks(const std::vector<contents>& parts) {
  const auto bytes = [](const contents& part) { return part.total.bytes(); };
  const auto least = std::ranges::min_element(parts, {}, bytes);
  const auto most = std::ranges::max_element(parts, {}, bytes);
  return fmt::format(
      "Figures are sums over {} rank{}. Rank {} moved the most, {}, and rank {} the least, {}. "
      "Each rank's timelines start at its own first span.",
      parts.size(), parts.size() == 1 ? "" : "s", most - parts.begin(), bytes_text(bytes(*most)),
      least - parts.begin(), bytes_text(bytes(*least)));
}

contents merged(std::span<const std::string> packed) {
  std::vector<contents> parts(packed.size());
  std::ranges::transform(packed, parts.begin(), unpack);

  contents all{.rows = summed_rows(parts), .findings = summed_findings(parts)};
  std::map<std::pair<kept_line, std::string>, std::size_t> positions;
  for (const row& each : all.rows)
    positions.try_emplace({each.where, each.array}, positions.size());

  for (std::size_t i = 0; i < parts.size(); ++i) {
    contents& part = parts[i];
    add_row(all.total, part.total);
    all.launches.insert(all.launches.end(), part.launches.begin(), part.launches.end());
    all.spans_dropped += part.spans_dropped;
    for (const link& each : part.links) {
      if (std::ranges::count(all.links, each.device, &link::device) == 0) all.links.push_back(each);
    }
    for (track& each : part.tracks) {
      each.name = fmt::format("rank {}: {}", i, each.name);
      for (span& piece : each.spans) {
        const row& owner = part.rows.at(piece.row);
        piece.row = positions.at({owner.where, owner.array});
      }
      all.tracks.push_back(std::move(each));
    }
  }
  all.launches = summed_by_line(all.launches);
  all.notes = notes_on(all);
  all.notes.insert(all.notes.begin(), note_on_ranks(parts));
  return all;
}

/// Drops the spans that begin before the last `most`, and the tracks that are left with none.
void keep_last_spans(contents& report, std::size_t most) {
  std::vector<index> begins;
  for (const track& each : report.tracks) {
    for (const span& piece : each.spans) begins.push_back(piece.begin);
  }
  if (begins.size() <= most) return;
  std::ranges::sort(begins, std::greater());
  for (track& each : report.tracks) {
    report.spans_dropped += static_cast<index>(
        std::erase_if(each.spans, [&](const span& piece) { return piece.begin <= begins[most]; }));
  }
  std::erase_if(report.tracks, [](const track& each) { return each.spans.empty(); });
}

}  // namespace

std::string own_part(int processes) {
  contents report = gather_all();
  keep_last_spans(report, ledger_snapshot::most_spans / unsigned_size(processes));
  return pack(std::move(report));
}

std::string render_merged(std::span<const std::string> parts, report_format format) {
  return render(merged(parts), format);
}

void save_merged(std::span<const std::string> parts, const std::string& path, const char* asker) {
  save(merged(parts), path, asker);
}

}  // namespace twin::detail::report
