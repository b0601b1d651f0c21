#include "transfer/engine.hpp"

#include <algorithm>
#include <cstring>
#include <twin/settings.hpp>

#include "base/sizes.hpp"
#include "device/cpu/host_copy.hpp"
#include "device/recording.hpp"
#include "memory/device_block.hpp"
#include "memory/host_block.hpp"
#include "memory/pinned_parts.hpp"
#include "transfer/direct.hpp"
#include "transfer/routing.hpp"
#include "transfer/staging.hpp"

namespace twin::detail {

namespace {

bool is_identity(const strided_copy& copy) noexcept {
  return copy.from == copy.to &&
         std::all_of(copy.loops.begin(), copy.loops.begin() + copy.rank,
                     [](const auto& loop) { return loop.from_stride == loop.to_stride; });
}

void copy_within_host(const strided_copy& copy, bool overlapping) {
  if (!overlapping) {
    copy_on_host(copy);
  } else if (copy.rank == 0) {
    std::memmove(copy.to, copy.from, unsigned_size(copy.run));
  } else {
    const host_block packed(copy.bytes());
    packed.expect_dense_use();
    copy_on_host(with_packed(copy, side::to, packed.data()));
    copy_on_host(with_packed(copy, side::from, packed.data()));
  }
}

void copy_within_device(const strided_copy& copy, bool overlapping, const queue& on) {
  constexpr memory_kind device = memory_kind::device;
  if (!overlapping) {
    copy_directly(copy, device, device, on);
    return;
  }
  const scratch packed(on, copy.bytes());
  copy_directly(with_packed(copy, side::to, packed.data()), device, device, on);
  copy_directly(with_packed(copy, side::from, packed.data()), device, device, on);
}

/// Each short run that a device stores in host memory is a transaction of its own, of about 6 ns.
/// With enough cores, a packed download that the host then scatters is faster.
bool host_scatter_is_faster(const strided_copy& copy) {
  constexpr index max_run = 16;
  constexpr index min_runs = 128 * KiB;
  constexpr index max_bytes = 32 * MiB;
  constexpr int min_threads = 8;
  const strided_copy target =
      collapsed(with_packed(collapsed(copy, side::to), side::from, nullptr));
  return target.run <= max_run && target.runs() >= min_runs && copy.bytes() <= max_bytes &&
         thread_count() >= min_threads;
}

/// Lets the driver stage a copy with a pageable side, if it is small and fits one DMA call.
bool try_pageable_dma(const strided_copy& copy, memory_kind from, memory_kind to, const queue& on) {
  const index most =
      to == memory_kind::pageable ? max_driver_download_bytes : max_pageable_dma_bytes;
  if (copy.bytes() > most) return false;
  backend& driver = on.device().driver();
  const std::optional<dma_copy> dma = as_dma(copy, from, to, driver);
  return dma && driver.try_dma(on.handle(), *dma);
}

progress upload(const transfer& what, const strided_copy& copy, const queue& on) {
  if (kind_seen_by(on.device(), what.from) == memory_kind::pinned) {
    copy_directly(copy, memory_kind::pinned, memory_kind::device, on);
    return progress::enqueued;
  }
  if (!what.pageable_stays) return staged_upload(copy, on);
  if (try_pageable_dma(copy, memory_kind::pageable, memory_kind::device, on))
    return progress::enqueued;
  // Staging reads at once, and the stream may still be writing a part of the source that is pinned.
  on.synchronize();
  staged_upload(copy, on);
  return progress::waited;
}

progress download(const transfer& what, const strided_copy& copy, const queue& on,
                  bool on_callers_stream) {
  if (kind_seen_by(on.device(), what.to) == memory_kind::pinned) {
    if (what.host_waits && copy.rank > 0 && host_scatter_is_faster(copy)) {
      return staged_download_in_one_buffer(copy, on);
    }
    copy_directly(copy, memory_kind::device, memory_kind::pinned, on);
    return progress::enqueued;
  }
  // A mailbox answers before its kernel has ended, which is no gain if the caller waits for that.
  if (!what.pageable_stays && copy.rank == 0 && copy.run <= backend::most_fetch_bytes) {
    on.device().driver().fetch(on.handle(), copy.from, {copy.to, unsigned_size(copy.run)});
    return progress::complete;
  }
  // The driver's pageable copy has 2 us more latency, but is faster into uncached memory.
  constexpr index max_staged_before_dma = 32 * KiB;
  if (copy.bytes() > max_staged_before_dma &&
      try_pageable_dma(copy, memory_kind::device, memory_kind::pageable, on)) {
    if (what.pageable_stays && on_callers_stream) {
      on.note_pageable_write();
      return progress::waited;
    }
    on.synchronize();
    return progress::complete;
  }
  // Only above this size does pipelining gain more than a driver call for each chunk costs.
  constexpr index max_single_buffer_bytes = 8 * MiB;
  return copy.bytes() <= max_single_buffer_bytes ? staged_download_in_one_buffer(copy, on)
                                                 : staged_download(copy, on);
}

/// Copies between the `host` side and `on`'s device. Of a block that is pinned in parts, those go
/// first, and keep the link busy while the rest is staged.
progress cross_link(const transfer& what, const strided_copy& copy, side host, const queue& on,
                    bool on_callers_stream) {
  const bool up = host == side::from;
  const auto cross = [&](const transfer& terms, const strided_copy& piece) {
    return up ? upload(terms, piece, on) : download(terms, piece, on, on_callers_stream);
  };
  pinned_parts* const parts = (up ? what.from : what.to).kind == memory_kind::pinned
                                  ? pinned_parts::holding(up ? copy.from : copy.to)
                                  : nullptr;
  if (parts == nullptr) return cross(what, copy);

  transfer staged = what;
  (up ? staged.from : staged.to) = {memory_kind::pageable};
  if (!up && what.host_waits && copy.rank > 0 && host_scatter_is_faster(copy)) {
    return staged_download_in_one_buffer(copy, on);
  }
  progress reached = progress::enqueued;
  write_in_steps(on, [&](std::atomic<bool>& wrote) {
    const auto enqueue = [&](const strided_copy& piece) {
      copy_directly(piece, up ? memory_kind::pinned : memory_kind::device,
                    up ? memory_kind::device : memory_kind::pinned, on);
      wrote = true;
    };
    for (const strided_copy& piece : parts->enqueue_pinned(copy, host, on, enqueue)) {
      if (cross(staged, piece) != progress::enqueued) reached = progress::waited;
      wrote = true;
    }
  });
  return reached;
}

}  // namespace

progress carry_out(const transfer& what, const queue& on) {
  const strided_copy copy = collapsed(what.copy);
  if (copy.run == 0 || is_identity(copy)) return progress::enqueued;
  const bool overlapping = what.may_overlap && spans_overlap(copy);
  device_state* const source = device_holding(what.from);
  device_state* const target = device_holding(what.to);

  if (source != target && recording::of(&on) != nullptr) recording::refuse("a transfer");
  if (source == nullptr && target == nullptr) {
    on.synchronize();
    run_or_record(&on, [copy, overlapping] { copy_within_host(copy, overlapping); });
    return on.timeline() ? progress::complete : progress::enqueued;
  }
  if (source == nullptr) on.await_pageable_writes();
  return run_on(target != nullptr ? *target : *source, on, [&](const queue& runner) {
    if (source == nullptr) return cross_link(what, copy, side::from, runner, &runner == &on);
    if (target == nullptr) return cross_link(what, copy, side::to, runner, &runner == &on);
    source->driver().require_usable();
    if (source != target && !(target->reaches(*source) && target->driver().can_read(copy.from))) {
      return staged_peer_copy(copy, *source, runner);
    }
    copy_within_device(copy, overlapping, runner);
    return progress::enqueued;
  });
}

void fill_memory(const strided_copy& target, std::span<const std::byte> value, const queue& on) {
  strided_copy whole = target;
  whole.from = whole.to;
  for (auto& loop : whole.loops) loop.from_stride = loop.to_stride;
  whole = collapsed(whole);
  if (whole.run == 0) return;
  if (std::ranges::count(value, value[0]) == std::ssize(value)) value = value.first(1);
  if (!on.timeline()) {
    if (recording* const graph = recording::of(&on)) {
      graph->add_step(
          [whole, bytes = std::vector(value.begin(), value.end())] { fill_on_host(whole, bytes); });
    } else {
      fill_on_host(whole, value);
    }
    return;
  }
  backend& driver = on.device().driver();
  const index size = std::ssize(value);
  if (size <= backend::most_fill_bytes) {
    driver.fill(on.handle(), whole, value);
    return;
  }
  // A long value is put on the device once, and copied from there to every element.
  const scratch one(on, size);
  carry_out({{value.data(), one.data(), size}, {memory_kind::pageable}, one.space()}, on);
  whole.add_loop(whole.run / size, 0, size);
  whole.run = size;
  whole.from = one.data();
  for (auto& loop : whole.loops) loop.from_stride = 0;
  copy_directly(whole, memory_kind::device, memory_kind::device, on);
}

void scatter_to_device(const scatter_list& list, const queue& on) {
  backend& driver = on.device().driver();
  if (list.is_inline()) {
    driver.scatter(on.handle(), list);
    return;
  }
  const index offset_bytes = list.count * index{sizeof(index)};
  const index values_at = round_up(offset_bytes, 16);
  const index bytes = values_at + list.count * list.element_size;
  host_block block(bytes);
  std::memcpy(block.data(), list.offsets, unsigned_size(offset_bytes));
  std::memcpy(block.data() + values_at, list.values, unsigned_size(bytes - values_at));
  const auto scatter_from = [&](const std::byte* packed) {
    driver.scatter(on.handle(), {list.base, reinterpret_cast<const index*>(packed),
                                 packed + values_at, list.count, list.element_size});
  };

  if (block.pin(on.device(), pin_limit::ignored)) {
    scatter_from(block.data());
    block.keep_until(on.marked_fence());
  } else {
    const scratch packed(on, device_block::outside_budget(on, bytes));
    carry_out({{block.data(), packed.data(), bytes}, {memory_kind::pageable}, packed.space()}, on);
    scatter_from(packed.data());
  }
}

}  // namespace twin::detail
