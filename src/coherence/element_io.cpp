// `get` and `set` are each compiled into one short function, with the steps that few calls take
// kept out of line.

#include "coherence/element_io.hpp"

#include <algorithm>
#include <cstring>

#include "base/short_list.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "coherence/storage.hpp"
#include "device/recording.hpp"

namespace twin::detail {

namespace {

constexpr const char* element_use =
    "a use of an element on the host, or an operation that waits for a value";

/// Unlike [[unlikely]], it holds for each part of a condition, so a read that hits takes no jump.
[[gnu::always_inline]] inline bool rarely(bool condition) noexcept {
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
}

/// The flat offset of an element, or -1 out of bounds.
index offset_in(const geometry& elements, const index* at) noexcept {
  index offset = elements.offset;
  if (elements.rank == 1) [[likely]] {
    const bool is_inside = unsigned_size(at[0]) < unsigned_size(elements.extents[0]);
    return is_inside ? offset + at[0] * elements.strides[0] : -1;
  }
#pragma GCC unroll 1
  for (int d = 0; d < elements.rank; ++d) {
    if (unsigned_size(at[d]) >= unsigned_size(elements.extents[d])) return -1;
    offset += at[d] * elements.strides[d];
  }
  return offset;
}

const char* element_operation(access_mode mode) noexcept {
  if (mode == access_mode::read) return "get";
  return mode == access_mode::overwrite ? "set" : "exchange";
}

}  // namespace

index element_io::locate(const storage_view& view, const index* at) const {
  const index offset = offset_in(view.elements, at);
  if (offset < 0) fail_out_of_bounds(view, at);
  return offset;
}

[[gnu::noinline]] void element_io::fail_out_of_bounds(const storage_view& view,
                                                      const index* at) const {
  std::string position;
  for (int d = 0; d < view.elements.rank; ++d) {
    position += fmt::format("{}{}", d > 0 ? ", " : "", at[d]);
  }
  fail<shape_error>("twin: index ({}) is outside {}{}, whose shape is {}", position,
                    &view == &context_.whole ? "" : "a view of ", context_.stats.name(),
                    shape_text(view.elements.dimensions()));
}

[[gnu::noinline]] void element_io::admit(lock& held, const storage_view& view, const index* at,
                                         access_mode mode, source_line location) {
  for (;;) {
    const scope_entry request{context_.shape().box_at(locate(view, at)), mode,
                              place_key::of(twin::host), location, element_operation(mode)};
    if (context_.yield_to_others(held, request)) continue;
    context_.require_no_conflict(request);
    return;
  }
}

bool element_io::is_out_of_date(const proxy_age& age) const noexcept {
  // A temporary lives within one expression, so only this thread's own write can make it mislead.
  // A named one cannot tell whether an open writing scope has stored yet.
  const bool written = age.stamp != context_.state.stamp();
  return age.named ? written || context_.gate.scopes().any_writer()
                   : written && context_.state.was_last_written_by_this_thread();
}

[[gnu::flatten]] std::uint64_t element_io::stamp(const storage_view& view, const index* at) {
  if (const auto section = context_.gate.try_read()) {
    if (offset_in(view.elements, at) >= 0 && !context_.deferred.is_pending()) {
      return context_.state.stamp();
    }
  }
  return stamp_locked(view, at);
}

[[gnu::noinline]] std::uint64_t element_io::stamp_locked(const storage_view& view,
                                                         const index* at) {
  recording::forbid(element_use);
  lock held = context_.gate.enter();
  do {  // Starting the storage's own work changes the stamp.
    static_cast<void>(locate(view, at));
  } while (context_.start_deferred(held, nullptr, false));
  const std::uint64_t now = context_.state.stamp();
  access_gate::leave_after_read(held);
  return now;
}

bool element_io::try_peek(index offset, void* value) const noexcept {
  const index size = context_.element_size();
  const std::byte* found = context_.state.known_value(offset);
  if (found == nullptr) {
    const replica_mask holders = context_.state.holders_of(offset);
    if ((holders & zero_replica) != 0) {
      std::memset(value, 0, unsigned_size(size));
      return true;
    }
    if ((holders & host_replica) == 0) return false;
    const replica_memory& memory = *replicas_.host().memory;
    if (memory.uses.may_be_written()) return false;
    found = memory.data() + memory.offset_of(context_.shape(), offset) * size;
  }
  copy_element(value, found, size);
  return true;
}

template <class Peek>
bool element_io::try_get_unlocked(const storage_view& view, const index* at,
                                  const std::uint64_t* stamp, const Peek& peek) const noexcept {
  const auto section = context_.gate.try_read();
  if (rarely(!section) || rarely(!context_.gate.admits_any_read()) ||
      rarely(context_.watch.awaits_host_read()) ||
      rarely(stamp != nullptr && *stamp != context_.state.stamp())) {
    return false;
  }
  const index offset = offset_in(view.elements, at);
  return !rarely(offset < 0) && peek(offset);
}

bool element_io::try_get_from_run(const storage_view& view, const index* at, void* value,
                                  const std::uint64_t* stamp) const noexcept {
  return try_get_unlocked(view, at, stamp, [&](index offset) {
    const auto& [first, count, values] = context_.state.cache().newest_run();
    const index position = offset - first;
    if (rarely(unsigned_size(position) >= unsigned_size(count))) return false;
    if (view.type.size == 4) {
      std::memcpy(value, values + 4 * position, 4);
      return true;
    }
    if (rarely(view.type.size != 8)) return false;
    std::memcpy(value, values + 8 * position, 8);
    return true;
  });
}

void element_io::get(const storage_view& view, const index* at, void* value, source_line location) {
  if (rarely(!try_get_from_run(view, at, value, nullptr)))
    get_otherwise(view, at, value, location, nullptr);
}

void element_io::get(const storage_view& view, const index* at, void* value, source_line location,
                     proxy_age age) {
  if (rarely(!try_get_from_run(view, at, value, &age.stamp)))
    get_otherwise(view, at, value, location, &age);
}

[[gnu::noinline, gnu::flatten]] void element_io::get_otherwise(const storage_view& view,
                                                               const index* at, void* value,
                                                               source_line location,
                                                               const proxy_age* age) {
  // A storage whose work is deferred has no run of values, so only this way must ask.
  if (context_.deferred.is_pending() ||
      !try_get_unlocked(view, at, age != nullptr ? &age->stamp : nullptr,
                        [&](index offset) { return try_peek(offset, value); })) {
    get_locked(view, at, value, location, age);
  }
}

[[gnu::noinline]] void element_io::get_locked(const storage_view& view, const index* at,
                                              void* value, source_line location,
                                              const proxy_age* age) {
  recording::forbid(element_use);
  lock held = context_.gate.enter();
  for (;;) {
    if (!context_.gate.admits_any_read() || context_.deferred.is_pending()) {
      admit(held, view, at, access_mode::read, location);
    }
    if (age != nullptr && is_out_of_date(*age)) {
      fail<access_error>(
          "twin: the element of {} taken at {} is a proxy, not a value, and the array has been "
          "written since; give the variable the element's type in place of auto, or use get()",
          context_.stats.name(), line_text(location));
    }
    const index offset = locate(view, at);
    context_.watch.element_read(context_.shape(), offset);
    if (try_peek(offset, value)) break;
    if ((context_.state.holders_of(offset) & host_replica) == 0) {
      fetcher_.fetch(held, view, offset, value, location);
      return;
    }
    if (try_read_host(held, offset, value, location)) break;
  }
  access_gate::leave_after_read(held);
}

bool element_io::try_read_host(lock& held, index offset, void* value, source_line location) {
  replica_memory& memory = *replicas_.host().memory;
  const box element = context_.shape().box_at(offset);
  fence_set writers;
  memory.uses.require_written(element);
  memory.conflicts(element, use_kind::reads, nullptr, writers);
  if (!writers.empty()) {
    moves().wait_on_host(held, writers, location);
    return false;
  }
  memory.uses.forget_finished();
  const index size = context_.element_size();
  copy_element(value, memory.data() + memory.offset_of(context_.shape(), offset) * size, size);
  return true;
}

[[gnu::flatten]] void element_io::set(const storage_view& view, const index* at, const void* value,
                                      source_line location) {
  recording::forbid(element_use);
  lock held = context_.gate.enter();
  if (context_.state.log().is_full()) moves().deliver_all(held, location);
  do {
    if (!context_.gate.admits_any_write() || context_.deferred.any()) {
      admit(held, view, at, access_mode::overwrite, location);
    }
  } while (!try_write(held, locate(view, at), value, location));
}

bool element_io::try_write(lock& held, index offset, const void* value, source_line location) {
  const replica_mask holders = context_.state.holders_of(offset);
  if ((holders & host_replica) != 0) return try_write_host(held, offset, value, holders, location);
  context_.state.wrote_element(offset, value, holders);
  return true;
}

[[gnu::noinline]] bool element_io::try_write_host(lock& held, index offset, const void* value,
                                                  replica_mask holders, source_line location) {
  replica_memory& memory = *replicas_.host().memory;
  const grid& shape = context_.shape();
  if (!memory.uses.empty()) {
    const box element = shape.box_at(offset);
    fence_set users;
    memory.conflicts(element, use_kind::writes, nullptr, users);
    if (!users.empty()) {
      // An open scope must see the value at once, so then this waits for a copy that is under way.
      const auto shows_it = [&](const scope_entry& open) { return open.region.contains(element); };
      if (context_.gate.scopes().find(shows_it) == nullptr) {
        context_.state.wrote_element(offset, value, holders);
        return true;
      }
      if (std::ranges::none_of(users.all(), &fence::is_lost)) {
        moves().wait_on_host(held, users, location);
        return false;
      }
    }
    memory.uses.forget_finished();
  }
  if (context_.checked) memory.before_write(shape.box_at(offset), nullptr);
  context_.state.wrote_element(offset, value, holders & ~host_replica);
  const index size = context_.element_size();
  copy_element(memory.data() + memory.offset_of(shape, offset) * size, value, size);
  return true;
}

void element_io::exchange(const storage_view& view, const index* at, const void* value, void* old,
                          source_line location) {
  recording::forbid(element_use);
  const index size = context_.element_size();
  short_list<std::byte, 16> room(unsigned_size(size));  // `old` may be `value`.
  std::byte* const before = room.begin();
  lock held = context_.gate.enter();
  if (context_.state.log().is_full()) moves().deliver_all(held, location);
  for (;;) {
    admit(held, view, at, access_mode::read_write, location);
    const index offset = locate(view, at);
    context_.watch.element_read(context_.shape(), offset);
    if (!try_peek(offset, before)) {
      if ((context_.state.holders_of(offset) & host_replica) == 0) {
        fetcher_.exchange(held, offset, value, before, location);
        break;
      }
      if (!try_read_host(held, offset, before, location)) continue;
    }
    if (try_write(held, offset, value, location)) break;
  }
  copy_element(old, before, size);
}

// These are here, so that a read is one call.

[[gnu::flatten]] void get_element(const array_state& array, const index* at, void* value,
                                  source_line where) {
  view_of(array).owner->elements().get(view_of(array), at, value, where);
}

[[gnu::flatten]] void get_stamped_element(const array_state& array, const index* at, void* value,
                                          std::uint64_t stamp, bool named, source_line where) {
  view_of(array).owner->elements().get(view_of(array), at, value, where, {stamp, named});
}

}  // namespace twin::detail
