#pragma once

#include <filesystem>
#include <new>
#include <string>
#include <string_view>
#include <twin/error.hpp>

namespace twin::detail::io {

/// Runs `work`, which reads or writes the file at `path`. If memory runs out, throws an
/// out_of_memory that reads "`operation`: `path`: cause".
template <class Work>
decltype(auto) naming_file(const char* operation, const std::filesystem::path& path,
                           const Work& work) {
  const auto named = [&](std::string_view cause) {
    // The library's messages begin with "twin: " or "twin::function: ".
    if (const auto colon = cause.find(": "); cause.starts_with("twin") && colon < cause.size()) {
      cause.remove_prefix(colon + 2);
    }
    return out_of_memory(std::string(operation) + ": " + path.string() + ": " + std::string(cause));
  };
  try {
    return work();
  } catch (const out_of_memory& failure) {
    throw named(failure.what());
  } catch (const std::bad_alloc&) {
    throw named("the host is out of memory");
  }
}

}  // namespace twin::detail::io
