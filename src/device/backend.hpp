#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <twin/detail/untracked.hpp>

#include "base/process.hpp"
#include "base/strided_copy.hpp"

namespace twin::detail {

class address_space;
class result_ring;

using stream_handle = void*;
using event_handle = void*;

struct device_limits {
  index memory_bytes = 0;
  index max_pitch = 0;
};

/// What a copy engine can do: up to three dimensions, between linear memory and textures.
struct dma_copy {
  struct end {
    memory_kind kind = memory_kind::device;
    std::byte* data = nullptr;
    index row_pitch = 0;
    index slice_rows = 0;
    cudaArray* texture = nullptr;   ///< If set, it stands in for the three members above.
    std::array<index, 3> origin{};  ///< The first texel, as (z, y, x).
  };

  end from;
  end to;
  index width = 0;  ///< In bytes.
  index height = 1;
  index depth = 1;
  index texel_size = 1;
};

/// Values to store at scattered byte offsets from `base`.
struct scatter_list {
  static constexpr index most_inline_count = 16;
  static constexpr index most_inline_bytes = 256;

  std::byte* base = nullptr;
  const index* offsets = nullptr;
  const std::byte* values = nullptr;
  index count = 0;
  index element_size = 0;

  /// Whether the list is passed as kernel arguments. A longer one must be pinned or on the device,
  /// and outlive the work.
  [[nodiscard]] bool is_inline() const noexcept {
    return count <= most_inline_count && count * element_size <= most_inline_bytes;
  }
};

/// A device with memory and asynchronous streams of its own. Calls may come from any thread, do not
/// wait unless they say so, and throw device_error.
class backend {
 public:
  static constexpr index most_fill_bytes = 256;
  static constexpr index most_fetch_bytes = 256;

  explicit backend(std::string name) : name_(std::move(name)) {}
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  [[nodiscard]] virtual device_limits limits() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;

  /// Memory aligned to 256 bytes and usable in stream order, or null if there is no room.
  virtual std::byte* allocate(stream_handle stream, index bytes) = 0;

  /// The block has at least `bytes`, so a backend may keep it for a later request of that size.
  virtual void deallocate(stream_handle stream, std::byte* data, index bytes) = 0;

  /// Releases the memory pool's unused memory to the system.
  virtual void trim() = 0;

  /// Null if it has no virtual memory management. Then each array takes its memory in one piece.
  virtual address_space* addresses() { return nullptr; }

  /// Whether this device has peer access to another of its platform.
  virtual bool reaches(backend& peer) = 0;

  /// Whether its kernels can read this address of a peer that it reaches. Peer access does not
  /// cover all of a program's own memory.
  virtual bool can_read(const std::byte* /*on_peer*/) { return true; }

  /// Calls the program's own code that is to use `stream`. A platform whose streams the program
  /// cannot use waits for the stream, and gives null.
  virtual void lend_stream(stream_handle stream, const std::function<void(CUstream_st*)>& use) {
    synchronize_stream(stream);
    use(nullptr);
  }

  virtual stream_handle default_stream() = 0;
  virtual stream_handle create_stream() = 0;
  virtual void destroy_stream(stream_handle stream) noexcept = 0;

  /// Whether a graph capture keeps the library off the stream for now. A call that is given such a
  /// stream all the same may throw access_error.
  virtual bool is_capturing(stream_handle stream) = 0;

  /// Enqueues recorded work on a stream.
  using replayer = std::function<void(stream_handle)>;

  /// Calls `step`, and records what it enqueues on `stream` in place of running it. The result is
  /// empty if the work was given to the thread's `recording` as host code.
  virtual replayer capture(stream_handle stream, const std::function<void()>& step);

  /// An event that completes after the work now on `stream`. The caller must `recycle` it.
  virtual event_handle record(stream_handle stream) = 0;

  /// Records an existing event again, after the work now on `stream`. Nobody else may hold it.
  virtual void record_again(event_handle event, stream_handle stream) = 0;
  virtual void recycle(event_handle event) noexcept = 0;
  virtual void wait(stream_handle stream, event_handle event) = 0;
  virtual bool query(event_handle event) = 0;

  /// Both wait.
  virtual void synchronize_event(event_handle event) = 0;
  virtual void synchronize_stream(stream_handle stream) = 0;

  /// Pageable memory must stay as it is until the stream has passed the copy, and the call may
  /// wait. Returns false, having done nothing, if it refuses such memory for being partly pinned.
  [[nodiscard]] virtual bool try_dma(stream_handle stream, const dma_copy& copy) = 0;

  /// The same, for ends that cannot be partly pinned.
  void dma(stream_handle stream, const dma_copy& copy);

  /// Copies any layout by a kernel. Each side is device memory that it can access, or pinned.
  virtual void copy_by_kernel(stream_handle stream, const strided_copy& copy, memory_kind from,
                              memory_kind to) = 0;

  /// Repeats `value`, of at most `most_fill_bytes`, through each run of `target`, whose two sides
  /// are the same memory.
  virtual void fill(stream_handle stream, const strided_copy& target,
                    std::span<const std::byte> value) = 0;

  virtual void scatter(stream_handle stream, const scatter_list& list) = 0;

  /// Reads at most `most_fetch_bytes` in stream order, with minimal latency, and waits for them.
  virtual void fetch(stream_handle stream, const std::byte* from, std::span<std::byte> to) = 0;

  /// Swaps `value` with the aligned word of 4 or 8 bytes at `word`, in stream order, and waits. If
  /// it throws, the word is as it was or the device is lost.
  virtual void exchange(stream_handle stream, std::byte* word, std::span<std::byte> value) = 0;

  /// Where its reductions send their results. If that is null, they are fetched.
  virtual result_ring* results() { return nullptr; }

  /// Runs CPU code as a kernel of this device, or throws if it cannot.
  virtual void run_cpu_kernel(stream_handle stream, std::function<void()> kernel) = 0;

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

  /// Whether the device has faulted or was inherited through `fork`. Either way its memory is
  /// inaccessible for good, and it touches no host memory any more.
  [[nodiscard]] bool is_lost() const noexcept { return faulted_ || is_inherited(); }
  [[nodiscard]] bool is_inherited() const noexcept { return generation_ != process_generation(); }

  void require_usable() const {
    if (is_lost()) throw_lost();
  }

  /// Records the first fault, after which every use throws with `cause`.
  void set_fault(const std::string& cause);

 private:
  [[noreturn]] void throw_lost() const;

  std::string name_;
  int generation_ = process_generation();
  std::once_flag first_fault_;
  std::string fault_;
  std::atomic<bool> faulted_{false};
};

}  // namespace twin::detail
