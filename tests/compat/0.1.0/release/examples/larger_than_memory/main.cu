// Works on more data than the device may hold. One storage must fit on the device, so the field is
// kept as one array for each band of rows; the library evicts bands as others need the room.

#include <iostream>
#include <twin/twin.hpp>
#include <vector>

int main() try {
  constexpr twin::index bands = 16;
  constexpr twin::index rows = 256;
  constexpr twin::index columns = 1024;
  constexpr int passes = 2;

  const auto gpu = twin::default_device();
  if (gpu.kind() != twin::device_kind::cpu) {
    twin::set_memory_budget(gpu, 4 * rows * columns * sizeof(float));  // Room for four bands.
  }

  std::vector<twin::matrix<float>> field;
  for (twin::index band = 0; band < bands; ++band) {
    field.emplace_back(twin::shape{rows, columns}).set_label("field");
  }

  // Each pass adds an element's row number to it.
  for (int pass = 0; pass < passes; ++pass) {
    for (twin::index band = 0; band < bands; ++band) {
      const auto scope = field[band].read_write(gpu);
      const auto f = scope.view();
      twin::launch(gpu, {rows, columns}, [=] TWIN_KERNEL(twin::index i, twin::index j) {
        f(i, j) += static_cast<float>(band * rows + i);
      });
    }
  }

  double sum = 0;
  for (const auto& band : field) {
    for (const float value : band.read(twin::host)) sum += value;
  }
  constexpr twin::index all_rows = bands * rows;
  constexpr twin::index expected = passes * columns * all_rows * (all_rows - 1) / 2;
  std::cout << "device: " << gpu << "\nsum: " << static_cast<twin::index>(sum) << ", expected "
            << expected << "\nmoved: " << twin::stats() << '\n';
  return sum == expected ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << "larger_than_memory: " << failure.what() << '\n';
  return 1;
}
