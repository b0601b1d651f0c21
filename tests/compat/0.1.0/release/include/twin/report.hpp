#pragma once
#include <cstdint>
#include <iosfwd>
#include <string>
#include <twin/attributes.hpp>
#include <twin/device.hpp>
namespace twin {
enum class report_format : std::uint8_t {
  text,  ///< A table, heaviest line first, and the findings.
  json,  ///< The same as data, and a trace that Perfetto opens.
  html,  ///< One page that needs no other file, with a sortable table and timelines.
};
TWIN_API void print_report();
TWIN_API void print_report(std::ostream& out, report_format format = report_format::text);
TWIN_API void save_report(const std::string& path);
TWIN_API void time_transfers(bool on = true) noexcept;
struct link_speed {
  double to_device = 0;
  double to_host = 0;
};
TWIN_API link_speed measure_link_speed(const device& which);
TWIN_API void reset_report();
}  // namespace twin
