#pragma once

// Attaching the caller's memory to a storage, and giving it back. `attach_memory` and
// `detach_memory` take the lock themselves.

#include "coherence/replica_set.hpp"

namespace twin::detail {

void attach_memory(storage_context& context, replica_set& replicas, foreign_memory memory,
                   const place& at, contents holds, source_line location);
void detach_memory(storage_context& context, replica_set& replicas, const place& at,
                   source_line location);

/// Brings the caller's memory up to date, and waits until no device uses it. It may open the lock.
void write_back(access_gate::lock& held, storage_context& context, replica_set& replicas,
                const replica& wrapped, source_line location);

}  // namespace twin::detail
