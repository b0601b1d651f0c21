// TWIN_REPORT: checked when the library is loaded, and honoured when the program exits.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "base/environment.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "report/report.hpp"

namespace twin::detail::report {

namespace {

constexpr const char* variable = "TWIN_REPORT";
constexpr const char* instead = "the report goes to standard error instead";

struct request {
  pid_t process = getpid();
  std::string path;                ///< Absolute, as the program may change its folder.
  std::ostream* stream = nullptr;  ///< Where it goes if it has no path.
};

/// Each "%p" becomes the process's id, so that several processes can share the variable.
std::string with_process_id(std::string_view text) {
  std::string path(text);
  for (std::size_t at = 0; (at = path.find("%p", at)) != std::string::npos;) {
    path.replace(at, 2, std::to_string(getpid()));
  }
  return path;
}

void write_report() noexcept {
  const request& wanted = immortal<request>();
  if (wanted.process != getpid()) return;
  try {
    std::ostream* stream = wanted.stream;
    try {
      if (stream == nullptr) save(gather(), wanted.path, variable);
    } catch (const format_error& cause) {
      warn(cause.what(), instead);
      stream = &std::cerr;
    }
    if (stream == nullptr) return;
    std::fflush(stdout);           // The program's own output comes first, however it was written.
    *stream << as_text(gather());  // What is still deferred at exit will never be used.
    stream->flush();
  } catch (const std::exception& cause) {
    warn("the report could not be made", cause.what());
  }
}

/// Nothing can catch an exception this early, and a mistyped name should not cost a long run its
/// report, so a bad value is only told of. Being registered before the program's own static objects
/// are made, the report is written after they have gone.
bool obey_variable() noexcept {
  const auto text = text_setting(variable);
  if (!text) return false;
  auto& wanted = immortal<request>();
  try {
    if (*text == "-") {
      wanted.stream = &std::cout;
    } else {
      const std::string path = with_process_id(*text);
      require_savable(path, variable);
      wanted.path = std::filesystem::absolute(path);
    }
  } catch (const std::exception& cause) {
    warn(cause.what(), instead);
    wanted.stream = &std::cerr;
  }
  time_transfers();
  return std::atexit(write_report) == 0;
}

[[maybe_unused]] const bool is_asked_for = obey_variable();

}  // namespace

}  // namespace twin::detail::report
