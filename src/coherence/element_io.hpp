#pragma once

#include "coherence/element_fetcher.hpp"

namespace twin::detail {

/// Reads and writes single elements of a storage from the host. A read takes the value from the
/// write log, the read cache or the host's replica, with no lock if the gate lets it, and otherwise
/// has it fetched. A read never writes to a device. Its members take the lock themselves.
class element_io {
 public:
  /// When a proxy was made, and whether it has had a name since.
  struct proxy_age {
    std::uint64_t stamp;
    bool named;
  };

  element_io(storage_context& context, replica_set& replicas) noexcept
      : context_(context), replicas_(replicas), fetcher_(context, replicas) {}

  /// Checks `at` against the bounds, and gives the storage's stamp.
  [[nodiscard]] std::uint64_t stamp(const storage_view& view, const index* at);

  void get(const storage_view& view, const index* at, void* value, source_line location);

  /// For a proxy. Throws access_error if it is out of date.
  void get(const storage_view& view, const index* at, void* value, source_line location,
           proxy_age age);

  void set(const storage_view& view, const index* at, const void* value, source_line location);

  /// `value` and `old` may be the same memory.
  void exchange(const storage_view& view, const index* at, const void* value, void* old,
                source_line location);

 private:
  using lock = access_gate::lock;

  [[nodiscard]] mover moves() const noexcept { return {context_, replicas_}; }

  /// The flat offset of an element. Throws shape_error out of bounds.
  [[nodiscard]] index locate(const storage_view& view, const index* at) const;
  [[noreturn]] void fail_out_of_bounds(const storage_view& view, const index* at) const;
  [[nodiscard]] bool is_out_of_date(const proxy_age& age) const noexcept;

  /// Waits for its turn at the element. Throws access_error if a scope forbids the use.
  void admit(lock& held, const storage_view& view, const index* at, access_mode mode,
             source_line location);

  /// Reads the element if that takes no wait and changes nothing.
  [[nodiscard]] bool try_peek(index offset, void* value) const noexcept;

  // The steps of a read, quickest first. The first serves a loop over elements that were read
  // ahead, and calls nothing, so it saves no registers.
  [[nodiscard]] bool try_get_from_run(const storage_view& view, const index* at, void* value,
                                      const std::uint64_t* stamp) const noexcept;
  void get_otherwise(const storage_view& view, const index* at, void* value, source_line location,
                     const proxy_age* age);
  void get_locked(const storage_view& view, const index* at, void* value, source_line location,
                  const proxy_age* age);

  /// Gives `peek(offset)` if the gate lets this thread past, and the stamp is `stamp` or that is
  /// null.
  template <class Peek>
  [[nodiscard]] bool try_get_unlocked(const storage_view& view, const index* at,
                                      const std::uint64_t* stamp, const Peek& peek) const noexcept;
  [[nodiscard]] std::uint64_t stamp_locked(const storage_view& view, const index* at);

  /// These return false if they had to wait, so that the caller must look again.
  bool try_read_host(lock& held, index offset, void* value, source_line location);
  bool try_write(lock& held, index offset, const void* value, source_line location);
  bool try_write_host(lock& held, index offset, const void* value, replica_mask holders,
                      source_line location);

  storage_context& context_;
  replica_set& replicas_;
  element_fetcher fetcher_;
};

}  // namespace twin::detail
