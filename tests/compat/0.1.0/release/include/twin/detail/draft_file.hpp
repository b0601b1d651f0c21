#pragma once
#include <filesystem>
#include <string>
#include <string_view>
#include <twin/attributes.hpp>
#include <twin/shape.hpp>
namespace twin::detail::io {
class TWIN_API draft_file {
 public:
  [[nodiscard]] static bool can_replace(const std::filesystem::path& path);
  draft_file(const std::filesystem::path& path, std::string subject);
  ~draft_file();
  draft_file(const draft_file&) = delete;
  draft_file& operator=(const draft_file&) = delete;
  void write(std::string_view bytes);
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
