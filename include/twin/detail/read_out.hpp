#pragma once

// A scope brings the whole box that covers its view, because it hands out a pointer. A call that
// only reads the values out uses these, so that the gaps of a view with steps do not move.

#include <twin/detail/access.hpp>
#include <twin/detail/array_core.hpp>

namespace twin::detail {

/// Whether a host scope on the view might download elements that are not the view's. Does not wait.
inline bool has_stale_gaps(const array_ref& array) {
  return has_gaps(array) && status_of(array, host) != status::synchronized;
}

/// An array of the same values for a read scope on the host: a packed copy there if the view has
/// stale gaps, else the view itself. Waits and throws as `read(host)` does.
inline array_ref without_stale_gaps(const array_ref& array, source_line where) {
  if (!has_stale_gaps(array)) return array;
  array_ref packed =
      make_array(array->type, array->elements.dimensions(), layout::row_major, where);
  const access values(packed, access_mode::overwrite, host, where, "twin::copy");
  read_values(array, values.data(), where);
  return packed;
}

}  // namespace twin::detail
