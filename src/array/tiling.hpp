#pragma once

// Running one operation as a series of tiles, so that its operands need not fit on the device and
// their transfers overlap its work.

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "array/operation.hpp"
#include "device/timeline.hpp"
#include "region/box.hpp"

namespace twin::detail {

enum class tiling : std::uint8_t {
  none,
  overlapped,  ///< The operands fit, but much must first go up. The results stay on the device.
  streamed,    ///< They do not fit. Results that must leave go down while later tiles are computed.
};

struct tile_terms {
  tiling kind = tiling::none;
  index bytes = 0;  ///< What the boxes of one tile's operands should take together, at most.

  explicit operator bool() const noexcept { return kind != tiling::none; }
};

/// Whether the work is long enough, or its result large enough, to hide an upload behind.
enum class overlap : std::uint8_t { pointless, worthwhile };

/// How to run an operation on these operands. It is quick for small ones, and gives `none` on the
/// host, in a graph, within a tile, and where the device cannot hold a part of an array.
/// Nothing may resize the operands meanwhile.
tile_terms tiling_for(std::span<const operand> operands, const place& at, overlap hidden);

/// The bytes of the operands' boxes. Those that share memory count as their cover.
index footprint(std::span<const operand> operands);

/// The terms for an operation that has thrown out_of_memory in one piece, as its scratch memory or
/// its pages took more than its operands. They are `none` unless streaming could help.
tile_terms tiling_after_shortage(std::span<const operand> operands, const place& at);

/// The part of a view from `lo` to `hi` in each of its dimensions.
array_ref part_of(const array_ref& array, const indices& lo, const indices& hi);

/// Cuts a shape into boxes, in order. It cuts along the first of `axes`, and along the next only if
/// one index of that has too many points. Other axes stay whole.
class tile_grid {
 public:
  /// A box has at most `most_points`, unless the axes allow no such box. Along the axis that is cut
  /// last, it starts at a multiple of `multiple`, even if that makes it too large.
  tile_grid(std::span<const index> extents, std::span<const int> axes, index most_points,
            index multiple = 1);

  [[nodiscard]] index size() const noexcept { return size_; }
  [[nodiscard]] box operator[](index number) const noexcept;

 private:
  box whole_;
  std::vector<int> axes_;
  indices steps_{};
  index size_ = 1;
};

struct tile_slices {
  std::vector<operand> operands;
  /// False if the next tile writes the same elements again, so that they need not go down yet.
  bool is_final = true;
};

/// Keeps both directions of one device's link busy around a series of tiles.
class tile_pipeline {
 public:
  tile_pipeline(tiling kind, std::span<const operand> whole, place at, source_line where);

  /// Starts to send the first tile's inputs.
  void upload(const tile_slices& next) const;

  /// After a tile's work has been enqueued: sends the next one's inputs, and earlier results.
  void advance(tile_slices enqueued, const tile_slices& next);

  /// Starts to send the last results.
  void finish();

 private:
  tiling kind_;
  place at_;
  place uploads_;
  source_line where_;
  bool sends_all_down_ = false;
  index evictions_;  ///< The device's, when results were last considered.
  std::deque<fence> running_;
  tile_slices last_;
};

struct tile_job {
  const char* operation;
  std::span<const operand>
      whole;  ///< What the terms are for. Arrays of the job's own may be absent.
  index count;
  /// The slices that a tile uses. It may be asked more than once, and ahead of time.
  std::function<tile_slices(index number)> tile_at;
  /// Enqueues one tile's work at the place, through `run_operation`. Tiles run in order.
  std::function<void(index number, std::span<const operand> slices)> run;
};

/// Runs the tiles, with each one's inputs sent ahead on another stream. No tile may read what
/// another wrote, unless both name it in their operands.
///
/// If it throws when `overlapped`, nothing has changed or the device is lost. When `streamed`, the
/// tiles before the one that failed have been written, and the others have not.
void run_tiles(const tile_terms& terms, const tile_job& job, const place& at, source_line where);

}  // namespace twin::detail
