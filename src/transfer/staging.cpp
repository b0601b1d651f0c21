#include "transfer/staging.hpp"

#include <algorithm>
#include <bit>
#include <twin/settings.hpp>

#include "base/sizes.hpp"
#include "base/spin_mutex.hpp"
#include "base/thread_pool.hpp"
#include "device/cpu/host_copy.hpp"
#include "memory/device_block.hpp"
#include "memory/host_block.hpp"
#include "transfer/direct.hpp"

namespace twin::detail {

namespace {

// Measured on Xeons with 2 MiB of L2 a core. The link pauses for about 3 us between chunks, so they
// should be long; but the first and the last of each thread overlap with nothing.
constexpr index min_chunk_bytes = 256 * KiB;
constexpr index max_chunk_bytes = 2 * MiB;
constexpr index peer_chunk_bytes = 4 * MiB;

/// More threads than these only contend for the memory bus. An upload needs more, as a core reads
/// the caller's 4 KiB pages more slowly than it writes them.
constexpr int max_upload_threads = 12;
constexpr int max_download_threads = 8;

/// Non-temporal stores. DMA reads dirty cache lines at a third of its bandwidth, and in a download
/// the threads would contend for the cache lines of the target.
constexpr stores staging_stores = stores::streaming;

/// Waking another thread pays off above this many bytes for each.
constexpr index bytes_per_thread = 2 * MiB;

/// One staging buffer. If it cannot be pinned, the driver makes a blocking pageable copy.
class staging_buffer {
 public:
  /// Gets the memory, at the first call. May wait.
  void reserve(index bytes, const queue& on) {
    if (block_) return;
    block_ = host_block(bytes);
    block_.pin(on.device(), pin_limit::ignored);
  }

  /// Waits until the last chunk has left the buffer. Says whether the host had to wait.
  bool await() {
    const bool busy = !last_use_.poll();
    block_.wait_for_uses();
    return busy;
  }

  [[nodiscard]] std::byte* data() const noexcept { return block_.data(); }
  [[nodiscard]] const fence& last_use() const noexcept { return last_use_; }

  /// Copies a chunk between this buffer, which replaces the side `staged`, and `on`'s device.
  void transfer_chunk(const strided_copy& chunk, side staged, const queue& on) {
    const strided_copy copy = with_packed(chunk, staged, data());
    if (block_.pin(on.device(), pin_limit::ignored)) {
      const bool up = staged == side::from;
      copy_directly(copy, up ? memory_kind::pinned : memory_kind::device,
                    up ? memory_kind::device : memory_kind::pinned, on);
    } else {
      transfer_unpinned(chunk, staged, on);
    }
    last_use_ = on.marked_fence();
    block_.keep_until(last_use_);
  }

 private:
  void transfer_unpinned(const strided_copy& chunk, side staged, const queue& on) const {
    const scratch packed(on, device_block::outside_budget(on, chunk.bytes()));
    const dma_copy::end host{memory_kind::pageable, data()};
    const dma_copy::end device{memory_kind::device, packed.data()};
    const strided_copy on_device = with_packed(chunk, staged, packed.data());
    backend& driver = on.device().driver();
    if (staged == side::from) {
      driver.dma(on.handle(), {host, device, chunk.bytes()});
      on.synchronize();
      copy_directly(on_device, memory_kind::device, memory_kind::device, on);
    } else {
      copy_directly(on_device, memory_kind::device, memory_kind::device, on);
      driver.dma(on.handle(), {device, host, chunk.bytes()});
      on.synchronize();
    }
  }

  host_block block_;
  fence last_use_;
};

/// Hands out the chunks of one copy to the threads that stage it.
class chunk_queue {
 public:
  chunk_queue(const strided_copy& copy, side host, int max_threads)
      : chunk_queue(collapsed(copy, host), max_threads) {}

  [[nodiscard]] index chunk_bytes() const noexcept { return chunks_.chunk_bytes(); }

  std::optional<strided_copy> next() noexcept {
    const index i = next_++;
    return i < chunks_.count() ? std::optional(chunks_[i]) : std::nullopt;
  }

  /// Serialises driver calls on a spin lock. On the driver's own mutex the threads would sleep, and
  /// one wake-up for each chunk can halve the bandwidth.
  [[nodiscard]] std::unique_lock<spin_mutex> lock_driver() {
    return std::unique_lock(driver_mutex_);
  }

  /// Runs `work` on each thread. If one throws, the others find no more chunks.
  void run_on_threads(const std::function<void()>& work) {
    next_ = 0;
    parallel_for(std::min<index>(threads_, chunks_.count()), [&](index /*thread*/) {
      try {
        work();
      } catch (...) {
        next_ = chunks_.count();
        throw;
      }
    });
  }

