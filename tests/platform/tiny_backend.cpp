#include "platform/tiny_backend.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <twin/check.hpp>
#include <vector>

#include "base/page_guard.hpp"
#include "base/sizes.hpp"
#include "device/cpu/host_copy.hpp"
#include "device/cpu/soft_texture.hpp"

namespace twin_test {

namespace {

namespace core = twin::detail;

constexpr std::align_val_t alignment{256};

/// A texture is packed host memory, so either end of a copy can be addressed as linear memory.
core::dma_copy::end as_linear(core::dma_copy::end end) {
  if (end.texture == nullptr) return end;
  const auto shape = core::immortal<core::soft_texture_store>().describe_texture(end.texture);
  const auto [z, y, x] = end.origin;
  end.row_pitch = shape.extents[2] * shape.texel_size;
  end.slice_rows = shape.extents[1];
  end.data = core::soft_texture_store::texels(end.texture) +
             (z * end.slice_rows + y) * end.row_pitch + x * shape.texel_size;
  return end;
}

}  // namespace

bool tiny_backend::owns(const std::byte* data) {
  const std::scoped_lock lock(mutex_);
  const auto after = allocations_.upper_bound(data);
  if (after == allocations_.begin()) return false;
  const auto& [begin, bytes] = *std::prev(after);
  return std::less<>()(data, begin + bytes);
}

std::byte* tiny_backend::allocate(stream_handle /*stream*/, index bytes) {
  if (bytes > limits().memory_bytes) return nullptr;
  auto* const data =
      static_cast<std::byte*>(::operator new(core::unsigned_size(bytes), alignment, std::nothrow));
  const std::scoped_lock lock(mutex_);
  if (data != nullptr) allocations_[data] = bytes;
  return data;
}

void tiny_backend::deallocate(stream_handle stream, std::byte* data, index /*bytes*/) {
  const auto release = [this, data] {
    const std::scoped_lock lock(mutex_);
    allocations_.erase(data);
    ::operator delete(data, alignment);
  };
  if (now(stream).is_done()) {
    release();
  } else {
    run_cpu_kernel(stream, release);
  }
}

core::stream_handle tiny_backend::create_stream() {
  const std::scoped_lock lock(mutex_);
  return &streams_.emplace_back();
}

void tiny_backend::wait(stream_handle stream, event_handle event) {
  static_cast<lazy_stream*>(stream)->enqueue([earlier = as_event(event)] { earlier.wait(); });
}

void tiny_backend::synchronize_event(event_handle event) {
  require_usable();
  as_event(event).wait();
  require_usable();
}

void tiny_backend::synchronize_stream(stream_handle stream) {
  lazy_stream::event end = now(stream);
  synchronize_event(&end);
}

bool tiny_backend::try_dma(stream_handle stream, const core::dma_copy& copy) {
  const core::dma_copy::end from = as_linear(copy.from);
  const core::dma_copy::end to = as_linear(copy.to);
  strided_copy loops{from.data, to.data, copy.width};
  loops.add_loop(copy.depth, from.row_pitch * from.slice_rows, to.row_pitch * to.slice_rows);
  loops.add_loop(copy.height, from.row_pitch, to.row_pitch);
  copy_by_kernel(stream, collapsed(loops), from.kind, to.kind);
  return true;
}

void tiny_backend::copy_by_kernel(stream_handle stream, const strided_copy& copy,
                                  memory_kind /*from*/, memory_kind /*to*/) {
  run_cpu_kernel(stream, [copy] { copy_on_host(copy); });
}

void tiny_backend::fill(stream_handle stream, const strided_copy& target,
                        std::span<const std::byte> value) {
  run_cpu_kernel(stream, [target, kept = std::vector(value.begin(), value.end())] {
    fill_on_host(target, kept);
  });
}

void tiny_backend::scatter(stream_handle stream, const core::scatter_list& list) {
  // Only a short list may be read now: a long one can be the target of an earlier copy.
  const bool copied = list.is_inline();
  run_cpu_kernel(
      stream,
      [list, copied, offsets = std::vector(list.offsets, list.offsets + (copied ? list.count : 0)),
       values =
           std::vector(list.values, list.values + (copied ? list.count * list.element_size : 0))] {
        for (index i = 0; i < list.count; ++i) {
          std::copy_n((copied ? values.data() : list.values) + i * list.element_size,
                      list.element_size, list.base + (copied ? offsets.data() : list.offsets)[i]);
        }
      });
}

void tiny_backend::fetch(stream_handle stream, const std::byte* from, std::span<std::byte> to) {
  run_cpu_kernel(stream, [&] { std::copy_n(from, to.size(), to.data()); });
  synchronize_stream(stream);
}

void tiny_backend::exchange(stream_handle stream, std::byte* word, std::span<std::byte> value) {
  run_cpu_kernel(stream, [&] { std::swap_ranges(value.begin(), value.end(), word); });
  synchronize_stream(stream);
}

void tiny_backend::run_cpu_kernel(stream_handle stream, std::function<void()> kernel) {
  require_usable();
  static_cast<lazy_stream*>(stream)->enqueue([this, kernel = std::move(kernel)] {
    // Checked mode guards host pages against the program, not against a device.
    std::optional<core::device_at_work> running;
    if (twin::is_checking()) running.emplace();
    try {
      if (!is_lost()) kernel();
    } catch (const std::exception& cause) {
      set_fault(cause.what());
    }
  });
}

}  // namespace twin_test
