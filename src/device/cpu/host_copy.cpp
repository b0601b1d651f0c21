#include "device/cpu/host_copy.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "base/sizes.hpp"
#include "base/thread_pool.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace twin::detail {

namespace {

using loop = strided_copy::loop;

constexpr index cache_line = 64;
constexpr index page = 4 * KiB;

/// Above this size a copy evicts its own output from the cache, so non-temporal stores win.
constexpr index min_streaming_bytes = 16 * MiB;

void stream_bytes(std::byte* to, const std::byte* from, index bytes) noexcept {
#ifdef __SSE2__
  const index head =
      std::min(bytes, static_cast<index>(-reinterpret_cast<std::uintptr_t>(to) % cache_line));
  std::memcpy(to, from, unsigned_size(head));
  index done = head;
  for (; done + cache_line <= bytes; done += cache_line) {
    // The processor's own prefetcher stops at the end of each page.
    if (done + page < bytes) __builtin_prefetch(from + done + page, 0, 2);
    const auto* source = reinterpret_cast<const __m128i*>(from + done);
    auto* target = reinterpret_cast<__m128i*>(to + done);
    for (int i = 0; i < 4; ++i) _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
  }
  std::memcpy(to + done, from + done, unsigned_size(bytes - done));
#else
  std::memcpy(to, from, unsigned_size(bytes));
#endif
}

void finish_streaming() noexcept {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

/// Calls `inner(from, to)` for each step of loops [d, end).
template <class Inner>
void for_each_step(const strided_copy& copy, int d, int end, const std::byte* from, std::byte* to,
                   const Inner& inner) noexcept {
  if (d == end) {
    inner(from, to);
    return;
  }
  const loop outer = copy.loops[d];
  for (index i = 0; i < outer.count; ++i) {
    for_each_step(copy, d + 1, end, from + i * outer.from_stride, to + i * outer.to_stride, inner);
  }
}

/// Runs the two innermost loops in tiles, so that a transposition uses whole cache lines on both
/// sides. With a `Run` above zero, each `memcpy` is a single load and store.
template <index Run>
void copy_tiles(const strided_copy& copy, index tile) noexcept {
  const loop rows = copy.loops[copy.rank - 2];
  const loop columns = copy.loops[copy.rank - 1];
  const std::size_t run = unsigned_size(Run > 0 ? Run : copy.run);
  for_each_step(
      copy, 0, copy.rank - 2, copy.from, copy.to, [=](const std::byte* from, std::byte* to) {
        for (index top = 0; top < rows.count; top += tile) {
          for (index left = 0; left < columns.count; left += tile) {
            const index right = std::min(left + tile, columns.count);
            for (index i = top; i < std::min(top + tile, rows.count); ++i) {
              const std::byte* source = from + i * rows.from_stride;
              std::byte* target = to + i * rows.to_stride;
              for (index j = left; j < right; ++j) {
                std::memcpy(target + j * columns.to_stride, source + j * columns.from_stride, run);
              }
            }
          }
        }
      });
}

/// The innermost loop, if each of its stores misses the cache. Prefetching the lines lets
/// their misses overlap, which stores alone do not.
void spread_runs(const strided_copy& copy) noexcept {
  constexpr index lead = 32;
  const loop inner = copy.loops[copy.rank - 1];
  for_each_step(copy, 0, copy.rank - 1, copy.from, copy.to,
                [&](const std::byte* from, std::byte* to) {
                  for (index i = 0; i < inner.count; ++i) {
                    if (i + lead < inner.count)
                      __builtin_prefetch(to + (i + lead) * inner.to_stride, 0, 2);
                    copy_element(to + i * inner.to_stride, from + i * inner.from_stride, copy.run);
                  }
                });
}

void copy_short_runs(strided_copy copy) noexcept {
  while (copy.rank < 2) {
    copy.add_loop(1, 0, 0);
    std::rotate(copy.loops.begin(), copy.loops.begin() + copy.rank - 1,
                copy.loops.begin() + copy.rank);
  }
  // Tile the loop with the target's smallest stride together with the one with the source's.
  const auto last = copy.loops.begin() + copy.rank - 1;
  const auto step = [](const loop& each) {
    return each.count > 1 ? std::abs(each.from_stride) : std::numeric_limits<index>::max();
  };
  const auto closest = std::ranges::min_element(copy.loops.begin(), last, {}, step);
  const bool transposing = step(*closest) < step(*last);
  if (!transposing && std::abs(last->to_stride) > 2 * cache_line) {
    spread_runs(copy);
    return;
  }
  if (transposing) std::iter_swap(closest, last - 1);
  const index tile = transposing ? 32 : std::max(last->count, (last - 1)->count);

  switch (copy.run) {
    case 1:
      copy_tiles<1>(copy, tile);
      break;
    case 2:
      copy_tiles<2>(copy, tile);
      break;
    case 4:
      copy_tiles<4>(copy, tile);
      break;
    case 8:
      copy_tiles<8>(copy, tile);
      break;
    case 16:
      copy_tiles<16>(copy, tile);
      break;
    default:
      copy_tiles<0>(copy, tile);
      break;
  }
}

/// A short run costs a cache line whatever its length, so fewer bytes of them make a thread's
/// share.
index bytes_per_thread(const strided_copy& copy) noexcept {
  return 256 * KiB / cache_line * std::min(copy.run, cache_line);
}

void fill_run(std::byte* to, index bytes, std::span<const std::byte> value) noexcept {
  // Doubling stops at a block that stays in the cache.
  index block = std::ssize(value);
  std::memcpy(to, value.data(), value.size());
  for (index done = block; done < bytes;) {
    const index more = std::min(block, bytes - done);
    std::memcpy(to + done, to, unsigned_size(more));
    done += more;
    if (done <= 16 * KiB) block = done;
  }
}

}  // namespace

void copy_here(const strided_copy& copy, stores how) noexcept {
  if (copy.run == 0) return;
  if (copy.rank > 0 && copy.run < cache_line) {
    copy_short_runs(copy);
    return;
  }
  const bool stream = how == stores::streaming && copy.run >= 8 * cache_line;
  for_each_step(copy, 0, copy.rank, copy.from, copy.to, [&](const std::byte* from, std::byte* to) {
    if (stream) {
      stream_bytes(to, from, copy.run);
    } else {
      std::memcpy(to, from, unsigned_size(copy.run));
    }
  });
  if (stream) finish_streaming();
}

void copy_on_host(const strided_copy& copy) {
  const strided_copy whole = collapsed(copy);
  const index bytes = whole.bytes();
  if (bytes <= 4 * bytes_per_thread(whole)) {
    copy_here(whole);
    return;
  }
  const stores how = bytes >= min_streaming_bytes ? stores::streaming : stores::cached;
  const chunking chunks(whole, std::clamp(bytes / 64, bytes_per_thread(whole), 4 * MiB));
  parallel_for(chunks.count(), [&](index i) { copy_here(chunks[i], how); });
}

void fill_on_host(const strided_copy& target, std::span<const std::byte> value) {
  if (target.run == 0) return;
  const index size = std::ssize(value);
  const chunking chunks(target, round_up(4 * bytes_per_thread(target), size));
  parallel_for(chunks.count(), [&](index i) {
    const strided_copy chunk = chunks[i];
    for_each_step(chunk, 0, chunk.rank, chunk.from, chunk.to, [&](const std::byte*, std::byte* to) {
      if (size == 1) {
        std::memset(to, static_cast<int>(value[0]), unsigned_size(chunk.run));
      } else {
        fill_run(to, chunk.run, value);
      }
    });
  });
}

}  // namespace twin::detail
