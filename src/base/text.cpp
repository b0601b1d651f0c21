#include "base/text.hpp"

#include <array>
#include <cstdio>
#include <string_view>
#include <twin/detail/element_type.hpp>

namespace twin::detail {

void warn(const char* what, const char* cause) noexcept {
  std::fprintf(stderr, "twin: %s: %s\n", what, cause);
}

std::string shape_text(std::span<const index> extents) {
  if (extents.empty()) return "a scalar";
  std::string text;
  for (const index extent : extents) text += fmt::format("{}{}", text.empty() ? "" : " x ", extent);
  return text;
}

std::string printable(std::string_view text) {
  std::string shown;
  const auto code = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  for (std::size_t i = 0; i < text.size(); ++i) {
    // UTF-8 has a second set of control characters, from U+0080 to U+009F.
    if (code(i) == 0xc2 && i + 1 < text.size() && (code(i + 1) & 0xe0U) == 0x80) {
      shown += fmt::format("\\u{:04x}", code(++i));
    } else if (code(i) < ' ' || code(i) == 0x7f) {
      shown += fmt::format("\\x{:02x}", code(i));
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string line_text(source_line where) {
  const std::string_view path = where.file;
  if (where.line == 0) return std::string(path);
  return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), where.line);
}

std::string bytes_text(index bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.4g} {}", amount, units.at(unit));
}

std::string name_of(element_type type) {
  const index bits = 8 * type.size;
  switch (type.kind) {
    case element_kind::boolean:
      return "bool";
    case element_kind::signed_integer:
      return fmt::format("int{}", bits);
    case element_kind::unsigned_integer:
      return fmt::format("uint{}", bits);
    case element_kind::real:
      return fmt::format("float{}", bits);
    case element_kind::complex:
      return fmt::format("complex{}", bits);
    case element_kind::brain_float:
      return "bfloat16";
    case element_kind::other:
      break;
  }
  return fmt::format("{}-byte element", type.size);
}

}  // namespace twin::detail
