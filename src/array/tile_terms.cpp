#include "array/tile_terms.hpp"

#include <algorithm>
#include <utility>

#include "array/held_operands.hpp"
#include "array/tile_cutting.hpp"
#include "base/sizes.hpp"
#include "device/recording.hpp"

namespace twin::detail {

namespace {

/// Four tiles are in flight, so a pass leaves most of the budget to what the next one can reuse.
constexpr index tiles_per_budget = 16;
constexpr index largest_tile = 1024 * MiB;

/// Only the first tile's upload and the last one's download are not hidden.
constexpr index overlapped_tiles = 32;
constexpr index least_overlapped_tile = 8 * MiB;
constexpr index least_upload_to_hide = 16 * MiB;
static_assert(overlapped_tiles < use_list::most_tiles);

constinit thread_local bool is_in_tile = false;

bool may_tile() noexcept { return !is_in_tile && recording::current() == nullptr; }

/// Neighbouring operands of one storage, such as the slices of a stencil, count once.
index storage_bytes(std::span<const operand> operands) noexcept {
  index bytes = 0;
  const storage* last = nullptr;
  for (const operand& each : operands) {
    const storage* const owner = view_of(*each.array).owner;
    if (std::exchange(last, owner) != owner) bytes += owner->bytes();
  }
  return bytes;
}

/// The device never has all its memory free, and an operation may need some for its work.
index usable_bytes(const device_state& device) {
  const index memory = device.driver().limits().memory_bytes;
  return std::min<index>(device.budget, memory - memory / 16);
}

/// False if too little must go up to be worth hiding. It takes no lock if the inputs are small.
bool may_upload_much(std::span<const operand> operands, const device_state& device) {
  const auto is_much = [&](const auto& bytes_of) {
    index bytes = 0;
    for (const operand& each : operands) {
      if (is_input(each)) bytes += bytes_of(view_of(*each.array));
    }
    return bytes >= least_upload_to_hide;
  };
  return is_much([](const storage_view& view) { return view.cover.volume() * view.type.size; }) &&
         is_much([&](const storage_view& view) {
           return view.owner->bytes_to_upload(device, view.cover);
         });
}

/// The memory that scopes on all the boxes at once would keep on the device.
index bytes_needed(std::span<const operand_box> boxes, const device_state& device) {
  index needed = 0;
  for (const operand_box& each : boxes) {
    // Memory for a whole storage serves all its boxes.
    const index bytes = each.owner->cost_on(device, each.region).bytes;
    const bool is_first = &*std::ranges::find(boxes, each.owner, &operand_box::owner) == &each;
    if (is_first || bytes < each.owner->bytes()) needed += bytes;
  }
  return needed;
}

/// They are `none` if the device cannot hold a part of an array.
tile_terms streamed_terms(const device_state& device) {
  if (page_bytes_on(device) == 0) return {};
  return {tiling::streamed, std::min(capacity_of(device) / tiles_per_budget, largest_tile)};
}

}  // namespace

tile_terms tiling_for(std::span<const operand> operands, const place& at, overlap hidden) {
  const device_state* const device = memory_owner(at);
  if (device == nullptr) return {};
  // Nearly every operation leaves at one of these tests, which build no boxes.
  const index storages = storage_bytes(operands);
  if (storages < std::min<index>(least_upload_to_hide, device->budget / 2)) return {};
  const index usable = usable_bytes(*device);
  const bool may_overlap = hidden == overlap::worthwhile && may_upload_much(operands, *device);
  if ((storages <= usable / 2 && !may_overlap) || !may_tile()) return {};

  const std::vector<operand_box> boxes = boxes_of(operands);
  const index needed = bytes_needed(boxes, *device);
  if (needed > usable) return streamed_terms(*device);

  if (!may_overlap || needed > usable - 2 * (needed / overlapped_tiles)) return {};
  index upload = 0;
  for (const operand_box& each : boxes) {
    if (each.is_read) upload += each.owner->bytes_to_upload(*device, each.region);
  }
  const auto is_open = [](const operand& each) {
    return view_of(*each.array).owner->is_open(view_of(*each.array));
  };
  if (upload < least_upload_to_hide || std::ranges::any_of(operands, is_open)) return {};
  return {tiling::overlapped,
          std::max(divide_up(footprint(operands), overlapped_tiles), least_overlapped_tile)};
}

tile_terms tiling_after_shortage(std::span<const operand> operands, const place& at) {
  const device_state* const device = memory_owner(at);
  if (device == nullptr || !may_tile()) return {};
  index storages = 0;
  for (const operand& each : operands) storages += view_of(*each.array).owner->bytes();
  return storages > capacity_of(*device) / 8 ? streamed_terms(*device) : tile_terms();
}

within_tile::within_tile() noexcept : was_within_(std::exchange(is_in_tile, true)) {}

within_tile::~within_tile() { is_in_tile = was_within_; }

}  // namespace twin::detail
