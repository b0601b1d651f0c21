#pragma once

// Where on a device a box of a storage goes: in memory for the whole storage, in pages of a range
// of addresses for it, or packed in a window. All of it needs the storage's lock.

#include "coherence/replica_set.hpp"

namespace twin::detail {

/// The page size for the memory that `region` is about to get on `device`, or 0 to allocate the
/// whole storage.
index page_bytes_for(const storage_context& context, const device_state& device, const box& region);

/// The replica for a use of a box on a device; a window only if `may_pack`. Null if the lock had to
/// be opened, so that the caller must look at the storage again.
///
/// Throws access_error if it must share memory with an open scope whose window cannot hold it.
const replica* choose_replica(access_gate::lock& held, storage_context& context,
                              replica_set& replicas, device_state& device,
                              const scope_entry& request, bool may_pack);

/// The memory that a use of a box would keep on a device.
struct residency_cost {
  index bytes = 0;
  bool is_resident_whole = false;  ///< Whether that is the whole storage, there already.
  bool is_part = false;            ///< Whether it is pages or a window.
};
residency_cost cost_of_use(const storage_context& context, const replica_set& replicas,
                           const device_state& device, const box& region);

}  // namespace twin::detail
