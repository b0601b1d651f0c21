#include <sstream>
#include <twin/detail/embedding.hpp>
#include <twin/report.hpp>

#include "binding.hpp"

namespace twin::python {

namespace {

nb::str report_as(report_format format) {
  std::ostringstream out;
  {
    const gil_released unlocked;
    print_report(out, format);
  }
  return text_of(out.view());
}

}  // namespace

void add_report(nb::module_& core) {
  nb::enum_<report_format>(core, "ReportFormat")
      .value("text", report_format::text)
      .value("json", report_format::json)
      .value("html", report_format::html);
  core.def("report", report_as);
  core.def("save_report", [](const nb::bytes& name) {
    const std::string path = path_of(name);
    const gil_released unlocked;
    save_report(path);
  });
  core.def("record_fallback", [](const std::string& function, index bytes) {
    run_unlocked([&](source_line where) { detail::record_fallback(function, bytes, where); });
  });
  core.def("reset_report", reset_report, nb::call_guard<gil_released>());
  core.def("time_transfers", time_transfers);
}

}  // namespace twin::python
