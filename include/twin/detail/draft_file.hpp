#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <twin/attributes.hpp>
#include <twin/shape.hpp>

namespace twin::detail::io {

/// A new file that takes the place of a path at `commit`, and otherwise goes with this object. It
/// takes over the owner and permissions of the file that it replaces, and follows symbolic links.
class TWIN_API draft_file {
 public:
  /// False for a folder, a pipe, a device, or the name of an open descriptor such as /dev/stdout.
  [[nodiscard]] static bool can_replace(const std::filesystem::path& path);

  /// Every failure is a format_error that reads "`subject`: cause".
  draft_file(const std::filesystem::path& path, std::string subject);
  ~draft_file();

  draft_file(const draft_file&) = delete;
  draft_file& operator=(const draft_file&) = delete;

  [[nodiscard]] const std::string& subject() const noexcept { return subject_; }

  void write(std::string_view bytes);

  /// Fills it with zeros up to `size` bytes, takes room for them where the file system allows, and
  /// gives a descriptor to map it by.
  [[nodiscard]] int extend(index size);

  /// Takes room for `size` bytes in all, where the file system allows, and gives an absolute name
  /// by which other processes can write the rest.
  [[nodiscard]] std::filesystem::path share(index size);

  void commit();

 private:
  void require(bool succeeded) const;
  void open_beside_target();
  void flush_and_name();

  std::string subject_;
  std::filesystem::path target_;
  std::filesystem::path name_;  ///< Empty while the new file has none.
  int file_ = -1;
};

}  // namespace twin::detail::io
