// Reading and writing single elements from the host. `get` and `set` are each compiled into one
// short function, with the steps that few calls take kept out of line.

#include <algorithm>
#include <cstring>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "coherence/storage.hpp"

namespace twin::detail {

[[gnu::noinline]] void storage::fail_out_of_bounds(const storage_view& view,
                                                   const index* at) const {
  std::string position;
  for (int d = 0; d < view.elements.rank; ++d)
    position += fmt::format("{}{}", d > 0 ? ", " : "", at[d]);
  fail<shape_error>("twin: index ({}) is outside {}{}, whose shape is {}", position,
                    &view == &whole_ ? "" : "a view of ", account_.name(),
                    shape_text(view.elements.dimensions()));
}

[[gnu::noinline]] void storage::admit_element(lock_type& lock, const storage_view& view,
                                              const index* at, access_mode mode,
                                              source_line where) {
  await_claims(lock, shape_.box_at(locate(view, at)));
  require_no_conflict({shape_.box_at(locate(view, at)), mode, place_key::of(twin::host), where,
                       mode == access_mode::read        ? "get"
                       : mode == access_mode::overwrite ? "set"
                                                        : "exchange"});
}

[[gnu::noinline]] void storage::fail_old_proxy(source_line where) const {
  fail<access_error>(
      "twin: the element of {} taken at {} is a proxy, not a value, and the array has been written "
      "since; give the variable the element's type in place of auto, or use get()",
      account_.name(), line_text(where));
}

bool storage::is_out_of_date(const proxy_age& age) const noexcept {
  // A temporary lives within one expression, so only this thread's own write can make it mislead.
  // A named one cannot tell whether an open writing scope has stored yet.
  const bool written = age.stamp != stamp_.load(std::memory_order_relaxed);
  return age.named ? written || scopes_.any_writer() : written && last_writer_ == pthread_self();
}

[[gnu::flatten]] void storage::get(const storage_view& view, const index* at, void* value,
                                   source_line where, const proxy_age* age) {
  lock_type lock(mutex_);
  if (age != nullptr && is_out_of_date(*age)) fail_old_proxy(where);
  for (;;) {
    if (scopes_.any_writer() || !claims_.empty()) {
      admit_element(lock, view, at, access_mode::read, where);
    }
    const index offset = locate(view, at);
    watch_.element_read(shape_, offset);
    const std::byte* known = pending_.find(offset);
    if (known == nullptr) known = cache_.find(offset);
    if (known != nullptr) {
      copy_element(value, known, whole_.type.size);
      return;
    }
    if (try_read(lock, view, offset, value, where)) return;
  }
}

[[gnu::noinline]] bool storage::try_read(lock_type& lock, const storage_view& view, index offset,
                                         void* value, source_line where) {
  const index size = whole_.type.size;
  const memory_set holders = holders_of(offset);
  if ((holders & zero_memory) != 0) {
    std::memset(value, 0, unsigned_size(size));
    return true;
  }
  if ((holders & host_memory) == 0) {
    fetch(lock, view, offset, value, where);
    return true;
  }
  backing& mirror = *host().memory;
  if (!mirror.uses.empty()) {
    fence_set writers;
    mirror.uses.require_written(shape_.box_at(offset));
    mirror.conflicts(shape_.box_at(offset), use_kind::reads, nullptr, writers);
    if (!writers.empty()) {
      wait_on_host(lock, writers, where);
      return false;
    }
    mirror.uses.forget_finished();
  }
  copy_element(value, mirror.data() + mirror.offset_of(shape_, offset) * size, size);
  return true;
}

[[gnu::flatten]] void storage::set(const storage_view& view, const index* at, const void* value,
                                   source_line where) {
  lock_type lock(mutex_);
  if (pending_.is_full()) deliver_all(lock, where);
  for (;;) {
    if (!scopes_.empty() || !claims_.empty()) {
      admit_element(lock, view, at, access_mode::overwrite, where);
    }
    const index offset = locate(view, at);
    memory_set owed = holders_of(offset);
    if ((owed & host_memory) != 0 && !try_write_mirror(lock, offset, value, owed, where)) continue;
    pending_.put(offset, value, owed);
    cache_.update(offset, value);
    note_write();
    return;
  }
}

void storage::exchange(const storage_view& view, const index* at, const void* value, void* old,
                       source_line where) {
  const index size = whole_.type.size;
  std::vector<std::byte> before(unsigned_size(size));
  lock_type lock(mutex_);
  if (pending_.is_full()) deliver_all(lock, where);
  for (;;) {
    admit_element(lock, view, at, access_mode::read_write, where);
    const index offset = locate(view, at);
    memory_set owed = holders_of(offset);
    const std::byte* known = pending_.find(offset);
    if (known == nullptr) known = cache_.find(offset);
    if (known != nullptr) {
      copy_element(before.data(), known, size);
    } else if ((owed & (host_memory | zero_memory)) == 0) {
      exchange_on_device(lock, offset, value, before.data(), where);
      break;
    } else if (!try_read(lock, view, offset, before.data(), where)) {
      continue;
    }
    if ((owed & host_memory) != 0 && !try_write_mirror(lock, offset, value, owed, where)) continue;
    pending_.put(offset, value, owed);
    cache_.update(offset, value);
    break;
  }
  note_write();
  copy_element(old, before.data(), size);
}

[[gnu::noinline]] bool storage::try_write_mirror(lock_type& lock, index offset, const void* value,
                                                 memory_set& owed, source_line where) {
  backing& mirror = *host().memory;
  if (!mirror.uses.empty()) {
    const box element = shape_.box_at(offset);
    fence_set users;
    mirror.conflicts(element, use_kind::writes, nullptr, users);
    if (!users.empty()) {
      // An open scope must see the value at once, so then this waits for a copy that is under way.
      const auto shows_it = [&](const scope_entry& open) { return open.where.contains(element); };
      if (scopes_.find(shows_it) == nullptr) return true;
      if (std::ranges::none_of(users.all(), &fence::is_lost)) {
        wait_on_host(lock, users, where);
        return false;
      }
    }
    mirror.uses.forget_finished();
  }
  if (checked_) mirror.before_write(shape_.box_at(offset), nullptr);
  const index size = whole_.type.size;
  copy_element(mirror.data() + mirror.offset_of(shape_, offset) * size, value, size);
  owed &= ~host_memory;
  return true;
}

}  // namespace twin::detail
