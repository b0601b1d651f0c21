#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <twin/device.hpp>
#include <vector>

#include "device/backend.hpp"
#include "device/deferred_frees.hpp"
#include "device/memory_source.hpp"
#include "device/platform.hpp"
#include "device/queue.hpp"
#include "device/texture_store.hpp"

namespace twin::detail {

/// What a twin::device refers to. It is never destroyed.
class device_state {
 public:
  /// `driver` is null for the CPU, which works in the host's memory.
  device_state(detail::platform& owner, int ordinal, backend* driver, texture_store& textures);

  [[nodiscard]] detail::platform& platform() const noexcept { return *platform_; }
  [[nodiscard]] device_kind kind() const noexcept { return kind_; }
  [[nodiscard]] int ordinal() const noexcept { return ordinal_; }
  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] bool has_memory() const noexcept { return driver_ != nullptr; }
  [[nodiscard]] backend& driver() const noexcept { return *driver_; }
  [[nodiscard]] texture_store& textures() const noexcept { return *textures_; }

  /// Copies of this pointer share no count, so they cost no atomic operation.
  [[nodiscard]] const std::shared_ptr<queue>& default_queue() const noexcept { return default_; }

  [[nodiscard]] std::shared_ptr<queue> make_queue();

  /// The stream behind `stream`, if it is this device's and the library may enqueue its own work
  /// there.
  [[nodiscard]] std::shared_ptr<queue> usable_queue_of(const timeline& stream) const;

  /// A stream for the library's own work, idle if any is, so that one array's copy never sits
  /// behind another's wait. It counts as busy until the handle is gone and its last tick is
  /// reached.
  [[nodiscard]] std::shared_ptr<queue> service_queue();

  /// The work so far on all of those streams.
  [[nodiscard]] std::vector<fence> service_work();

  /// Whether this device can use the memory of `other` directly.
  [[nodiscard]] bool reaches(const device_state& other) const {
    return &other == this || (other.kind_ == kind_ && driver_->reaches(*other.driver_));
  }

  [[nodiscard]] int next_stream_number() noexcept { return ++streams_made_; }

  /// The memory layer's state for this device.
  std::atomic<index> budget{0};
  std::atomic<index> bytes_in_use{0};
  std::atomic<int> waiting_frees{0};  ///< Threads that will give memory back once its work is done.
  std::atomic<index> evictions{0};
  std::mutex eviction_mutex;
  deferred_frees deferred;
  memory_source source;

 private:
  detail::platform* platform_;
  device_kind kind_;
  int ordinal_;
  backend* driver_;
  texture_store* textures_;
  std::string name_;
  std::atomic<int> streams_made_{0};
  std::unique_ptr<queue> default_owner_;
  std::shared_ptr<queue> default_;

  std::mutex service_mutex_;
  std::vector<std::shared_ptr<queue>> service_;
  std::size_t next_shared_service_ = 0;
};

/// The CPU's default queue, on which host work runs at once.
const queue& host_queue();

/// The queue for work in the memory of `device`, null being the host's: `given` if there is one,
/// else one of the library's.
class queue_lease {
 public:
  queue_lease(device_state* device, const queue* given)
      : service_(device != nullptr && given == nullptr ? device->service_queue() : nullptr),
        queue_(device == nullptr ? &host_queue() : (service_ ? service_.get() : given)) {}

  const queue& operator*() const noexcept { return *queue_; }
  const queue* operator->() const noexcept { return queue_; }

 private:
  std::shared_ptr<queue> service_;
  const queue* queue_;
};

/// The device whose memory `at` uses; null if that is the host's.
inline device_state* memory_owner(const place& at) noexcept {
  if (at.is_host() || !at.queue()->device().has_memory()) return nullptr;
  return &at.queue()->device();
}

}  // namespace twin::detail
