// Array code on one array that the device cannot hold. The library runs each expression in tiles,
// and moves them while it computes.
//
//   larger_than_memory        128 MiB, with the device held to a budget of 64 MiB
//   larger_than_memory MIB    that many MiB, with all of the device's memory

#include <charconv>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <twin/twin.hpp>

namespace {

constexpr twin::index MiB = 1 << 20;
constexpr twin::index columns = 8192;

twin::index mebibytes_of(const std::string& text) {
  constexpr twin::index most = 1 << 20;  // The sum would overflow at a few times this.
  twin::index size = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, size).ptr != end || size < 1 || size > most) {
    throw std::invalid_argument("the size must be a number of MiB, from 1 to 1048576");
  }
  return size;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2) throw std::invalid_argument("the only argument is the array's size in MiB");
  const twin::index bytes = (argc > 1 ? mebibytes_of(argv[1]) : 128) * MiB;
  const auto gpu = twin::default_device();
  if (argc == 1 && gpu.kind() != twin::device_kind::cpu) twin::set_memory_budget(gpu, 64 * MiB);

  const auto start = std::chrono::steady_clock::now();
  const twin::index rows = bytes / (columns * twin::index{sizeof(std::int64_t)});
  const auto row = twin::arange<std::int64_t>(rows).reshape(twin::shape{rows, 1});
  const auto column = twin::arange<std::int64_t>(columns);

  const twin::matrix<std::int64_t> field({rows, columns});
  field += row + 2 * column;
  const std::int64_t sum = twin::sum(field - column).get();

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const std::int64_t expected = rows * columns / 2 * (rows - 1 + columns - 1);
  const std::int64_t corner = field.get(rows - 1, columns - 1);
  std::cout << "device: " << gpu << "\narray: " << bytes / MiB << " MiB\nsum: " << sum
            << ", expected " << expected << "\ntime: " << elapsed.count()
            << " s\nmoved: " << twin::stats() << '\n';
  return sum == expected && corner == rows - 1 + 2 * (columns - 1) ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << "larger_than_memory: " << failure.what() << '\n';
  return 1;
}
