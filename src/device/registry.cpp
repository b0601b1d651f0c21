#include "device/registry.hpp"

#include <array>
#include <map>
#include <mutex>
#include <utility>

#include "base/text.hpp"
#include "device/platforms.hpp"

namespace twin::detail {

namespace {

struct registry {
  using stream_key = std::pair<device_kind, std::uint64_t>;
  static constexpr int lock_free_ordinals = 16;

  std::mutex opening;  ///< Held while a device starts, which can take a second.
  fork_safe_mutex mutex;
  std::map<std::pair<device_kind, int>, device_state*> devices;

  /// Each platform's first devices again, as every copy of the caller's memory looks its devices
  /// up.
  std::array<std::array<std::atomic<device_state*>, lock_free_ordinals>, most_platforms> first{};

  /// By stream id: a driver may reuse the handle of a destroyed stream, but never its id.
  std::map<stream_key, std::weak_ptr<queue>> queues;
  std::size_t sweep_at = 64;

  device_state* find(device_kind kind, int ordinal) {
    if (ordinal < lock_free_ordinals) return first[platform_index(kind)][ordinal];
    const std::scoped_lock lock(mutex);
    const auto found = devices.find({kind, ordinal});
    return found == devices.end() ? nullptr : found->second;
  }

  void add(device_state& opened) {
    const std::scoped_lock lock(mutex);
    devices[{opened.kind(), opened.ordinal()}] = &opened;
    if (opened.ordinal() < lock_free_ordinals) {
      first[platform_index(opened.kind())][opened.ordinal()] = &opened;
    }
  }

  /// The live queue with this id, else `candidate`, which takes its place.
  std::shared_ptr<queue> unique_queue(std::uint64_t id, const std::shared_ptr<queue>& candidate) {
    const std::scoped_lock lock(mutex);
    if (queues.size() >= sweep_at) {
      std::erase_if(queues, [](const auto& entry) { return entry.second.expired(); });
      sweep_at = 2 * queues.size() + 64;
    }
    std::weak_ptr<queue>& known = queues[{candidate->device().kind(), id}];
    if (auto alive = known.lock()) return alive;
    known = candidate;
    return candidate;
  }
};

}  // namespace

device_state& open_device(device_kind kind, int ordinal) {
  if (ordinal < 0) fail<device_error>("twin: device numbers start at 0, but this is {}", ordinal);
  auto& all = immortal<registry>();
  if (device_state* known = all.find(kind, ordinal)) return *known;

  const std::scoped_lock opening(all.opening);
  if (device_state* known = all.find(kind, ordinal)) return *known;
  device_state& opened = *platforms()[platform_index(kind)]->open(ordinal).release();
  all.add(opened);
  return opened;
}

std::vector<device_state*> open_devices() {
  auto& all = immortal<registry>();
  const std::scoped_lock lock(all.mutex);
  std::vector<device_state*> result;
  for (const auto& [key, state] : all.devices) {
    if (state->has_memory()) result.push_back(state);
  }
  return result;
}

memory_space classify(const std::byte* data, index bytes) {
  // Simulated platforms have the later kinds, and can answer without starting a real driver.
  const auto& all = platforms();
  for (auto each = all.rbegin(); each != all.rend(); ++each) {
    if (*each == nullptr) continue;
    const memory_space found = (*each)->classify(data, bytes);
    if (found.kind != memory_kind::unknown) return found;
  }
  return {memory_kind::pageable};
}

std::shared_ptr<queue> create_queue(device_state& owner) {
  auto made = owner.make_queue();
  const std::optional<std::uint64_t> id = owner.platform().stream_id(made->handle());
  return id ? immortal<registry>().unique_queue(*id, made) : made;
}

std::shared_ptr<queue> borrow_queue(device_state& owner, stream_handle native, std::uint64_t id) {
  return immortal<registry>().unique_queue(
      id, std::make_shared<queue>(owner, native, queue::kind::borrowed));
}

}  // namespace twin::detail
