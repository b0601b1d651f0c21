#pragma once

// The files that `dot` and `solve` read and write. A vector is handled as a matrix of one column.

#include <complex>
#include <twin/detail/file_errors.hpp>
#include <twin/sparse_io.hpp>

#include "commands.hpp"

namespace twin::cli {

/// The size above which `dot` maps a .npy file rather than hold it in memory.
index large_bytes(const request& asked);

inline bool is_large(index bytes, const request& asked) {
  return bytes > large_bytes(asked) ||
         !detail::io::has_room({&bytes, 1}, detail::type_of<std::uint8_t>, asked.limit);
}

/// A file that holds a vector or a matrix.
class operand {
 public:
  /// Reads the header, and throws unless the rank is 1 or 2.
  explicit operand(const std::string& path);

  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] const std::string& type() const noexcept { return file_.info().type; }
  [[nodiscard]] const extents& shape() const noexcept { return file_.info().shape; }
  [[nodiscard]] bool is_vector() const noexcept { return shape().size() == 1; }

  /// Whether it is a matrix that takes less memory as a sparse one.
  [[nodiscard]] bool is_sparse() const {
    return !is_vector() && detail::io::is_smaller_as_sparse(file_.info());
  }

  /// "a.mtx (3 x 4)".
  [[nodiscard]] std::string text() const;

  /// As in NumPy, an integer that meets a floating type is rounded to it.
  template <class T>
  matrix<T> read(const request& asked, progress_line& progress) {
    const vector<T> values = file_.read_flat<T>(options_for(asked, progress));
    values.set_label(path_);
    return values.reshape(shape()[0], is_vector() ? 1 : shape()[1]);
  }

  /// As `read`, but maps a large .npy file that can be used as it stands.
  template <class T>
  matrix<const T> map_or_read(const request& asked, progress_line& progress) {
    if (file_.info().format == file_format::npy && is_large(file_.info().bytes, asked)) {
      try {
        return is_vector() ? map_npy<const T, 1>(path_).reshape(shape()[0], 1)
                           : map_npy<const T, 2>(path_);
      } catch (const format_error& obstacle) {
        if (!detail::io::has_room(shape(), detail::type_of<T>, asked.limit)) {
          refuse_unmappable(detail::name_of(detail::type_of<T>), obstacle);
        }
      }
    }
    return read<T>(asked, progress);
  }

  template <class T>
  sparse_matrix<T> read_sparse(const request& asked, progress_line& progress) {
    return twin::read_sparse<T>(file_, options_for(asked, progress));
  }

 private:
  [[noreturn]] void refuse_unmappable(const std::string& wanted,
                                      const format_error& obstacle) const;

  [[nodiscard]] load_options options_for(const request& asked, progress_line& progress) const {
    return {.allow_rounding = true,
            .limit = asked.limit,
            .progress = progress.begin("reading " + path_)};
  }

  std::string path_;
  array_reader file_;
};

/// The type that two operands are worked on in: int32 if both are, int64 for other integers, single
/// precision if neither has more, and else double precision.
std::string common_type(const operand& a, const operand& b);

/// Calls `work(T())` with the floating type of that name. Any other name means double.
template <class Work>
result with_floating_type(const std::string& name, Work work) {
  if (name == "float32") return work(float());
  if (name == "complex64") return work(std::complex<float>());
  if (name == "complex128") return work(std::complex<double>());
  return work(double());
}

/// Calls `visit(row, column, value)` for each element.
template <class T, class Visit>
void for_each_element(const matrix<T>& a, Visit visit) {
  const auto values = a.read(host);
  const auto [rows, columns] = std::pair(a.extent(0), a.extent(1));
  for (index i = 0; i < rows && columns > 0; ++i) {
    for (index j = 0; j < columns; ++j) visit(i, j, values(i, j));
  }
}

/// The same for the stored entries.
template <class T, class Visit>
void for_each_element(const sparse_matrix<T>& a, const Visit& visit) {
  const auto starts = a.row_starts().read(host);
  const auto columns = a.column_indices().read(host);
  const auto values = a.values().read(host);
  for (index i = 0; i < a.shape()[0]; ++i) {
    for (index k = starts[i]; k < starts[i + 1]; ++k) visit(i, columns[k], values[k]);
  }
}

/// Saves a matrix under a shape of rank 0, 1 or 2.
template <class T>
void save_output(const std::string& path, const matrix<T>& values, const extents& shape,
                 progress_line& progress, bool coordinate = false) {
  const save_options options{.coordinate = coordinate,
                             .progress = progress.begin("writing " + path)};
  if (shape.empty()) {
    save(path, values.reshape(twin::shape<0>()), options);
  } else if (shape.size() == 1) {
    save(path, values.reshape(shape[0]), options);
  } else {
    save(path, values, options);
  }
}

/// `solve` by the iterative method that was asked for, of a system whose shapes fit.
result solve_iteratively(operand& left, std::optional<operand>& right, const request& asked,
                         progress_line& progress);

/// Runs `work`, and puts `files` before the message of an error that names none.
result blaming(const std::string& files, const std::function<result()>& work);

}  // namespace twin::cli
