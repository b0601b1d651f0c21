#pragma once

// Which of one storage's memory on a device can best be evicted. Nothing here changes anything, and
// all of it needs the storage's lock.

#include "coherence/replica_set.hpp"

namespace twin::detail {

/// A whole replica, a window or a page.
struct victim {
  eviction_offer terms;
  const replica* which = nullptr;
  std::optional<index> page = std::nullopt;
};

/// Empty if the library holds no memory for the storage there. If none can go, the terms say why.
std::optional<victim> best_victim(const storage_context& context, const replica_set& replicas,
                                  const device_state& device, const demand& need);

/// The terms on which a window could go.
victim window_victim(const storage_context& context, const replica_set& replicas,
                     const replica& window);

}  // namespace twin::detail
