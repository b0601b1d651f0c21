#pragma once

#include <mutex>

#include "binding.hpp"

namespace twin::python {

/// A scope, and the streams of other libraries that have joined it. It holds no Python object that
/// needs the interpreter's lock, so a DLPack consumer may drop it on any thread. Make it, join it
/// and drop it without the lock.
class open_scope {
 public:
  open_scope(array_ref array, detail::access_mode mode, held_place at, source_line where);
  ~open_scope();

  open_scope(const open_scope&) = delete;
  open_scope& operator=(const open_scope&) = delete;

  /// Makes `guest` wait for the work that is on this scope's stream now. As the scope closes, its
  /// stream waits in turn for the guest's. The host waits for neither.
  void join(const held_place& guest, source_line where);

  /// Keeps the memory at its address while the result lives, even once the scope has closed.
  [[nodiscard]] std::shared_ptr<void> keep_memory() const;

  [[nodiscard]] const detail::access& access() const noexcept { return access_; }
  [[nodiscard]] const held_place& at() const noexcept { return at_; }
  [[nodiscard]] element_type type() const noexcept { return array_->type; }
  /// Whether opening it had to bring elements to a device.
  [[nodiscard]] bool brought_data() const noexcept { return brought_data_; }
  [[nodiscard]] bool is_read_only() const noexcept { return read_only_; }

 private:
  struct guest_stream {
    held_place place;
    array_ref baton;
    std::shared_ptr<void> baton_memory;
  };

  array_ref array_;
  held_place at_;
  source_line opened_at_;
  bool read_only_;
  bool brought_data_;
  std::mutex joining_;
  std::vector<guest_stream> guests_;
  detail::access access_;
};

/// A share of a scope, which is dropped with the lock and closes without it.
struct scope_handle {
  explicit scope_handle(std::shared_ptr<open_scope> opened) noexcept : scope(std::move(opened)) {}
  scope_handle(scope_handle&&) noexcept = default;
  ~scope_handle() { close(); }

  void close() noexcept;

  /// Throws access_error once the scope is closed.
  [[nodiscard]] const std::shared_ptr<open_scope>& get() const;

  std::shared_ptr<open_scope> scope;
};

}  // namespace twin::python
