#pragma once

#include "scope.hpp"

namespace twin::python {

/// The C++ part of a `twinarray.Scope`. Opening, entering, closing and dropping it run no Python
/// code, so a signal can neither be lost in one of them nor leave the scope open.
class scope_object {
 public:
  scope_object(scope_handle opened, const array_handle& array);
  ~scope_object() { close(); }

  scope_object(const scope_object&) = delete;
  scope_object& operator=(const scope_object&) = delete;

  /// Makes the NumPy views read-only, and closes the scope.
  void close() noexcept;

  [[nodiscard]] bool is_open() const noexcept { return handle_.scope != nullptr; }
  [[nodiscard]] nb::handle shape() const noexcept { return shape_; }
  [[nodiscard]] nb::handle dtype() const noexcept { return dtype_; }

  // The others throw access_error once the scope is closed.

  [[nodiscard]] const open_scope& get() const { return *handle_.get(); }

  /// For a call without the lock, during which another thread may close this object.
  [[nodiscard]] scope_handle share() const { return scope_handle(handle_.get()); }

  [[nodiscard]] nb::tuple strides() const;
  [[nodiscard]] std::uintptr_t address() const;

  /// What `__array_interface__` and `__cuda_array_interface__` have in common.
  [[nodiscard]] nb::dict interface() const;

  /// An object that keeps the memory at its address.
  [[nodiscard]] nb::object keep_memory() const;

  [[nodiscard]] nb::object numpy_view();

 private:
  scope_handle handle_;
  nb::tuple shape_;
  nb::handle dtype_;
  std::vector<nb::object> views_;
};

}  // namespace twin::python
