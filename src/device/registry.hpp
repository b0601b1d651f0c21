#pragma once

#include <memory>
#include <vector>

#include "device/device_state.hpp"

namespace twin::detail {

/// The one state of a device, made at the first call. `kind` must be that of a platform. Throws
/// device_error if there is no such device.
device_state& open_device(device_kind kind, int ordinal);

/// The devices with memory of their own that have been opened.
std::vector<device_state*> open_devices();

/// Which memory the `bytes` at `data` are in. Host memory that is not all in one pinning is
/// pageable.
memory_space classify(const std::byte* data, index bytes);

/// A new stream of the library's own.
std::shared_ptr<queue> create_queue(device_state& owner);

/// The one queue for the stream with this `platform::stream_id`, whoever made it and however often
/// it is borrowed.
std::shared_ptr<queue> borrow_queue(device_state& owner, stream_handle native, std::uint64_t id);

}  // namespace twin::detail
