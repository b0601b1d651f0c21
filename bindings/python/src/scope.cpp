#include "scope.hpp"

#include <algorithm>
#include <cstdio>
#include <twin/error.hpp>

namespace twin::python {

namespace {

using detail::access_mode;

/// Orders `to` after the work that is on `from` now, by writing one array at each in turn.
void pass_baton(const array_ref& baton, const place& from, const place& to, source_line where) {
  detail::access(baton, access_mode::read_write, from, where).close();
  detail::access(baton, access_mode::read_write, to, where).close();
}

}  // namespace

open_scope::open_scope(array_ref array, access_mode mode, held_place at, source_line where)
    : array_(std::move(array)),
      at_(std::move(at)),
      opened_at_(where),
      read_only_(mode == access_mode::read),
      brought_data_(!at_.at.is_host() && detail::status_of(array_, at_.at) != status::synchronized),
      access_(array_, mode, at_.at, where) {}

open_scope::~open_scope() {
  for (const guest_stream& guest : guests_) {
    try {
      pass_baton(guest.baton, guest.place.at, at_.at, opened_at_);
    } catch (const std::exception& cause) {
      std::fprintf(stderr, "twin: the scope from %s:%d could not wait for another stream: %s\n",
                   opened_at_.file, opened_at_.line, cause.what());
    }
  }
}

void open_scope::join(const held_place& guest, source_line where) {
  if (guest.at == at_.at) return;
  const std::scoped_lock lock(joining_);
  auto known =
      std::ranges::find(guests_, guest.at, [](const guest_stream& each) { return each.place.at; });
  if (known == guests_.end()) {
    array_ref baton = detail::make_array(detail::type_of<int>, {}, layout::row_major, where);
    std::shared_ptr<void> memory = detail::keep_address(baton, at_.at);
    known = guests_.insert(known, {guest, std::move(baton), std::move(memory)});
  }
  pass_baton(known->baton, at_.at, guest.at, where);
}

std::shared_ptr<void> open_scope::keep_memory() const {
  // A hold has a deleter but no address, and this result is to test true.
  return std::make_shared<std::shared_ptr<void>>(
      access_.data() != nullptr ? detail::keep_address(array_, at_.at) : nullptr);
}

void scope_handle::close() noexcept {
  std::shared_ptr<open_scope> closing = std::move(scope);
  if (!closing) return;
  const gil_released unlocked;
  closing.reset();
}

const std::shared_ptr<open_scope>& scope_handle::get() const {
  if (!scope) throw access_error("twin: this scope is closed");
  return scope;
}

}  // namespace twin::python
