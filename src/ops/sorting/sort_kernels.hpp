#pragma once

#include <twin/error.hpp>

#include "ops/common/kernel_table.hpp"
#include "ops/common/vector_job.hpp"

namespace twin::detail {

/// The stable ascending order of each row of dense unsigned keys, which it may overwrite.
struct argsort_job {
  /// Positions within a row have 32 bits.
  static constexpr index longest_row = (index{1} << 32) - 1;

  std::byte* keys;
  index key_size;  ///< 4 or 8.
  int key_bits;    ///< The lower ones, which are all that differ.
  index rows;
  index length;
  index* order;
};

// Each enqueues its job at the place of the call, and takes what scratch memory it needs first.

/// Ascending, of at least two int32, int64, floats or doubles.
void sort_on_cpu(const op_call& call, const vector_job& job);
void argsort_on_cpu(const op_call& call, const argsort_job& job);

struct sort_kernel_set {
  decltype(&sort_on_cpu) sort = sort_on_cpu;
  decltype(&argsort_on_cpu) argsort = argsort_on_cpu;
};

using sort_kernels = kernel_table<const sort_kernel_set>;

/// Gives `use(T{})` for the type of a `sort`. Throws shape_error for any other.
template <class Use>
auto with_sorted_type(element_type type, const Use& use) {
  if (type == type_of<std::int32_t>) return use(std::int32_t{});
  if (type == type_of<std::int64_t>) return use(std::int64_t{});
  if (type == type_of<float>) return use(float{});
  if (type == type_of<double>) return use(double{});
  throw shape_error("twin: there is no kernel that sorts " + name_of(type));
}

}  // namespace twin::detail
