// The public calls, and the report's way into a file.

#include <filesystem>
#include <iostream>
#include <twin/detail/file_errors.hpp>

#include "base/text.hpp"
#include "device/meter.hpp"
#include "io/output_file.hpp"
#include "report/report.hpp"

namespace twin::detail::report {

namespace {

report_format format_of(const std::string& path, const char* asker) {
  if (path.ends_with(".txt")) return report_format::text;
  if (path.ends_with(".json")) return report_format::json;
  if (path.ends_with(".html")) return report_format::html;
  fail<format_error>("{}: \"{}\" names no format: it must end in .txt, .json or .html", asker,
                     path);
}

io::output_file open_output(const std::string& path, const char* asker) {
  return {path, false, fmt::format("{}: cannot write {}", asker, path)};
}

}  // namespace

std::string render(const contents& report, report_format format) {
  if (format == report_format::json) return as_json(report);
  return format == report_format::html ? as_html(report) : as_text(report);
}

void require_savable(const std::string& path, const char* asker) {
  format_of(path, asker);
  // Opening a pipe would wait for its reader, and closing it would send the reader away.
  std::error_code absent;
  if (!std::filesystem::is_fifo(path, absent)) open_output(path, asker);
}

void save(const contents& report, const std::string& path, const char* asker) {
  io::naming_file(asker, path, [&] {
    const std::string text = render(report, format_of(path, asker));
    io::output_file file = open_output(path, asker);
    file.write(text);
    file.commit();
  });
}

}  // namespace twin::detail::report

namespace twin {

void print_report(std::ostream& out, report_format format) {
  out << detail::report::render(detail::report::gather_all(), format);
}

void print_report() {
  print_report(std::cout);
  std::cout.flush();
}

void save_report(const std::string& path) {
  const char* const asker = "twin::save_report";
  detail::report::save(detail::io::naming_file(asker, path, detail::report::gather_all), path,
                       asker);
}

void time_transfers(bool on) noexcept { detail::meter::set_timing(on); }
void reset_report() { detail::reset_ledger(); }

}  // namespace twin
