#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

#include "base/sizes.hpp"
#include "io/npy.hpp"

namespace twin::detail::io {

namespace {

/// Reads the few Python literals that the header of an array of numbers has.
class dictionary_parser {
 public:
  dictionary_parser(const input_file& file, std::string_view text) : file_(&file), rest_(text) {}

  void parse(npy_header& header) {
    std::vector<std::string_view> missing{"descr", "fortran_order", "shape"};
    expect("{");
    while (!take("}")) {
      const std::string_view key = string();
      if (std::erase(missing, key) == 0) {
        file_->refuse("its header has an unknown or repeated key, {}", excerpt(key));
      }
      expect(":");
      if (key == "descr") {
        descriptor(header);
      } else if (key == "shape") {
        header.shape = shape();
      } else {
        header.order = boolean() ? layout::column_major : layout::row_major;
      }
      if (!next_is("}")) expect(",");
    }
    skip_space();
    if (!rest_.empty()) unexpected("its end");
    if (!missing.empty()) file_->refuse("its header has no '{}'", missing.front());
  }

 private:
  void skip_space() {
    constexpr std::string_view space(" \t\r\n\0", 5);
    rest_.remove_prefix(std::min(rest_.find_first_not_of(space), rest_.size()));
  }

  bool next_is(std::string_view word) {
    skip_space();
    return rest_.starts_with(word);
  }

  bool take(std::string_view word) {
    if (!next_is(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) unexpected(excerpt(word));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    file_->refuse("its header is damaged: expected {}, got {}", wanted, excerpt(rest_));
  }

  std::string_view string() {
    take("u");  // Python 2 marks Unicode strings.
    const bool opens = next_is("'") || next_is("\"");
    const std::size_t close = opens ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (close == std::string_view::npos) unexpected("a string");
    const std::string_view text = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return text;
  }

  bool boolean() {
    if (take("True")) return true;
    if (!take("False")) unexpected("True or False");
    return false;
  }

  std::vector<index> shape() {
    std::vector<index> extents;
    expect("(");
    while (!take(")")) {
      index extent = 0;
      const auto [stop, problem] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (problem != std::errc() || extent < 0) unexpected("an extent from 0 to 2^63 - 1");
      rest_ = {stop, rest_.data() + rest_.size()};
      take("L");  // Python 2 marks long integers.
      extents.push_back(extent);
      if (!next_is(")")) expect(",");
    }
    return extents;
  }

  /// NumPy also takes a tuple of a type and the shape of a subarray, which must have one element.
  void descriptor(npy_header& header) {
    int tuples = 0;
    while (take("(")) ++tuples;
    if (next_is("[")) refuse_structured();
    const std::string_view text = string();
    for (; tuples > 0; --tuples) {
      if (take(",") && !take("1")) {
        if (!next_is("(") || std::ranges::any_of(shape(), [](index n) { return n != 1; })) {
          refuse_structured();
        }
      }
      take(",");
      if (!take(")")) refuse_structured();
    }

    const std::optional<npy_dtype> dtype = parse_npy_dtype(text);
    if (!dtype) refuse_dtype(text);
    header.type = dtype->type;
    header.foreign_byte_order = dtype->foreign_byte_order;
  }

  [[noreturn]] void refuse_structured() const {
    file_->refuse("it has a structured dtype; save each field as an array of numbers");
  }

  [[noreturn]] void refuse_dtype(std::string_view text) const {
    if (text.substr(0, 2).find('O') != std::string_view::npos || text.starts_with("object")) {
      file_->refuse("it holds pickled Python objects, not numbers");
    }
    file_->refuse(
        "its dtype {} is not bool, an integer, float16 to float64, complex64 or complex128",
        excerpt(text));
  }

  const input_file* file_;
  std::string_view rest_;
};

std::string read_exactly(input_file& file, index bytes) {
  std::string text(unsigned_size(bytes), '\0');
  if (file.read(text.data(), bytes) < bytes) {
    file.refuse("the file is truncated: it ends within its header, after {} bytes",
                file.position());
  }
  return text;
}

}  // namespace

npy_header read_npy_header(input_file& file) {
  constexpr index longest_header = MiB;
  const std::string lead = read_exactly(file, std::ssize(npy_magic) + 2);
  npy_header header{.version = static_cast<unsigned char>(lead[npy_magic.size()])};
  const int minor = static_cast<unsigned char>(lead.back());
  if (header.version < 1 || header.version > 3 || minor != 0) {
    file.refuse("expected .npy version 1.0, 2.0 or 3.0, got {}.{}", header.version, minor);
  }

  const std::string length_bytes = read_exactly(file, header.version == 1 ? 2 : 4);
  index length = 0;
  for (const char byte : length_bytes | std::views::reverse) {
    length = length * 256 + static_cast<unsigned char>(byte);
  }
  if (length > longest_header) {
    file.refuse("it claims a header of {}, and the most is {}", bytes_text(length),
                bytes_text(longest_header));
  }
  const std::string text = read_exactly(file, length);
  dictionary_parser(file, text).parse(header);
  header.start = file.position();
  return header;
}

std::string npy_header_text(element_type type, std::span<const index> shape, layout order) {
  std::string extents;
  for (const index extent : shape) {
    extents += fmt::format("{}{}", extents.empty() ? "" : ", ", extent);
  }
  if (shape.size() == 1) extents += ',';
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}), }}",
                                 type.size == 1 ? '|' : npy_native_order,
                                 npy_kind_letters[static_cast<std::size_t>(type.kind)], type.size,
                                 order == layout::column_major ? "True" : "False", extents);

  // The elements start at a multiple of 64 bytes, after spaces and a newline.
  constexpr index lead = std::ssize(npy_magic) + 4;
  const index length = round_up(lead + std::ssize(text) + 1, 64) - lead;
  text.resize(unsigned_size(length - 1), ' ');
  const std::array<char, 4> numbers{1, 0, static_cast<char>(length % 256),
                                    static_cast<char>(length / 256)};
  return std::string(npy_magic) + std::string(numbers.data(), numbers.size()) + text + '\n';
}

}  // namespace twin::detail::io
