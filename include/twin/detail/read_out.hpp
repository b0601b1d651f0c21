#pragma once

// A scope brings the whole box that covers its view, because it hands out a pointer. A call that
// only reads the values out uses these, so that the gaps of a view with steps do not move.

#include <twin/attributes.hpp>
#include <twin/detail/array_core.hpp>

namespace twin::detail {

/// Whether a host scope on the view might download elements that are not the view's. Does not wait.
TWIN_API bool has_stale_gaps(const array_ref& array);

/// An array of the same values for a read scope on the host: a packed copy there if the view has
/// stale gaps, else the view itself. Waits and throws as `read(host)` does.
TWIN_API array_ref without_stale_gaps(const array_ref& array, source_line where);

}  // namespace twin::detail
