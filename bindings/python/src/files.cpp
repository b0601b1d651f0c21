// Matrix Market and .npy files.

#include <twin/sparse_io.hpp>

#include "binding.hpp"

namespace twin::python {

namespace {

/// Lets Ctrl-C end a long load or save.
progress_callback signal_watch(gil_released& unlocked) {
  return [&unlocked](double /*share*/) {
    unlocked.interrupt([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
  };
}

array_reader open_reader(const nb::bytes& name) {
  const std::string path = path_of(name);
  const gil_released unlocked;
  return array_reader(path);
}

nb::object read_values(array_reader& reader, nb::handle dtype, bool column_major,
                       bool allow_rounding, std::optional<index> limit) {
  const element_type type = type_of(dtype);
  const auto rank = static_cast<int>(reader.info().shape.size());
  const source_line where = caller_line();
  array_ref array;
  {
    gil_released unlocked;
    array = reader.read_untyped(
        type, rank, {layout_of(column_major), allow_rounding, limit, signal_watch(unlocked)},
        where);
  }
  return to_python(std::move(array));
}

void save_values(const nb::bytes& name, const array_handle& array, bool coordinate) {
  const std::string path = path_of(name);
  const source_line where = caller_line();
  gil_released unlocked;
  detail::io::save(path, array.ref, {.coordinate = coordinate, .progress = signal_watch(unlocked)},
                   where);
}

nb::object map_file(const nb::bytes& name, bool writable) {
  const std::string path = path_of(name);
  return to_python(run_unlocked([&](source_line where) {
                     return detail::io::map_npy(path, std::nullopt, std::nullopt, writable, where);
                   }),
                   writable);
}

nb::object create_file(const nb::bytes& name, const std::vector<index>& shape, nb::handle dtype,
                       bool column_major) {
  const std::string path = path_of(name);
  const element_type type = type_of(dtype);
  return to_python(run_unlocked([&](source_line where) {
    return detail::io::create_npy(path, type, shape, layout_of(column_major), where);
  }));
}

void flush_file(const array_handle& array) {
  run_unlocked([&](source_line where) { detail::io::flush(array.ref, where); });
}

detail::sparse::csr read_matrix(array_reader& reader, nb::handle dtype, bool allow_rounding,
                                std::optional<index> limit) {
  const element_type type = type_of(dtype);
  const source_line where = caller_line();
  gil_released unlocked;
  return reader.read_sparse_untyped(
      type, {layout::row_major, allow_rounding, limit, signal_watch(unlocked)}, where);
}

void save_matrix(const nb::bytes& name, const detail::sparse::csr& matrix) {
  const std::string path = path_of(name);
  const source_line where = caller_line();
  gil_released unlocked;
  detail::io::save(path, matrix, {.progress = signal_watch(unlocked)}, where);
}

}  // namespace

void add_files(nb::module_& core) {
  nb::class_<array_reader>(core, "Reader")
      .def("dtype", [](const array_reader& reader) { return reader.info().type; })
      .def("read", read_values, nb::arg(), nb::arg(), nb::arg(), nb::arg("limit").none())
      .def("read_sparse", read_matrix, nb::arg(), nb::arg(), nb::arg("limit").none());
  core.def("open_reader", open_reader);
  core.def("save", save_values);
  core.def("map_npy", map_file);
  core.def("create_npy", create_file);
  core.def("flush", flush_file);
  core.def("save_sparse", save_matrix);
}

}  // namespace twin::python
