#pragma once
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <twin/array.hpp>
#include <vector>
namespace twin {
enum class file_format : std::uint8_t { npy, matrix_market };
using progress_callback = std::function<void(double)>;
struct file_info {
  file_format format = file_format::npy;
  bool compressed = false;
  std::string type;  ///< NumPy's name for the element type, such as "float64".
  std::vector<index> shape;
  twin::layout layout = twin::layout::row_major;  ///< The order of a dense file's values.
  index bytes = 0;                                ///< The size of a dense array of `type`.
  index entries = 0;                              ///< The number of values that the file lists.
  int version = 0;  ///< Of .npy: 1, 2 or 3.
  bool coordinate = false;  ///< Of Matrix Market: whether entries come with their indices.
  std::string field;        ///< "real", "integer", "unsigned-integer", "complex" or "pattern".
  std::string symmetry;     ///< "general", "symmetric", "skew-symmetric" or "hermitian".
};
struct load_options {
  twin::layout layout = twin::layout::row_major;
  bool allow_rounding = false;
  std::optional<index> limit{};  // NOLINT(*-redundant-member-init): quiets -Wextra
  progress_callback progress{};  // NOLINT(*-redundant-member-init): quiets -Wextra
};
struct save_options {
  std::optional<file_format> format{};  // NOLINT(*-redundant-member-init): quiets -Wextra
  bool coordinate = false;
  progress_callback progress{};  // NOLINT(*-redundant-member-init): quiets -Wextra
};
namespace detail::io {
class open_file;
template <class T>
concept file_element =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, std::complex<float>> ||
    std::is_same_v<T, std::complex<double>>;
TWIN_API void save(const std::filesystem::path& path, const array_ref& array,
                   const save_options& options, source_line where);
}  // namespace detail::io
class TWIN_API array_reader {
 public:
  explicit array_reader(const std::filesystem::path& path);
  array_reader(array_reader&&) noexcept;
  array_reader& operator=(array_reader&&) noexcept;
  ~array_reader();
  [[nodiscard]] const file_info& info() const noexcept { return info_; }
  template <detail::io::file_element T, int Rank>
  [[nodiscard]] array<T, Rank> read(const load_options& options = {},
                                    source_line where = source_line()) {
    return array<T, Rank>(read_untyped(detail::type_of<T>, Rank, options, where));
  }
  template <detail::io::file_element T>
  [[nodiscard]] vector<T> read_flat(const load_options& options = {},
                                    source_line where = source_line()) {
    return vector<T>(read_untyped(detail::type_of<T>, std::nullopt, options, where));
  }
  void save_as(const std::filesystem::path& path, const load_options& loading = {},
               const save_options& saving = {}, source_line where = source_line());
  [[nodiscard]] detail::array_ref read_untyped(detail::element_type type, std::optional<int> rank,
                                               const load_options& options, source_line where);
 private:
  file_info info_;
  std::unique_ptr<detail::io::open_file> file_;
};
[[nodiscard]] inline file_info inspect(const std::filesystem::path& path) {
  return array_reader(path).info();
}
template <detail::io::file_element T, int Rank>
[[nodiscard]] array<T, Rank> load(const std::filesystem::path& path,
                                  const load_options& options = {},
                                  source_line where = source_line()) {
  return array_reader(path).read<T, Rank>(options, where);
}
TWIN_API file_format format_for(const std::filesystem::path& path);
template <class T, int Rank>
  requires detail::io::file_element<std::remove_cv_t<T>>
void save(const std::filesystem::path& path, const array<T, Rank>& values,
          const save_options& options = {}, source_line where = source_line()) {
  detail::io::save(path, values.ref(), options, where);
}
}  // namespace twin
