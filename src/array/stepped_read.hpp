#pragma once

#include <functional>
#include <twin/detail/array_core.hpp>

#include "device/device_state.hpp"

namespace twin::detail {

/// Reads `part`, whose first element is at `first` in the whole view, from the replica on `source`.
/// A null device is the host.
using part_reader =
    std::function<void(const array_ref& part, const indices& first, device_state* source)>;

/// Reads a view with gaps for a copy to memory on `target`, so that the gaps do not move. A scope
/// makes a view's whole bounding box current, so the view is cut until each part's box is current
/// somewhere already. The caller must have reserved it.
///
/// Returns false, having done nothing, if the view has no gaps or a scope is writing its box.
bool read_in_place(const array_ref& view, device_state* target, const part_reader& read);

}  // namespace twin::detail
