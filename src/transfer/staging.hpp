#pragma once

// Copies that a device cannot make in one call, as it cannot access one side. They go in chunks
// through pinned buffers, which several threads fill or empty while the link moves the others.

#include "transfer/engine.hpp"

namespace twin::detail {

/// From pageable memory to `on`'s device. The source has been read on return.
progress staged_upload(const strided_copy& copy, const queue& on);

/// From `on`'s device to pageable memory. Complete on return.
progress staged_download(const strided_copy& copy, const queue& on);

/// The same through one buffer, which the host's threads empty once it is full. The copy must be
/// collapsed. Complete on return.
progress staged_download_in_one_buffer(const strided_copy& copy, const queue& on);

/// From the memory of `source` to that of `on`'s device, which has no peer access to it.
progress staged_peer_copy(const strided_copy& copy, device_state& source, const queue& on);

}  // namespace twin::detail
