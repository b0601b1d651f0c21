#pragma once

// Arrays, each beside the plain array that it must always equal.

#include <array>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <twin/twin.hpp>
#include <vector>

#include "kernels.hpp"

namespace soak {

inline constexpr int thread_count = 8;
inline constexpr index columns = 64;
inline constexpr index least_rows = 64;
inline constexpr index most_rows = 96;
inline constexpr index most_bytes = most_rows * columns * index{sizeof(value)};

struct rectangle {
  index top = 0;
  index left = 0;
  index height = 0;
  index width = 0;
};

inline std::vector<value> counting(index count, value first) {
  std::vector<value> values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), first);
  return values;
}

struct model {
  model(index rows, value first, const twin::place& at)
      : plain(counting(rows * columns, first)),
        array(twin::matrix<value>::from(plain, {rows, columns}, at)) {}

  [[nodiscard]] rectangle whole() const { return {0, 0, std::ssize(plain) / columns, columns}; }

  std::vector<value> plain;
  std::vector<value> wrapped;  ///< The array's memory on the host, if that is the program's own.
  twin::matrix<value> array;
};

/// A rectangle of a model.
struct window {
  model* of;
  rectangle part;

  [[nodiscard]] twin::matrix<value> slice() const {
    return of->array.slice(twin::range{part.top, part.top + part.height},
                           twin::range{part.left, part.left + part.width});
  }

  [[nodiscard]] value& plain(index i, index j) const {
    return of->plain[static_cast<std::size_t>((part.top + i) * columns + part.left + j)];
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (index i = 0; i < part.height; ++i) {
      for (index j = 0; j < part.width; ++j) visit(i, j);
    }
  }

  [[nodiscard]] std::vector<value> plain_values() const {
    std::vector<value> values;
    for_each([&](index i, index j) { values.push_back(plain(i, j)); });
    return values;
  }

  void expect(index i, index j, value found) const {
    if (found == plain(i, j)) return;
    throw std::runtime_error("element (" + std::to_string(part.top + i) + ", " +
                             std::to_string(part.left + j) + ") is " + std::to_string(found) +
                             ", not " + std::to_string(plain(i, j)));
  }

  /// `found` is in row-major order.
  void expect(const std::vector<value>& found) const {
    auto next = found.begin();
    for_each([&](index i, index j) { expect(i, j, *next++); });
  }
};

/// An array that nothing writes, and its values in row-major order.
struct result {
  result(twin::matrix<value> made, std::vector<value> values)
      : array(std::move(made)), plain(std::move(values)) {}

  [[nodiscard]] value at(index i, index j) const {
    return plain[static_cast<std::size_t>(i * array.extent(1) + j)];
  }

  twin::matrix<value> array;
  std::vector<value> plain;
};

/// Where threads leave results for each other.
class result_shelf {
 public:
  static constexpr std::size_t size = 8;

  void put(std::size_t i, std::shared_ptr<const result> made) {
    const std::scoped_lock lock(slots_.at(i).mutex);
    slots_.at(i).held.swap(made);
  }

  [[nodiscard]] std::shared_ptr<const result> get(std::size_t i) {
    const std::scoped_lock lock(slots_.at(i).mutex);
    return slots_.at(i).held;
  }

 private:
  struct slot {
    std::mutex mutex;
    std::shared_ptr<const result> held;
  };
  std::array<slot, size> slots_;
};

/// What all threads use at once.
struct commons {
  static constexpr int constant_count = 8;
  static constexpr int divided_count = 4;

  /// With `vast_rows`, each thread also has that many rows of one more array.
  commons(std::vector<twin::device> used, index vast_rows) : devices(std::move(used)) {
    if (vast_rows > 0) vast.emplace(thread_count * vast_rows, 5, twin::host);
    for (int i = 0; i < constant_count; ++i) {
      constant.emplace_back(most_rows, 1000000 * (i + 1),
                            i % 2 == 0 ? twin::place(twin::host) : devices.front());
    }
    for (int i = 0; i < divided_count; ++i) divided.emplace_back(most_rows, 777 * i, twin::host);
  }

  /// The part of a divided array that is one thread's: some rows of one, some columns of the next.
  [[nodiscard]] window share(std::size_t which, int thread) {
    constexpr index height = most_rows / thread_count;
    constexpr index width = columns / thread_count;
    return {&divided[which], which % 2 == 0 ? rectangle{thread * height, 0, height, columns}
                                            : rectangle{0, thread * width, most_rows, width}};
  }

  [[nodiscard]] window vast_share(int thread) {
    const index height = vast->whole().height / thread_count;
    return {&*vast, {thread * height, 0, height, columns}};
  }

  std::vector<twin::device> devices;  ///< The default one first.
  std::vector<model> constant;
  std::vector<model> divided;
  std::optional<model> vast;
  result_shelf results;
};

}  // namespace soak
