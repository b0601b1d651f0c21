#include "mpi/share.hpp"

#include <utility>

namespace twin::detail::mpi {

void require_countable(element_type type, std::span<const index> extents, const char* operation) {
  if (!dense_bytes(extents, type.size)) {
    refuse<shape_error>(operation, "the size of {} overflows", shape_text(extents));
  }
}

void begin_exchange(const share_ref& ref, flow way, bool overlapped, const call& how) {
  share& self = share_of(ref);
  require_running(how.operation);
  if (self.under_way != nullptr) {
    refuse<access_error>(how.operation, "the exchange that began at {}:{} has not ended",
                         std::filesystem::path(self.begun_at.file).filename().string(),
                         self.begun_at.line);
  }
  channel& chosen = (way == flow::insert ? self.inserting : self.adding).value();
  chosen.begin(self.local, overlapped, how);
  self.under_way = &chosen;
  self.begun_at = how.where;
}

void end_exchange(const share_ref& ref, source_line where) {
  std::exchange(share_of(ref).under_way, nullptr)->end(where);
}

void abandon_exchange(const share_ref& ref) noexcept {
  std::exchange(share_of(ref).under_way, nullptr)->abandon();
}

}  // namespace twin::detail::mpi
