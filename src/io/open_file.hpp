#pragma once

#include <memory>
#include <twin/detail/sparse_core.hpp>
#include <twin/io.hpp>

#include "io/input_file.hpp"

namespace twin::detail::io {

/// The dense host memory that a file is read into. It has the file's shape, and starts as zeros.
struct load_target {
  element_type type;
  std::byte* data;
  geometry elements;
};

/// A file of one format, with its header read and its values still to come.
class open_file {
 public:
  virtual ~open_file() = default;

  open_file(const open_file&) = delete;
  open_file& operator=(const open_file&) = delete;

  [[nodiscard]] input_file& input() const noexcept { return *input_; }
  [[nodiscard]] const file_info& info() const noexcept { return info_; }

  /// The type of the file's own values.
  [[nodiscard]] element_type type() const noexcept { return type_; }

  /// The size of the file's array in `type`. Throws format_error if it overflows.
  [[nodiscard]] index bytes_in(element_type type) const;

  /// Throws format_error if the file is too short for what its header claims. Reads nothing.
  virtual void check_length() const = 0;

  /// Reads every value. The target is complex if the file is. Throws format_error.
  virtual void read(const load_target& target, const load_options& options) = 0;

  /// The same for a coordinate file whose extents and entries a sparse matrix can have. A file of
  /// another kind throws format_error.
  virtual sparse::csr read_entries(element_type type, const load_options& options,
                                   source_line where);

 protected:
  explicit open_file(std::unique_ptr<input_file> input) noexcept : input_(std::move(input)) {}

  /// Completes `info_` once it has the shape. Throws format_error if a dense file's size overflows.
  void set_type(element_type type);

  file_info info_;

 private:
  std::unique_ptr<input_file> input_;
  element_type type_;
};

/// Refuses, with advice, the files that people most often mistake for one of the two formats.
void refuse_lookalikes(const input_file& file);

/// Reads the header, in the format that the first bytes show. Throws format_error.
std::unique_ptr<open_file> open_by_content(const std::filesystem::path& path);

inline void tell_progress(const progress_callback& progress, index done, index total) {
  if (progress) progress(total > 0 ? static_cast<double>(done) / static_cast<double>(total) : 1);
}

}  // namespace twin::detail::io
