#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "report/report.hpp"

namespace twin::detail::report {

namespace {

constexpr std::size_t most_rows_shown = 100;
constexpr std::size_t most_of_one_finding = 5;
constexpr std::size_t most_launch_rows = 10;
constexpr std::size_t page_width = 100;

using cells = std::array<std::string, 10>;

std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(
      text, [](char each) { return (static_cast<unsigned char>(each) & 0xc0U) != 0x80; });
}

/// The time of `count` things, of which `timed` were timed.
std::string time_text(index nanoseconds, index timed, index count) {
  if (timed == 0) return count == 0 ? "-" : "?";
  const auto time = static_cast<double>(nanoseconds);
  const char* const partly = timed < count ? ">" : "";
  if (time < 999.5e3) return fmt::format("{}{:.3g} us", partly, time / 1e3);
  if (time < 999.5e6) return fmt::format("{}{:.3g} ms", partly, time / 1e6);
  return fmt::format("{}{:.2f} s", partly, time / 1e9);
}

cells cells_of(const row& each) {
  const transfer_stats& stats = each.stats;
  const auto size = [](index bytes) { return bytes == 0 ? "-" : bytes_text(bytes); };
  const std::optional<double> share = each.link_share();
  const bool used_link = stats.bytes_to_device + stats.bytes_to_host > 0;
  return {printable(place_text(each.where)),
          printable(each.array),
          size(stats.bytes_to_device),
          size(stats.bytes_to_host),
          size(stats.bytes_between_devices),
          std::to_string(stats.transfers),
          time_text(each.transfer_time, each.timed_transfers, stats.transfers),
          share ? fmt::format("{:.0f}%", 100 * *share) : (used_link ? "?" : "-"),
          std::to_string(stats.host_waits),
          time_text(each.wait_time, each.timed_waits, stats.host_waits)};
}

std::string table_of(const contents& report) {
  std::vector<cells> lines{{"line", "array", "to device", "to host", "between", "transfers", "time",
                            "of link", "host waits", "waited"}};
  const std::size_t shown = std::min(report.rows.size(), most_rows_shown);
  for (std::size_t i = 0; i < shown; ++i) lines.push_back(cells_of(report.rows[i]));
  if (shown < report.rows.size()) {
    lines.push_back({fmt::format("({} more rows)", report.rows.size() - shown)});
  }
  lines.push_back(cells_of(report.total));
  lines.back()[0] = "total";

  std::array<std::size_t, std::tuple_size_v<cells>> widths{};
  for (const cells& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], width_of(line[i]));
  }
  std::string text;
  for (const cells& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - width_of(line[i]), ' ');
      text += (i == 0 ? "" : "  ") + (i < 2 ? line[i] + padding : padding + line[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string wrapped(std::string_view text, std::string_view indent) {
  const std::size_t room = page_width - indent.size();
  std::string result;
  while (!text.empty()) {
    const std::size_t end = text.size() > room ? text.rfind(' ', room) : std::string_view::npos;
    result += fmt::format("{}{}\n", indent, text.substr(0, end));
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  return result;
}

std::string launches_of(const contents& report) {
  if (report.launches.empty()) return {};
  std::string text = "\nlaunches  line\n";
  const std::size_t shown = std::min(report.launches.size(), most_launch_rows);
  for (const auto& [where, tally] : std::span(report.launches).first(shown)) {
    text += fmt::format("{:8}  {}\n", tally.count, printable(place_text(where)));
    for (std::size_t i = 0; i < unfused_reasons; ++i) {
      if (tally.unfused[i] == 0) continue;
      text += fmt::format("{:12}{} not fused: {}\n", "", tally.unfused[i], text_of_reason(i).words);
    }
  }
  if (shown < report.launches.size()) {
    text += fmt::format("{:10}({} more lines)\n", "", report.launches.size() - shown);
  }
  return text;
}

std::string findings_of(const contents& report) {
  if (report.findings.empty()) return "\nNo findings.\n";
  std::string text;
  for (auto first = report.findings.begin(); first != report.findings.end();) {
    const auto last = std::find_if(first, report.findings.end(),
                                   [&](const finding& each) { return each.kind != first->kind; });
    const auto shown = first + std::min<index>(last - first, most_of_one_finding);
    text += fmt::format("\nFinding: {}\n", first->kind->title);
    for (auto each = first; each != shown; ++each) {
      text +=
          printable(fmt::format("  {}, {}: {}", place_text(each->where), each->array, each->text));
      text += '\n';
    }
    if (shown != last) text += fmt::format("  and {} more\n", last - shown);
    text += wrapped(fmt::format("Remedy: {}", first->kind->remedy), "  ");
    first = last;
  }
  return text;
}

}  // namespace

std::string as_text(const contents& report) {
  std::string text = table_of(report) + '\n';
  for (const std::string& note : report.notes) text += wrapped(note, "");
  return text + launches_of(report) + findings_of(report);
}

}  // namespace twin::detail::report
