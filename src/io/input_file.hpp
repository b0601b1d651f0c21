#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <twin/shape.hpp>

#include "base/text.hpp"
#include "io/descriptor.hpp"

struct gzFile_s;

namespace twin::detail::io {

/// The content of a file or a pipe, decompressed if it is gzipped. Every failure but std::bad_alloc
/// is a format_error that names the operation and the file.
class input_file {
 public:
  input_file(const std::filesystem::path& path, const char* operation, bool writable = false);
  ~input_file();

  input_file(const input_file&) = delete;
  input_file& operator=(const input_file&) = delete;

  /// The first few hundred bytes, which `read` gives as well.
  [[nodiscard]] std::string_view start() const noexcept { return start_; }
  [[nodiscard]] bool is_compressed() const noexcept { return compressed_; }

  /// Reads the next `bytes`, or fewer at the end, and returns how many.
  index read(void* to, index bytes);

  /// The number of bytes that `read` has given.
  [[nodiscard]] index position() const noexcept { return position_; }

  /// The size of a plain file, which allows `read_at`. Nothing for a pipe or a gzipped file.
  [[nodiscard]] std::optional<index> size() const noexcept;

  /// The descriptor of a plain file.
  [[nodiscard]] int number() const noexcept { return file_.get(); }

  /// As `read`, at an offset. Several threads may call it at once.
  index read_at(index offset, void* to, index bytes) const;

  /// The most bytes that the content can have, even if it is compressed.
  [[nodiscard]] index size_bound() const noexcept;

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    refuse_line(0, cause, std::forward<Arguments>(arguments)...);
  }

  /// Lines count from 1.
  template <class... Arguments>
  [[noreturn]] void refuse_line(index line, fmt::format_string<Arguments...> cause,
                                Arguments&&... arguments) const {
    throw_refusal(line, fmt::format(cause, std::forward<Arguments>(arguments)...));
  }

 private:
  struct gzip_closer {
    void operator()(gzFile_s* stream) const noexcept;
  };

  [[noreturn]] void throw_refusal(index line, const std::string& cause) const;
  void open_stream();
  index read_stream(char* to, index bytes);

  std::filesystem::path path_;
  const char* operation_;
  descriptor file_;
  std::unique_ptr<gzFile_s, gzip_closer> stream_;  ///< Null for a plain file.
  std::optional<index> size_on_disk_;
  bool compressed_ = false;
  std::string start_;
  index position_ = 0;
};

/// A piece of a file in quotes, for a message: cut short, with unprintable bytes escaped.
std::string excerpt(std::string_view text);

}  // namespace twin::detail::io
