// The memory that a twin::buffer owns.

#include <twin/detail/untracked.hpp>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "memory/device_block.hpp"
#include "memory/host_block.hpp"

namespace twin::detail {

namespace {

/// What cudaMallocPitch gives, and what a texture over linear memory needs.
constexpr index pitch_alignment = 512;

/// Frees its memory in order on the stream of the buffer's place. Kernels take no tick, so it keeps
/// that stream alive to take one at the end, unless the stream is borrowed.
class buffer_memory {
 public:
  explicit buffer_memory(const place& at) : device_(memory_owner(at)) {
    if (device_ == nullptr) return;
    stream_ = at.queue();
    timeline_ = at.queue()->timeline();
    owned_stream_ = timeline_->owned_queue.lock();
  }

  buffer_memory(const buffer_memory&) = delete;
  buffer_memory& operator=(const buffer_memory&) = delete;

  ~buffer_memory() {
    if (device_ == nullptr) return;
    // A borrowed stream whose handles are gone has an event for its last tick.
    const bool is_default = timeline_ == device_->default_queue()->timeline();
    const std::shared_ptr<queue> alive = is_default ? device_->default_queue() : stream_.lock();
    const fence last{timeline_, alive ? alive->tick() : timeline_->last_tick()};
    on_device.free_after({&last, 1});
    if (on_host) release_on_host(alive ? alive->marked_fence() : last);
  }

  device_block on_device;
  host_block on_host;

 private:
  /// The host's pool waits for the last use of a large block, which a graph capture can forbid.
  void release_on_host(const fence& last_use) noexcept {
    on_host.keep_until(last_use);
    if (last_use.known_done() || !timeline_->is_capturing()) return;
    try {
      // The block goes back to the pool when the deferred function is destroyed.
      device_->deferred.add({&last_use, 1},
                            [block = std::make_shared<host_block>(std::move(on_host))] {});
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the pool keeps it safe
    }
  }

  device_state* device_;
  std::weak_ptr<queue> stream_;
  std::shared_ptr<queue> owned_stream_;
  std::shared_ptr<timeline> timeline_;
};

/// The device to pin for: that of the place, else the current one. Null if neither has memory.
device_state* pinning_device(const place& at) {
  device_state* const own = memory_owner(at);
  return own != nullptr || !at.is_host() ? own : memory_owner(current_place());
}

}  // namespace

owned_memory allocate_buffer(const place& at, index element_size, std::span<const index> extents,
                             allocation kind, source_line where) try {
  constexpr const char* operation = "twin::buffer";
  geometry bytes =
      dense_geometry(extents, layout::row_major, element_size, element_size, operation);
  index total = element_size;
  for (int d = bytes.rank - 1; d >= 0; --d) {
    if (kind == allocation::pitched && d == bytes.rank - 2)
      total = round_up(total, pitch_alignment);
    bytes.strides[d] = total;
    total = checked_product(total, bytes.extents[d], operation);
  }
  if (total == 0) return {{nullptr, bytes, {memory_kind::pageable}}, nullptr};

  auto memory = std::make_shared<buffer_memory>(at);
  if (device_state* device = memory_owner(at); device != nullptr && kind != allocation::pinned) {
    // An idle stream of our own reaches the allocation at once, and then any stream may use it.
    const std::shared_ptr<queue> on = device->service_queue();
    memory->on_device = device_block(*on, total);
    on->synchronize();
    return {{memory->on_device.data(), bytes, {memory_kind::device, device}}, memory};
  }

  memory->on_host = host_block(total);
  memory->on_host.expect_dense_use();
  memory_space space{memory_kind::pageable};
  if (device_state* device = kind == allocation::pinned ? pinning_device(at) : nullptr) {
    if (!memory->on_host.pin(*device, pin_limit::ignored)) {
      device->driver().require_usable();
      fail<out_of_memory>("twin: {} could not pin {}", device->name(), bytes_text(total));
    }
    space = {memory_kind::pinned, device};
  }
  return {{memory->on_host.data(), bytes, space}, memory};
} catch (const out_of_memory& cause) {
  fail<out_of_memory>("{} (asked for by twin::buffer at {})", cause.what(), line_text(where));
}

}  // namespace twin::detail
