#include <twin/detail/access.hpp>

#include "base/text.hpp"
#include "coherence/storage.hpp"

namespace twin::detail {

access::access(array_ref array, access_mode mode, twin::place at, source_line where,
               const char* operation)
    : array_(std::move(array)), place_(std::move(at)) {
  const storage_view& view = view_of(*array_);
  const scope_io::opened scope =
      view.owner->scopes().open(view, mode, place_, where, operation, elements_);
  ticket_ = scope.ticket;
  data_ = scope.data;
  if (!place_.is_host()) place_.queue()->count_scope(1);
}

void access::finish(bool abandoned) noexcept {
  if (!place_.is_host()) place_.queue()->count_scope(-1);
  view_of(*array_).owner->scopes().close(ticket_, place_, abandoned);
  place_ = twin::host;
  array_.reset();
}

std::byte* access::dense_data() const {
  require_open();
  if (!is_dense(elements_, array_->layout)) {
    fail<shape_error>(
        "twin: data() needs elements that are dense in {} order, but this {} view of {} has "
        "strides "
        "{}; use view()",
        array_->layout == layout::row_major ? "row-major" : "column-major",
        shape_text(elements_.dimensions()), view_of(*array_).owner->stats().name(),
        shape_text(std::span(elements_.strides).first(elements_.dimensions().size())));
  }
  return data_;
}

void access::throw_closed() { fail<access_error>("twin: this scope is closed"); }

}  // namespace twin::detail