 private:
  chunk_queue(const strided_copy& whole, int max_threads)
      : threads_(
            std::clamp<index>(divide_up(whole.bytes(), equivalent_bytes(bytes_per_thread, whole)),
                              1, std::min(thread_count(), max_threads))),
        chunks_(whole, std::clamp(static_cast<index>(std::bit_floor(
                                      unsigned_size(whole.bytes() / (2 * threads_)))),
                                  equivalent_bytes(min_chunk_bytes, whole),
                                  threads_ > 1 ? max_chunk_bytes : min_chunk_bytes)) {}

  /// The bytes of `copy` that take as long as `dense_bytes` would: a short run costs a cache line.
  static index equivalent_bytes(index dense_bytes, const strided_copy& copy) noexcept {
    return dense_bytes / 64 * std::min<index>(copy.run, 64);
  }

  index threads_;
  chunking chunks_;
  std::atomic<index> next_{0};
  spin_mutex driver_mutex_;
};

}  // namespace

progress staged_upload(const strided_copy& copy, const queue& on) {
  chunk_queue chunks(copy, side::from, max_upload_threads);
  std::atomic<bool> waited{false};
  write_in_steps(on, [&](std::atomic<bool>& wrote) {
    chunks.run_on_threads([&] {
      std::array<staging_buffer, 2> buffers;
      auto chunk = chunks.next();
      for (std::size_t i = 0; chunk; i ^= 1U) {
        buffers[i].reserve(chunks.chunk_bytes(), on);
        copy_here(collapsed(with_packed(*chunk, side::to, buffers[i].data())), staging_stores);
        const auto lock = chunks.lock_driver();
        buffers[i].transfer_chunk(*chunk, side::from, on);
        wrote = true;
        chunk = chunks.next();
        // The chunk just enqueued keeps the link busy, so waiting under the lock costs nothing.
        if (chunk && buffers[i ^ 1U].await()) waited = true;
      }
    });
  });
  return waited ? progress::waited : progress::enqueued;
}

progress staged_download(const strided_copy& copy, const queue& on) {
  chunk_queue chunks(copy, side::to, max_download_threads);
  write_in_steps(on, [&](std::atomic<bool>& wrote) {
    chunks.run_on_threads([&] {
      std::array<staging_buffer, 2> buffers;
      const auto request = [&](staging_buffer& buffer) {
        const auto chunk = chunks.next();
        if (chunk) {
          buffer.reserve(chunks.chunk_bytes(), on);
          const auto lock = chunks.lock_driver();
          buffer.transfer_chunk(*chunk, side::to, on);
        }
        return chunk;
      };
      auto arriving = request(buffers[0]);
      for (std::size_t i = 0; arriving; i ^= 1U) {
        const auto following = request(buffers[i ^ 1U]);
        buffers[i].await();
        wrote = true;
        copy_here(collapsed(with_packed(*arriving, side::from, buffers[i].data())), staging_stores);
        arriving = following;
      }
    });
  });
  return progress::complete;
}

progress staged_download_in_one_buffer(const strided_copy& copy, const queue& on) {
  // With few sizes, a buffer that is pinned already is likely to be free.
  constexpr index min_buffer_bytes = 128 * KiB;
  const host_block packed(
      static_cast<index>(std::bit_ceil(unsigned_size(std::max(copy.bytes(), min_buffer_bytes)))));
  if (!packed.pin(on.device(), pin_limit::ignored)) return staged_download(copy, on);
  copy_directly(with_packed(copy, side::to, packed.data()), memory_kind::device,
                memory_kind::pinned, on);
  on.synchronize();
  copy_on_host(with_packed(copy, side::from, packed.data()));
  return progress::complete;
}

progress staged_peer_copy(const strided_copy& copy, device_state& source, const queue& on) {
  const chunking chunks(collapsed(copy), peer_chunk_bytes);
  const std::shared_ptr<queue> down = source.service_queue();
  down->follow(on.marked_fence());
  bool waited = false;
  write_in_steps(on, [&](std::atomic<bool>& wrote) {
    std::array<staging_buffer, 4> buffers;
    for (index i = 0; i < chunks.count(); ++i) {
      staging_buffer& buffer = buffers[unsigned_size(i) % buffers.size()];
      buffer.reserve(chunks.chunk_bytes(), on);
      waited = buffer.await() || waited;
      buffer.transfer_chunk(chunks[i], side::to, *down);
      const fence arrived = buffer.last_use();
      try {
        on.follow(arrived);
        buffer.transfer_chunk(chunks[i], side::from, on);
      } catch (...) {
        arrived.outlast();  // The caller tracks `on` alone, and may free the source next.
        throw;
      }
      wrote = true;
    }
  });
  return waited ? progress::waited : progress::enqueued;
}

}  // namespace twin::detail
