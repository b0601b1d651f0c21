#pragma once
#include <span>
#include <string>
#include <twin/attributes.hpp>
#include <twin/report.hpp>
namespace twin::detail::report {
TWIN_API std::string own_part(int processes);
TWIN_API std::string render_merged(std::span<const std::string> parts, report_format format);
TWIN_API void save_merged(std::span<const std::string> parts, const std::string& path,
                          const char* asker);
}  // namespace twin::detail::report
