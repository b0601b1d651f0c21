#pragma once

// NumPy's .npy format: a magic string, a version, the length of a header, the header, which is a
// Python dictionary with the keys 'descr', 'fortran_order' and 'shape', and then the elements.

#include <bit>
#include <optional>
#include <string_view>
#include <twin/detail/npy_core.hpp>

#include "io/open_file.hpp"
#include "io/output_file.hpp"

namespace twin::detail::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char npy_native_order = std::endian::native == std::endian::little ? '<' : '>';

/// The letter of each `element_kind`, in its order.
inline constexpr std::string_view npy_kind_letters = "biufc";

struct npy_dtype {
  element_type type;
  bool foreign_byte_order;
};

/// The type of a descriptor such as "<f8", "<d" or "float64", if it is one that a file may hold.
std::optional<npy_dtype> parse_npy_dtype(std::string_view text);

/// Reads up to the first element of a file that starts with the magic. Throws format_error.
npy_header read_npy_header(input_file& file);

std::unique_ptr<open_file> open_npy(std::unique_ptr<input_file> input);

/// The header of a plain file that starts with the magic, once it is known to have the right
/// length.
npy_header checked_npy_header(std::unique_ptr<input_file> input);

void write_npy(output_file& file, element_type type, std::byte* data, const geometry& elements,
               const save_options& options);

}  // namespace twin::detail::io
