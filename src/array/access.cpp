#include <twin/detail/access.hpp>

#include "base/text.hpp"
#include "coherence/storage.hpp"
#include "device/recording.hpp"

namespace twin::detail {

namespace {

/// The ticket of a scope that a graph has only noted.
constexpr int recorded = -2;

}  // namespace

access::access(array_ref array, access_mode mode, twin::place at, source_line where,
               const char* operation)
    : array_(std::move(array)), place_(std::move(at)) {
  start(mode, where, operation, operation != nullptr);
}

access::access(abandonable /*tag*/, array_ref array, access_mode mode, twin::place at,
               source_line where)
    : array_(std::move(array)), place_(std::move(at)) {
  start(mode, where, nullptr, true);
}

void access::start(access_mode mode, source_line where, const char* operation,
                   bool may_be_abandoned) {
  if (recording* const graph = recording::current()) [[unlikely]] {
    recording::require_own_place(place_, operation != nullptr ? operation : "a scope");
    data_ = graph->open(array_, mode, elements_);
    ticket_ = recorded;
    return;
  }
  const storage_view& view = view_of(*array_);
  const scope_io::opened scope =
      view.owner->scopes().open(view, mode, place_, where, operation, may_be_abandoned, elements_);
  ticket_ = scope.ticket;
  data_ = scope.data;
  if (!place_.is_host()) place_.queue()->count_scope(1);
}

void access::finish(bool abandoned) noexcept {
  if (ticket_ != recorded) {
    if (!place_.is_host()) place_.queue()->count_scope(-1);
    view_of(*array_).owner->scopes().close(ticket_, place_, abandoned);
  } else if (recording* const graph = recording::of(place_.queue().get())) {
    graph->close(abandoned);
  }
  place_ = twin::host;
  array_.reset();
}

void access::commit() noexcept {
  if (array_ && ticket_ != recorded) view_of(*array_).owner->scopes().commit(ticket_);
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
