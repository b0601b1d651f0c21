#include "ops/indexing/index_kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "memory/work_memory.hpp"
#include "ops/common/sent_result.hpp"
#include "ops/maths/conversions.hpp"

namespace twin::detail {

namespace {

/// Gives the number of its true elements.
index pack_group(const pack_job& job, index group) {
  const index begin = group * pack_job::words_in_a_group;
  const index end = std::min(begin + pack_job::words_in_a_group, divide_up(job.count, 64));
  index total = 0;
  for (index i = begin; i < end; ++i) {
    std::array<std::uint64_t, 8> eights{};
    std::memcpy(eights.data(), job.mask + 64 * i,
                unsigned_size(std::min<index>(64, job.count - 64 * i)));
    std::uint64_t word = 0;
    // The product has the lowest bit of each byte in its top byte.
    for (unsigned k = 0; k < 8; ++k)
      word |= maths::truths(eights[k]) * 0x0102040810204080 >> 56U << 8 * k;
    job.words[i] = word;
    job.counts[i] = total += std::popcount(word);
  }
  return total;
}

/// `insert(target)` says whether it is new.
template <class Insert>
void drop_earlier(const repeats_job& job, const Insert& insert) {
  const auto visit = [&](const auto* targets) {
    for (index i = job.count - 1; i >= 0; --i) {
      job.is_last[i] = insert(static_cast<std::uint64_t>(targets[i]));
    }
  };
  if (repeats_job::is_narrow(job.extent)) {
    visit(reinterpret_cast<const std::int32_t*>(job.targets));
  } else {
    visit(reinterpret_cast<const index*>(job.targets));
  }
}

}  // namespace

void pack_mask_on_cpu(const op_call& call, const pack_job& job) {
  run_on_cpu(call, [job] {
    constexpr index groups_in_a_part = 64;
    parallel_ranges(job.groups, groups_in_a_part, [&](index begin, index end) {
      for (index group = begin; group < end; ++group)
        job.starts[group + 1] = pack_group(job, group);
    });
    job.starts[0] = 0;
    std::partial_sum(job.starts, job.starts + job.groups + 1, job.starts);
    send_from_cpu(job.slot, reinterpret_cast<std::byte*>(job.starts + job.groups), sizeof(index));
    if (!pack_job::is_large(job.groups)) return;
    parallel_ranges(divide_up(job.count, 64), 65536, [&](index begin, index end) {
      for (index i = begin; i < end; ++i)
        job.counts[i] += job.starts[i / pack_job::words_in_a_group];
    });
  });
}

void keep_last_on_cpu(const op_call& call, const repeats_job& job) {
  // A bit for each possible target, or a hash table if that is smaller.
  const std::uint64_t slots = std::bit_ceil(2 * unsigned_size(job.count));
  const std::uint64_t bitmap = unsigned_size(divide_up(job.extent, 64));
  const work_memory memory(call.at, static_cast<index>(8 * std::min(slots, bitmap)));
  run_on_cpu(call, [=, words = reinterpret_cast<std::uint64_t*>(memory.data())] {
    std::fill_n(words, std::min(slots, bitmap), 0);
    if (bitmap <= slots) {
      drop_earlier(job, [&](std::uint64_t target) {
        const std::uint64_t bit = std::uint64_t{1} << target % 64;
        return (std::exchange(words[target / 64], words[target / 64] | bit) & bit) == 0;
      });
      return;
    }
    drop_earlier(job, [&](std::uint64_t target) {
      std::uint64_t at = target * 0x9E3779B97F4A7C15 >> std::countl_zero(slots - 1);
      while (words[at] != 0 && words[at] != target + 1) at = (at + 1) % slots;
      return std::exchange(words[at], target + 1) == 0;
    });
  });
}

}  // namespace twin::detail
