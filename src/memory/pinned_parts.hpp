#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "memory/pinning.hpp"
#include "memory/touched_pages.hpp"

namespace twin::detail {

/// Pins those chunks of a large block of host memory that copies touch, while the limit has room.
/// Safe on any thread.
///
/// CUDA refuses a copy that begins in one registration and ends outside it. So the library's copies
/// are cut where a registration ends, and no registration ends inside a range that is on loan to
/// the program: chunks that a loan spans are pinned as one, or not at all.
class pinned_parts {
 public:
  /// Whether a block is too large to count on pinning it whole.
  [[nodiscard]] static bool suits(index bytes);

  /// The parts of the block that holds an address, or null. With no such block, it reads one flag.
  [[nodiscard]] static pinned_parts* holding(const std::byte* address);

  /// `data` is aligned to a huge page, and must outlive this.
  pinned_parts(std::byte* data, index bytes);

  /// Waits for the copies that were enqueued.
  ~pinned_parts();

  pinned_parts(const pinned_parts&) = delete;
  pinned_parts& operator=(const pinned_parts&) = delete;

  /// Counts one `end` of a copy, and pins the chunks that it makes worth pinning, or with `pin_now`
  /// all that it touches. Says whether any of that end is pinned. May wait.
  bool prepare(device_state& device, const strided_copy& copy, side end, bool pin_now);

  /// Pins the whole block as one, if the limit allows. May wait.
  bool pin_all(device_state& device);

  /// Calls `enqueue` with each piece of a copy whose `end` is within one registration, which then
  /// lasts until `on` has passed it. Returns the other pieces.
  std::vector<strided_copy> enqueue_pinned(const strided_copy& copy, side end, const queue& on,
                                           const std::function<void(const strided_copy&)>& enqueue);

  /// Makes the program's own copies of a range safe until the result is dropped, which takes no
  /// lock. If a registration ends inside the range it is undone, which waits for the device.
  [[nodiscard]] std::shared_ptr<void> lend(address_span range);

 private:
  struct chunk {
    std::shared_ptr<pinning> pins;  ///< Shared by the chunks of one registration.
    touched_pages touched;
    index touched_bytes = 0;
    index staged_bytes = 0;  ///< Since its last setback.
    int setbacks = 0;        ///< How often it was unpinned, or the driver refused it.
    bool joins_previous = false;
  };

  /// The chunks from `first` up to `last`, which is excluded.
  struct run {
    index first = 0;
    index last = 0;
  };

  [[nodiscard]] std::span<chunk> chunks_of(run part) noexcept;
  [[nodiscard]] index bytes_of(run part) const noexcept;
  [[nodiscard]] run run_under(address_span range) const noexcept;

  /// The chunks that must be pinned together with one.
  [[nodiscard]] run group_of(index number) const;

  /// A run widened to the ends of the registrations that it overlaps.
  [[nodiscard]] run widened(run part) const noexcept;

  [[nodiscard]] bool is_worth_pinning(run group, bool pin_now);
  void pin_worthwhile(device_state& device, std::span<const index> touched, bool pin_now);
  bool pin(device_state& device, run part);
  void unpin(run part);
  /// From now on the chunks are pinned as one, if the limit could hold them.
  void join(run part);
  void note_use(const queue& on) noexcept;

  std::byte* data_;
  index bytes_;
  index chunk_bytes_;

  std::mutex mutex_;
  std::vector<chunk> chunks_;
  std::vector<std::weak_ptr<run>> loans_;
  std::vector<fence> uses_;         ///< The last copy on each stream.
  device_state* pinner_ = nullptr;  ///< The device that last pinned a part.
};

}  // namespace twin::detail
