#include <twin/detail/access.hpp>
#include <twin/detail/read_out.hpp>

#include "coherence/storage.hpp"

namespace twin::detail {

bool has_stale_gaps(const array_ref& array) {
  return !view_of(*array).fills_cover && status_of(array, host) != status::synchronized;
}

array_ref without_stale_gaps(const array_ref& array, source_line where) {
  if (!has_stale_gaps(array)) return array;
  array_ref packed =
      make_array(array->type, array->elements.dimensions(), layout::row_major, where);
  const access values(packed, access_mode::overwrite, host, where, "twin::copy");
  read_values(array, values.data(), where);
  return packed;
}

}  // namespace twin::detail
