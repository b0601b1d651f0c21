#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <twin/device.hpp>
#include <twin/shape.hpp>
#include <vector>

namespace twin_test {

/// A seeded random program over a few arrays: views of every kind, scopes that stay open, kernels
/// on several streams, and the calls chosen here.
struct program_options {
  std::uint64_t seed = 1;
  int steps = 200;
  std::vector<twin::device> devices;  ///< At most seven. The first is the current place.
  twin::index most_elements = 200;    ///< Of one array.

  /// If not 0, the arrays exceed the budget, and no view's box has more elements than this. Then a
  /// call may be refused for want of room, and moves are not counted.
  twin::index most_viewed = 0;

  bool elements = true;  ///< `get` and `set`.
  bool copies = true;    ///< `copy`, `clone`, `resize` and `fill` with no place.
  bool moves = true;     ///< `prefetch`, `force_copy_to` and `release`.
  bool exchanges = false;

  /// If these are set, calls between the two may throw device_error and out_of_memory.
  std::function<void()> begin_failures;
  std::function<void()> end_failures;

  /// Whether data may be lost, so that reads may throw to the end. None may give a wrong value.
  bool may_lose_data = false;
};

struct program_result {
  std::string mismatch;  ///< Empty, or what went wrong and the steps that led to it.
  int exact_counts = 0;  ///< Transfers whose size, not zero, was predicted to the byte.
  int refusals = 0;      ///< Conflicts that threw access_error, as they must.
  int failed_calls = 0;
  int without_room = 0;  ///< Calls that were refused as the arrays exceed the budget.
  int swapped = 0;       ///< Exchanges that wrote to a device.
  int logged = 0;        ///< The other exchanges.
};

/// Runs the program beside a plain array, and compares values, bytes moved, status and errors.
/// Waits for all its work, and holds no memory afterwards.
program_result run_program(const program_options& options);

}  // namespace twin_test
