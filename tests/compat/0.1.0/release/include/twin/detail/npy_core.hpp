#pragma once
#include <filesystem>
#include <span>
#include <string>
#include <twin/attributes.hpp>
#include <twin/detail/element_type.hpp>
#include <twin/shape.hpp>
#include <vector>
namespace twin::detail::io {
struct npy_header {
  int version = 1;
  element_type type;
  bool foreign_byte_order = false;
  layout order = layout::row_major;
  std::vector<index> shape;
  index start = 0;  ///< The position of the first element in the file.
};
TWIN_API npy_header locate_npy(const std::filesystem::path& path, const char* operation);
TWIN_API void make_native(const npy_header& header, std::byte* elements, index count);
TWIN_API std::string npy_header_text(element_type type, std::span<const index> shape, layout order);
}  // namespace twin::detail::io
