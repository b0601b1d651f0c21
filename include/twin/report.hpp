#pragma once

// Which source line moved how many bytes of which array, and which of those bytes were wasted.
// Counts and findings are always gathered. Times are taken only after `time_transfers`, or if
// TWIN_REPORT asks for a report at exit: `-` for standard output, else the name of a file.

#include <cstdint>
#include <iosfwd>
#include <string>
#include <twin/attributes.hpp>
#include <twin/device.hpp>

namespace twin {

/// The forms of the report.
enum class report_format : std::uint8_t {
  text = 0,  ///< A table, heaviest line first, and the findings.
  json = 1,  ///< The same as data, and a trace that Perfetto opens.
  html = 2,  ///< One page that needs no other file, with a sortable table and timelines.
};

/// Prints the report so far, to standard output or to `out`. Does not wait for any device, so a
/// transfer that is still under way is counted but has no time yet. Throws only what `out` does.
TWIN_API void print_report();
TWIN_API void print_report(std::ostream& out, report_format format = report_format::text);

/// Saves the report so far, whole or not at all, in the format that the name ends in: .txt, .json
/// or .html. Does not wait for any device. Throws format_error for any other name, or if the file
/// cannot be written.
TWIN_API void save_report(const std::string& path);

/// Starts or stops timing transfers and host waits, which costs some microseconds for each and
/// adds no wait.
TWIN_API void time_transfers(bool on = true) noexcept;

/// The speed of the link between the host and a device, in bytes a second.
struct link_speed {
  double to_device = 0;
  double to_host = 0;
};

/// Times a few large copies between pinned memory and `which`, and waits for them. From then on the
/// report compares transfers with this speed rather than the nominal one. The copies are not
/// counted. Throws device_error for `cpu()`, which has no link, and out_of_memory.
TWIN_API link_speed measure_link_speed(const device& which);

/// Forgets what the report has gathered. `stats()` keeps counting. Neither waits nor throws.
TWIN_API void reset_report();

}  // namespace twin
