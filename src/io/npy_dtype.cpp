// The spellings of a numeric type that `numpy.dtype` takes.

#include <algorithm>
#include <array>
#include <charconv>

#include "io/npy.hpp"
#include "io/numbers.hpp"

namespace twin::detail::io {

namespace {

struct spelling {
  element_type type;
  std::string_view words;  ///< One-letter codes and names, with a space around each.
};

// Names of C types mean this machine's, as they do in NumPy. Some names are only NumPy 1's.
constexpr std::array spellings{
    spelling{type_of<bool>, " ? bool bool_ bool8 "},
    spelling{type_of<std::int8_t>, " b int8 byte "},
    spelling{type_of<std::uint8_t>, " B uint8 ubyte "},
    spelling{type_of<std::int16_t>, " h int16 short "},
    spelling{type_of<std::uint16_t>, " H uint16 ushort "},
    spelling{type_of<std::int32_t>, " i int32 intc "},
    spelling{type_of<std::uint32_t>, " I uint32 uintc "},
    spelling{type_of<std::int64_t>, " q int64 longlong "},
    spelling{type_of<std::uint64_t>, " Q uint64 ulonglong "},
    spelling{type_of<long>, " l long "},
    spelling{type_of<unsigned long>, " L ulong "},
    spelling{type_of<std::intptr_t>, " n p int int_ intp int0 "},
    spelling{type_of<std::uintptr_t>, " N P uint uintp uint0 "},
    spelling{half_type, " e float16 half "},
    spelling{type_of<float>, " f float32 single "},
    spelling{type_of<double>, " d float64 double float float_ "},
    spelling{type_of<std::complex<float>>, " F complex64 csingle singlecomplex "},
    spelling{type_of<std::complex<double>>, " D complex128 cdouble complex complex_ cfloat "}};

void skip_blanks(std::string_view& text) noexcept {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// Takes a byte order off the front and returns it, with '=' as this machine's '<' or '>'. Else 0.
char take_byte_order(std::string_view& text) noexcept {
  if (text.find_first_of("<>=|") != 0) return 0;
  const char mark = text.front();
  text.remove_prefix(1);
  return mark == '=' ? npy_native_order : mark;
}

/// Takes the shape of a subarray of one element off the front: "1", "()" or "(1, 1)".
bool take_unit_shape(std::string_view& text) noexcept {
  std::size_t length = text.starts_with('1') ? 1 : 0;
  if (text.starts_with('(')) {
    length = text.find_first_not_of("1, ", 1) + 1;
    const std::string_view shape = text.substr(0, length);
    if (!shape.ends_with(')') || shape.find("11") != std::string_view::npos) return false;
  }
  text.remove_prefix(length);
  return length > 0;
}

/// A kind and a size in bytes, such as "f8".
std::optional<element_type> sized_type(std::string_view text) noexcept {
  const std::size_t kind = npy_kind_letters.find(text.front());
  if (kind == std::string_view::npos) return std::nullopt;
  text.remove_prefix(1);
  skip_blanks(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  element_type type{static_cast<element_kind>(kind), 0};
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), text.data() + text.size(), type.size).ptr != end)
    return std::nullopt;
  if (!is_file_element(type) && type != half_type) return std::nullopt;
  return type;
}

std::optional<element_type> named_type(std::string_view text) {
  if (text.find(' ') != std::string_view::npos) return std::nullopt;
  const std::string word = fmt::format(" {} ", text);
  for (const auto& [type, words] : spellings) {
    if (words.find(word) != std::string_view::npos) return type;
  }
  return std::nullopt;
}

}  // namespace

std::optional<npy_dtype> parse_npy_dtype(std::string_view text) {
  char order = take_byte_order(text);
  const bool has_shape = take_unit_shape(text);
  if (has_shape) {
    skip_blanks(text);
    text = text.substr(0, text.find_last_not_of(" \t") + 1);
    if (const char again = take_byte_order(text); again != 0) {
      if (order != 0 && order != again) return std::nullopt;
      order = again;
    }
  }
  if (text.empty()) return std::nullopt;
  const bool foreign = order != 0 && order != '|' && order != npy_native_order;

  // A name takes no byte order, except that a native one after a shape is dropped.
  const bool may_be_name = text.size() == 1 || order == 0 || (has_shape && !foreign);
  std::optional<element_type> type = sized_type(text);
  if (!type && may_be_name) type = named_type(text);
  if (!type) return std::nullopt;
  return npy_dtype{*type, foreign};
}

}  // namespace twin::detail::io
