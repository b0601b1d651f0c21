#pragma once
#include <concepts>
namespace twin {
struct source_line {
  const char* file;
  int line;
  template <std::convertible_to<const char*> Name = const char*>
  constexpr explicit source_line(Name file_name = __builtin_FILE(),
                                 int line_number = __builtin_LINE()) noexcept
      : file(file_name), line(line_number) {}
};
}  // namespace twin
