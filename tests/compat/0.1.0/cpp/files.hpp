#pragma once

// Files: those that this program writes, and those that the release wrote.

#include "expect.hpp"

inline void use_files() {
  const auto a = grid::from({{0.1, 0}, {0, 4}});
  double done = 0;
  const twin::progress_callback progress = [&](double share) { done = share; };
  twin::save_options saving;
  saving.format = twin::file_format::matrix_market;
  saving.coordinate = true;
  saving.progress = progress;
  twin::save("a.gz", a, saving);
  const twin::file_info info = twin::inspect("a.gz");
  expect(done == 1 && info.format == twin::file_format::matrix_market && info.compressed);
  expect(info.type == "float64" && info.shape == std::vector<twin::index>{2, 2});
  expect(info.bytes == 32 && info.entries == 2 && info.coordinate);
  expect(info.field == "real" && info.symmetry == "general");

  twin::array_reader reader("a.gz");
  twin::array_reader moved(std::move(reader));
  moved.save_as("a.npy");
  reader = twin::array_reader("a.npy");
  expect(reader.info().version == 1 && twin::format_for("a.npy") == twin::file_format::npy);
  expect(holds(reader.read_flat<double>(), {0.1, 0, 0, 4}));

  twin::load_options loading;
  loading.layout = twin::layout::column_major;
  loading.allow_rounding = true;
  loading.progress = progress;
  const auto rounded = twin::array_reader("a.npy").read<float, 2>(loading);
  expect(holds(rounded, {0.1f, 0, 0, 4}) && rounded.layout() == twin::layout::column_major);
  loading.limit = 8;
  expect(throws<twin::format_error>([&] { (void)twin::load<double, 2>("a.npy", loading); }));
}

template <class T>
bool has_stored(const std::filesystem::path& path, const std::vector<T>& values) {
  const auto loaded = twin::load<T, 2>(path);
  return loaded.shape() == twin::shape(2, 3) && loaded.to_vector() == values;
}

/// python/stored.py wrote these.
inline void open_stored_files(const std::filesystem::path& data) {
  for (const std::string form : {".npy", ".npy.gz", "_f.npy", ".mtx", ".mtx.gz", "_sparse.mtx"}) {
    expect(has_stored<double>(data / ("float64" + form), {0.1, 0, -2.5, 1e300, 5e-324, 0}));
    expect(has_stored<twin::index>(data / ("int64" + form), {1, 0, -2, (1LL << 62) + 1, 5, 0}));
    expect(has_stored<complex>(data / ("complex128" + form), {{1, 2}, 0, {0, -0.1}, 3, 4, 0}));
  }
  expect(twin::inspect(data / "float64_f.npy").layout == twin::layout::column_major);
}
