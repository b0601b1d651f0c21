// The class of arrays: its handles, attributes and plain views.

#include <algorithm>
#include <twin/detail/embedding.hpp>
#include <twin/error.hpp>

#include "calls.hpp"
#include "slots.hpp"

namespace twin::python {

namespace {

/// `twinarray.Array`, which derives from the handle's class.
PyObject* derived_class = nullptr;

/// None if strides cannot express the new shape.
nb::object reshape_if_possible(const array_handle& array, const index_list& extents) {
  try {
    detail::reshaped(array.ref->elements, extents);
  } catch (const shape_error&) {
    return nb::none();
  }
  return view_of(array, [&] { return detail::reshape(array.ref, extents); });
}

Py_ssize_t length_of(PyObject* self) noexcept {
  const array_handle* const array = handle_of(self);
  if (array == nullptr) return -1;
  if (array->ref->elements.rank > 0) return array->ref->elements.extents[0];
  PyErr_SetString(PyExc_TypeError, "a 0-d array has no length");
  return -1;
}

/// With this slot, C code such as NumPy's takes an array for a sequence.
PyObject* item_at(PyObject* self, Py_ssize_t i) noexcept {
  const nb::object key = nb::steal(PyLong_FromSsize_t(i));
  return key.is_valid() ? get_item(self, key.ptr()) : nullptr;
}

/// A view of `copy` that is read-only for as long as anything can see the values of `original`.
nb::object standing_for(const array_handle& copy, const array_handle& original) {
  const auto lifetime =
      run_unlocked([&](source_line) { return detail::lifetime_of_values(original.ref); });
  nb::object view = to_python(copy.ref, lifetime.has_value());
  if (lifetime) nb::inst_ptr<array_handle>(view)->original = *lifetime;
  return view;
}

void add_attributes(nb::class_<array_handle>& type) {
  using self = const array_handle&;
  type.def_prop_ro("shape", [](self a) { return tuple_of(a.ref->elements.dimensions()); })
      .def_prop_ro("dtype", [](self a) { return dtype_of(*a.elements); })
      .def_prop_ro("ndim", [](self a) { return a.ref->elements.rank; })
      .def_prop_ro("size", [](self a) { return a.ref->elements.size(); })
      .def_prop_ro("itemsize", [](self a) { return a.ref->type.size; })
      .def_prop_ro("nbytes", [](self a) { return a.ref->elements.size() * a.ref->type.size; })
      .def_prop_ro(
          "strides", [](self a) { return strides_of(a.ref->elements, a.ref->type); },
          "In bytes, as in the library's own memory. A scope has those of its place.")
      .def_prop_ro(
          "writable", [](self a) { return a.is_writable(); },
          "False if writing through this handle, or a view of it, raises AccessError.")
      .def_prop_ro(
          "T", [](self a) { return view_of(a, [&] { return detail::transposed(a.ref); }); },
          "A view with the dimensions in reverse order.")
      .def(
          "as_read_only", [](self a) { return to_python(a.ref, false); },
          "A view that cannot be written through. DLPack exports it as a `read` scope.");
}

}  // namespace

array_handle::~array_handle() {
  if (ref.use_count() > 1) return;
  const gil_released unlocked;  // The last handle writes back, and may wait.
  ref.reset();
}

bool array_handle::is_original_gone() const {
  // Deferred results may be all that keeps it, and this starts them.
  run_unlocked([](source_line) { return stats(); });
  return original.expired();
}

const array_ref& array_handle::output() const {
  if (!is_writable()) throw access_error("twin: this array is read-only; write to a copy of it");
  return ref;
}

nb::object with_role(nb::object result, role given) noexcept {
  const array_handle* const array = handle_within(result);
  if (array != nullptr && array->ref->elements.rank == 0) {
    nb::inst_ptr<array_handle>(result)->role = given;
  }
  return result;
}

nb::handle array_class() noexcept { return derived_class; }

const array_handle* handle_of(PyObject* self) noexcept {
  if (nb::inst_ready(self)) return nb::inst_ptr<array_handle>(self);
  PyErr_SetString(PyExc_TypeError, "this array was not made by twinarray");
  return nullptr;
}

nb::object to_python(array_ref array, bool writable) {
  const element_class& elements = class_of(array->type);
  nb::object made = nb::inst_alloc(derived_class);
  new (nb::inst_ptr<array_handle>(made)) array_handle(std::move(array), writable, elements);
  nb::inst_mark_ready(made);
  return made;
}

nb::tuple tuple_of(std::span<const index> values, index scale) {
  auto result = nb::steal<nb::tuple>(PyTuple_New(std::ssize(values)));
  if (!result.is_valid()) throw nb::python_error();
  for (Py_ssize_t i = 0; const index value : values) {
    PyTuple_SET_ITEM(result.ptr(), i++, nb::int_(value * scale).release().ptr());
  }
  return result;
}

nb::tuple strides_of(const detail::geometry& elements, element_type type) {
  return tuple_of(std::span(elements.strides).first(elements.dimensions().size()), type.size);
}

void add_arrays(nb::module_& core) {
  std::vector<PyType_Slot> slots = operator_slots();
  slots.insert(slots.end(), {slot(Py_mp_subscript, get_item),
                             slot(Py_mp_ass_subscript, set_item),
                             slot(Py_mp_length, length_of),
                             slot(Py_sq_length, length_of),
                             slot(Py_sq_item, item_at),
                             {0, nullptr}});
  nb::class_<array_handle> type(core, "ArrayBase", nb::type_slots(slots.data()));
  add_attributes(type);
  add_scope_openers(type);
  derived_class = type.ptr();
  core.def("set_array_class", [](nb::handle derived) { derived_class = derived.inc_ref().ptr(); });

  core.def("zeros", [](const index_list& extents, nb::handle dtype, bool column_major) {
    return to_python(
        detail::make_array(type_of(dtype), extents, layout_of(column_major), caller_line()));
  });
  core.def("is_dense", [](const array_handle& a, bool column_major) {
    return detail::is_dense(a.ref->elements, layout_of(column_major));
  });
  core.def("is_column_major", [](const array_handle& a) {
    return detail::natural_order(a.ref->elements) == layout::column_major;
  });
  core.def("may_overlap", [](const array_handle& a, const array_handle& b) {
    return run_unlocked([&](source_line) { return detail::may_alias(a.ref, b.ref); });
  });
  core.def("standing_for", standing_for);
  core.def("is_scalar", [](const array_handle& a) { return a.role != role::array; });
  core.def("as_scalar", [](const array_handle& a) {
    return with_role(to_python(a.ref, a.is_writable()), role::scalar);
  });
  core.def("exchange", exchange_item, nb::arg(), nb::arg().none(), nb::arg().none());
  core.def("reshape", reshape_if_possible);
  core.def("retyped", [](const array_handle& a, nb::handle dtype) {
    const element_type wanted = type_of(dtype);
    return view_of(a, [&] { return detail::retyped(a.ref, wanted); });
  });
}

}  // namespace twin::python
