// Preloaded, this stands in for the library's `triu` on a machine without NVRTC: it refuses every
// place but the host, where it gives the other triangle, so that a test can tell who answered.

#include <twin/detail/shape_core.hpp>

namespace twin::detail {

array_ref triu(const array_ref& a, index diagonal, const op_call& how) {
  if (!how.at.is_host()) throw compiler_missing("twin: install the compiler");
  return tril(a, diagonal, how);
}

}  // namespace twin::detail
