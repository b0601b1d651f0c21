// A stable radix sort on several threads, least significant byte first.

#include <algorithm>
#include <array>
#include <span>
#include <twin/settings.hpp>
#include <utility>

#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "device/cpu/host_copy.hpp"
#include "memory/work_memory.hpp"
#include "ops/maths/functors.hpp"
#include "ops/sorting/sort_kernels.hpp"

namespace twin::detail {

namespace {

constexpr int digit_bits = 8;
constexpr int digits = 1 << digit_bits;
constexpr index elements_in_a_part = 32768;
constexpr index most_to_insert = 64;

template <class Key>
struct keyed_position {
  Key key;
  std::uint32_t position;
};

template <class T>
auto key_of(T x) {
  return maths::functor::sort_key(x);
}
template <class Key>
Key key_of(keyed_position<Key> x) {
  return x.key;
}

template <class T>
void insertion_sort(T* values, index count) {
  for (index i = 1; i < count; ++i) {
    for (index j = i; j > 0 && key_of(values[j]) < key_of(values[j - 1]); --j) {
      std::swap(values[j], values[j - 1]);
    }
  }
}

/// Moves the values to `to` in the order of one digit. Returns false, and moves nothing, if they
/// all have the same.
template <class T>
bool sort_by_digit(const T* from, T* to, index count, int shift) {
  constexpr index most_parts = 32;
  const index parts =
      std::clamp<index>(count / elements_in_a_part, 1, std::min<index>(thread_count(), most_parts));
  const auto digit_of = [shift](T x) { return key_of(x) >> shift & (digits - 1); };
  const auto edge = [&](index part) { return part == parts ? count : count / parts * part; };

  std::array<std::array<index, digits>, most_parts> slots;
  parallel_for(parts, [&](index part) {
    std::array<index, digits> tally{};
    for (index i = edge(part), end = edge(part + 1); i < end; ++i) ++tally[digit_of(from[i])];
    slots[part] = tally;
  });
  index placed = 0;
  for (int digit = 0; digit < digits; ++digit) {
    const index first = placed;
    for (auto& part : std::span(slots).first(parts)) placed += std::exchange(part[digit], placed);
    if (placed - first == count) return false;
  }
  parallel_for(parts, [&](index part) {
    std::array<index, digits> next = slots[part];
    for (index i = edge(part), end = edge(part + 1); i < end; ++i) {
      to[next[digit_of(from[i])]++] = from[i];
    }
  });
  return true;
}

/// Sorts `values` with the help of `spare`, and returns the one that holds the result.
template <class T>
std::byte* sort_dense(std::byte* values, std::byte* spare, index count, int bits) {
  if (count <= most_to_insert) {
    insertion_sort(reinterpret_cast<T*>(values), count);
    return values;
  }
  for (int shift = 0; shift < bits; shift += digit_bits) {
    if (sort_by_digit(reinterpret_cast<T*>(values), reinterpret_cast<T*>(spare), count, shift)) {
      std::swap(values, spare);
    }
  }
  return values;
}

/// `memory` has room for twice the row.
template <class Key>
void argsort_row(const argsort_job& job, index row, std::byte* memory) {
  using entry = keyed_position<Key>;
  const Key* const keys = reinterpret_cast<const Key*>(job.keys) + row * job.length;
  auto* const entries = reinterpret_cast<entry*>(memory);
  for (index i = 0; i < job.length; ++i) entries[i] = {keys[i], static_cast<std::uint32_t>(i)};
  const auto* const sorted = reinterpret_cast<const entry*>(
      sort_dense<entry>(memory, memory + job.length * sizeof(entry), job.length, job.key_bits));
  for (index i = 0; i < job.length; ++i) job.order[row * job.length + i] = sorted[i].position;
}

}  // namespace

void argsort_on_cpu(const op_call& call, const argsort_job& job) {
  const index parts = std::clamp<index>(job.rows * job.length / elements_in_a_part, 1,
                                        std::min<index>(job.rows, thread_count()));
  const index room = 4 * job.key_size * job.length;
  const work_memory memory(call.at, parts * room);
  run_on_cpu(call, [job, parts, room, spare = memory.data()] {
    const auto sort_row =
        job.key_size == 4 ? argsort_row<std::uint32_t> : argsort_row<std::uint64_t>;
    const index share = divide_up(job.rows, parts);
    parallel_for(parts, [&](index part) {
      for (index row = part * share; row < std::min(job.rows, (part + 1) * share); ++row) {
        sort_row(job, row, spare + part * room);
      }
    });
  });
}

void sort_on_cpu(const op_call& call, const vector_job& job) {
  const auto kernel = with_sorted_type(job.type, []<class T>(T) { return &sort_dense<T>; });
  const work_memory memory(call.at, job.bytes() * (job.output.is_dense() ? 1 : 2));
  run_on_cpu(call, [job, kernel, spare = memory.data()] {
    std::byte* const values = job.output.is_dense() ? job.output.data : spare + job.bytes();
    if (values != job.input.data) copy_on_host(job.copy(job.input, {values}));
    std::byte* const sorted = kernel(values, spare, job.count, static_cast<int>(8 * job.type.size));
    if (sorted != job.output.data) copy_on_host(job.copy({sorted}, job.output));
  });
}

}  // namespace twin::detail
