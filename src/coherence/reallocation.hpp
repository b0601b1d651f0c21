#pragma once

// Freeing a storage's replicas at the program's request, and moving them to larger memory.

#include "coherence/replica_set.hpp"

namespace twin::detail {

/// Frees the replica at `at`, after saving what only it holds. It takes the lock itself.
void release_replica(storage_context& context, replica_set& replicas, const place& at,
                     source_line location);

/// Gives every replica that has memory room for `bytes`, and `headroom` more if that can be had.
/// One that has no room on its device is evicted. The caller has claimed the whole storage.
void grow_replicas(access_gate::lock& held, storage_context& context, replica_set& replicas,
                   index bytes, index headroom, source_line location);

}  // namespace twin::detail
