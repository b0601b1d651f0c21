#pragma once

// What the files of `twinarray._core` share. The module is the untyped core and no more: the
// package's Python files check arguments and supply NumPy's habits, and `_core.pyi` has its types.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <twin/detail/access.hpp>
#include <twin/detail/untracked.hpp>
#include <vector>

#include "interpreter.hpp"

namespace twin::python {

using detail::array_ref;
using detail::element_type;
using index_list = std::vector<index>;

/// What is known of one element type. It lives for ever.
struct element_class;

/// Throws Python's ImportError for bfloat16 if the package `ml_dtypes` is absent.
const element_class& class_of(element_type type);
nb::handle dtype_of(const element_class& elements) noexcept;
element_type type_of(nb::handle dtype);

/// The type of a NumPy scalar that the maths takes. It runs no Python code, so raises no signal.
std::optional<element_type> numeric_scalar_type(nb::handle value);

/// What a 0-d array is in NumPy.
enum class role : std::uint8_t {
  array,
  reduced,  ///< A scalar, but `+=` writes to it, as in version 0.1.
  scalar,   ///< `+=` makes a new one.
};

/// The C++ part of a `twinarray.Array`. The interpreter's lock guards what changes.
struct array_handle {
  array_handle(array_ref array, bool writable, const element_class& its_elements) noexcept
      : ref(std::move(array)), elements(&its_elements), may_write(writable) {}
  ~array_handle();

  array_handle(const array_handle&) = delete;
  array_handle& operator=(const array_handle&) = delete;

  [[nodiscard]] bool is_writable() const {
    return may_write && (original.expired() || is_original_gone());
  }

  /// The array, to write to. Throws access_error if this handle is read-only.
  [[nodiscard]] const array_ref& output() const;

  array_ref ref;
  const element_class* elements;
  bool may_write;
  python::role role = role::array;

  /// For a copy that NumPy would give as a view: what a write would fail to reach while it lives.
  std::weak_ptr<const void> original;

 private:
  [[nodiscard]] bool is_original_gone() const;
};

/// Gives a new result that role if it is a 0-d `Array`, and returns it.
nb::object with_role(nb::object result, role given) noexcept;

/// A new `twinarray.Array`.
nb::object to_python(array_ref array, bool writable = true);

/// A view, which is read-only if its parent is.
template <class Derive>
nb::object view_of(const array_handle& parent, const Derive& derive) {
  array_ref view;
  {
    const gil_released unlocked;
    view = derive();
  }
  return to_python(std::move(view), parent.is_writable());
}

/// Something of the core's that may wait when it goes, so goes without the lock.
template <class T>
struct dropped_unlocked {
  explicit dropped_unlocked(const T& given) : value(std::make_unique<T>(given)) {}
  dropped_unlocked(dropped_unlocked&&) noexcept = default;
  dropped_unlocked& operator=(dropped_unlocked&&) = delete;
  ~dropped_unlocked() { drop(); }

  void drop() noexcept {
    std::unique_ptr<T> going = std::move(value);
    if (!going) return;
    const gil_released unlocked;
    going = nullptr;
  }

  std::unique_ptr<T> value;
};

/// A place, and the object that owns its stream if that is borrowed.
struct held_place {
  std::shared_ptr<void> owner;
  place at;
};

/// `given`, or if that is null the current place. Call it without the lock, as it may start CUDA.
held_place place_or_current(const held_place* given);

/// Calls `work(place, line)` without the lock.
template <class Work>
auto run_at(const held_place* given, const Work& work) {
  return run_unlocked([&](source_line where) { return work(place_or_current(given).at, where); });
}

/// The argument of a function that takes a place or None.
inline auto place_argument() { return nb::arg("place").none(); }

inline layout layout_of(bool column_major) noexcept {
  return column_major ? layout::column_major : layout::row_major;
}

/// Paths come as bytes, as they need not be UTF-8.
inline std::string path_of(const nb::bytes& name) { return {name.c_str(), name.size()}; }

nb::tuple tuple_of(std::span<const index> values, index scale = 1);

/// In bytes.
nb::tuple strides_of(const detail::geometry& elements, element_type type);

void add_places(nb::module_& core);
void add_arrays(nb::module_& core);
void add_state(nb::module_& core);
void add_copies(nb::module_& core);
void add_scopes(nb::module_& core);
void add_dlpack(nb::module_& core);
void add_handles(nb::module_& core);
void add_elementwise(nb::module_& core);
void add_reductions(nb::module_& core);
void add_indexing(nb::module_& core);
void add_sorting(nb::module_& core);
void add_fft(nb::module_& core);
void add_filters(nb::module_& core);
void add_shapes(nb::module_& core);
void add_creation(nb::module_& core);
void add_factorisations(nb::module_& core);
void add_linalg(nb::module_& core);
void add_sparse(nb::module_& core);
void add_kernels(nb::module_& core);
void add_graphs(nb::module_& core);
void add_tiles(nb::module_& core);
void add_files(nb::module_& core);
void add_report(nb::module_& core);
void add_settings(nb::module_& core);

}  // namespace twin::python
