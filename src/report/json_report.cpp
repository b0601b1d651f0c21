// The report as JSON, alone or inside the page that draws it.

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "report/report.hpp"

namespace twin::detail::report {

namespace {

using json = nlohmann::ordered_json;

constexpr char page[] =
#include "page.inc"
    ;
constexpr std::string_view place_of_data = R"({"the report": "goes here"})";

/// Null, rather than zero, if there was something to time and none of it was timed.
json seconds(index nanoseconds, index timed, index count) {
  return timed == 0 && count > 0 ? json() : json(static_cast<double>(nanoseconds) / 1e9);
}

json figures_of(const row& each) {
  const transfer_stats& stats = each.stats;
  const std::optional<double> share = each.link_share();
  return {{"bytes_to_device", stats.bytes_to_device},
          {"bytes_to_host", stats.bytes_to_host},
          {"bytes_between_devices", stats.bytes_between_devices},
          {"transfers", stats.transfers},
          {"timed_transfers", each.timed_transfers},
          {"transfer_seconds", seconds(each.transfer_time, each.timed_transfers, stats.transfers)},
          {"link_share", share ? json(*share) : json()},
          {"host_waits", stats.host_waits},
          {"timed_waits", each.timed_waits},
          {"wait_seconds", seconds(each.wait_time, each.timed_waits, stats.host_waits)}};
}

json json_of(const kept_line& where) { return {{"file", where.file}, {"line", where.line}}; }

json json_of(const row& each) {
  json result = json_of(each.where);
  result["array"] = each.array;
  result.update(figures_of(each));
  return result;
}

json json_of(const finding& each) {
  return {{"kind", each.kind->key},
          {"title", each.kind->title},
          {"file", each.where.file},
          {"line", each.where.line},
          {"other", each.partner.file.empty() ? json() : json_of(each.partner)},
          {"array", each.array},
          {"count", each.count},
          {"bytes", each.bytes},
          {"text", each.text},
          {"remedy", each.kind->remedy}};
}

json json_of(const launch_row& each) {
  json result = json_of(each.where);
  result["count"] = each.tally.count;
  json& unfused = result["unfused"] = json::array();
  for (std::size_t i = 0; i < unfused_reasons; ++i) {
    if (each.tally.unfused[i] == 0) continue;
    const auto [key, words] = text_of_reason(i);
    unfused.push_back({{"reason", key}, {"count", each.tally.unfused[i]}, {"text", words}});
  }
  return result;
}

json json_of(const link& each) {
  return {{"device", each.device},
          {"basis", each.basis},
          {"to_device", each.speed ? json(each.speed->to_device) : json()},
          {"to_host", each.speed ? json(each.speed->to_host) : json()}};
}

template <class T>
json list_of(const std::vector<T>& all) {
  json list = json::array();
  for (const T& each : all) list.push_back(json_of(each));
  return list;
}

json summary_of(const contents& report) {
  return {{"version", 1},
          {"rows", list_of(report.rows)},
          {"total", figures_of(report.total)},
          {"findings", list_of(report.findings)},
          {"launches", list_of(report.launches)},
          {"links", list_of(report.links)},
          {"spans_dropped", report.spans_dropped},
          {"notes", report.notes}};
}

double microseconds(index nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

/// Chrome's trace event format, with each track as a thread.
json trace_of(const contents& report) {
  json events = json::array();
  const auto name = [&](const char* what, int thread, const std::string& text) {
    events.push_back(
        {{"name", what}, {"ph", "M"}, {"pid", 1}, {"tid", thread}, {"args", {{"name", text}}}});
  };
  name("process_name", 1, "twinarray");
  int thread = 1;
  for (const track& each : report.tracks) {
    name("thread_name", ++thread, each.name);
    for (const span& part : each.spans) {
      const row& owner = report.rows[part.row];
      events.push_back({{"name", fmt::format("{} {}", part.kind, owner.array)},
                        {"cat", part.kind},
                        {"ph", "X"},
                        {"pid", 1},
                        {"tid", thread},
                        {"ts", microseconds(part.begin)},
                        {"dur", microseconds(part.time)},
                        {"args", {{"line", place_text(owner.where)}, {"bytes", part.bytes}}}});
    }
  }
  return events;
}

/// Labels and paths may be any bytes. Those that are not UTF-8 become U+FFFD.
std::string text_of(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace

std::string as_json(const contents& report) {
  // Trace viewers want their key first, and pass over the others.
  json all{{"traceEvents", trace_of(report)}};
  all.update(summary_of(report));
  return text_of(all) + '\n';
}

std::string as_html(const contents& report) {
  json all = summary_of(report);
  json& tracks = all["tracks"] = json::array();
  for (const track& each : report.tracks) {
    json spans = json::array();
    for (const span& part : each.spans) {
      spans.push_back({part.begin, part.time, part.kind, part.row, part.bytes});
    }
    tracks.push_back({{"name", each.name}, {"spans", std::move(spans)}});
  }

  // Only a "<" can end the data's element or change how it is parsed, and in JSON one can only be
  // inside a string, where it has an escape.
  std::string data;
  for (const char each : text_of(all)) {
    if (each == '<') {
      data += "\\u003c";
    } else {
      data += each;
    }
  }
  std::string html(page);
  return html.replace(html.find(place_of_data), place_of_data.size(), data);
}

}  // namespace twin::detail::report
