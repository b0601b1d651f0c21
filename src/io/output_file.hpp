#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <twin/detail/draft_file.hpp>

#include "io/descriptor.hpp"

struct z_stream_s;

namespace twin::detail::io {

/// A file, gzipped if asked, that appears under its name at `commit`, whole, or not at all. What a
/// draft cannot replace is written directly.
class output_file {
 public:
  /// Every failure is a format_error that reads "`subject`: cause".
  output_file(const std::filesystem::path& path, bool compressed, std::string subject);

  void write(std::string_view bytes);
  void commit();

 private:
  struct deflate_closer {
    void operator()(z_stream_s* stream) const noexcept;
  };

  void write_plain(std::string_view bytes);
  void compress(std::string_view bytes, int flush);

  std::string subject_;
  std::optional<draft_file> draft_;
  descriptor direct_;  ///< Open if there is no draft.
  std::unique_ptr<z_stream_s, deflate_closer> deflater_;
  std::string deflated_;
};

}  // namespace twin::detail::io
