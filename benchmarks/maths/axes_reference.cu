#include <algorithm>
#include <cmath>

#include "elementwise/plain_kernels.cuh"
#include "harness/cuda.hpp"
#include "maths/axes_reference.hpp"

namespace bench {

namespace {

using index = std::int64_t;

/// What every statistic of some elements follows from.
struct tally {
  double sum = 0;
  double squares = 0;
  float greatest = -INFINITY;
  index position = 0;  ///< Of the first greatest.

  __device__ void add(const tally& other) {
    sum += other.sum;
    squares += other.squares;
    if (other.greatest > greatest || (other.greatest == greatest && other.position < position)) {
      greatest = other.greatest;
      position = other.position;
    }
  }
};

/// Each of `results` comes from `length` elements, which `parts` threads share.
struct problem {
  strided kept;     ///< The first element of each result's input.
  strided reduced;  ///< The way from there to the others.
  index results;
  index length;
  index parts;
};

/// The offset of element `i` in logical row-major order.
__device__ index offset_of(const strided& a, index i) {
  const index plane = i / a.extents[2];
  return plane / a.extents[1] * a.strides[0] + plane % a.extents[1] * a.strides[1] +
         i % a.extents[2] * a.strides[2];
}

__device__ tally tally_of(const problem& p, index result, index part) {
  const float* first = static_cast<const float*>(p.kept.data) + offset_of(p.kept, result);
  tally all;
  for (index i = part; i < p.length; i += p.parts) {
    const float x = first[offset_of(p.reduced, i)];
    all.add({x, static_cast<double>(x) * x, x, i});
  }
  return all;
}

__global__ void tally_parts_kernel(problem p, tally* parts) {
  for_each_below(p.results * p.parts,
                 [&](index i) { parts[i] = tally_of(p, i / p.parts, i % p.parts); });
}

__device__ bool agrees(const tally& all, double count, statistic what, const void* data, index at) {
  if (what == statistic::argmax) return static_cast<const index*>(data)[at] == all.position;
  const double found = static_cast<const float*>(data)[at];
  const auto is_near = [&](double expected, double scale) {
    return fabs(found - expected) <= 1e-6 * scale;
  };
  const double norm = sqrt(all.squares);
  const double mean = all.sum / count;
  if (what == statistic::max) return found == all.greatest;
  if (what == statistic::sum) return is_near(all.sum, fabs(all.sum) + norm);
  if (what == statistic::mean) return is_near(mean, fabs(mean) + norm / count);
  if (what == statistic::norm) return is_near(norm, norm);
  return is_near(all.squares / count - mean * mean, all.squares / count);
}

/// With no `parts`, each thread tallies a whole result itself.
__global__ void agrees_kernel(problem p, const tally* parts, statistic what, strided found,
                              bool* failed) {
  for_each_below(p.results, [&](index result) {
    tally all = parts ? tally() : tally_of(p, result, 0);
    for (index i = 0; parts && i < p.parts; ++i) all.add(parts[result * p.parts + i]);
    if (!agrees(all, static_cast<double>(p.length), what, found.data, offset_of(found, result))) {
      *failed = true;
    }
  });
}

}  // namespace

bool reduces_to(const strided& input, statistic what, const strided& found) {
  problem p{.kept = input, .reduced = input, .results = 1, .length = 1, .parts = 1};
  for (int d = 0; d < 3; ++d) {
    if (found.extents[d] != 1 && found.extents[d] != input.extents[d]) return false;
    (found.extents[d] == 1 ? p.kept : p.reduced).extents[d] = 1;
    p.results *= p.kept.extents[d];
    p.length *= p.reduced.extents[d];
  }
  p.parts = std::clamp<index>(blocks * threads / p.results, 1, 8192);
  if (p.parts == 1) return !result_of<bool>(agrees_kernel, p, nullptr, what, found);

  const auto parts = device_memory<tally>(p.results * p.parts);
  tally_parts_kernel<<<blocks, threads>>>(p, parts.get());
  return !result_of<bool>(agrees_kernel, p, parts.get(), what, found);
}

}  // namespace bench
