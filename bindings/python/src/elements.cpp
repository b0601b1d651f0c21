// Element types, and single elements. These are type slots, so no Python frame is made.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <string_view>
#include <twin/detail/promotion.hpp>
#include <utility>

#include "slots.hpp"

namespace twin::python {

struct element_class {
  /// A NumPy array of one element, through which NumPy itself converts values, by its own rules.
  struct cell {
    PyObject* array = nullptr;
    void* data = nullptr;
  };

  PyObject* dtype = nullptr;
  mutable std::vector<cell> spare_cells;  ///< The interpreter's lock guards it.
};

namespace {

using kind_letter = std::pair<detail::element_kind, char>;

/// NumPy's letter for each element_kind.
constexpr auto kind_letters = std::to_array<kind_letter>({
    {detail::element_kind::boolean, 'b'},
    {detail::element_kind::signed_integer, 'i'},
    {detail::element_kind::unsigned_integer, 'u'},
    {detail::element_kind::real, 'f'},
    {detail::element_kind::complex, 'c'},
    {detail::element_kind::other, 'V'},
});

/// A cell that no other thread uses meanwhile.
class cell_lease {
 public:
  explicit cell_lease(const element_class& elements) : spare_(elements.spare_cells) {
    if (!spare_.empty()) {
      cell_ = spare_.back();
      spare_.pop_back();
      return;
    }
    nb::object array = nb::module_::import_("numpy").attr("zeros")(1, dtype_of(elements));
    cell_.data = PyLong_AsVoidPtr(nb::object(array.attr("ctypes").attr("data")).ptr());
    cell_.array = array.release().ptr();
  }
  ~cell_lease() { spare_.push_back(cell_); }

  cell_lease(const cell_lease&) = delete;
  cell_lease& operator=(const cell_lease&) = delete;

  const element_class::cell* operator->() const noexcept { return &cell_; }

 private:
  std::vector<element_class::cell>& spare_;
  element_class::cell cell_;
};

char letter_of(nb::handle dtype) { return nb::cast<std::string>(dtype.attr("kind"))[0]; }

PyTypeObject* numpy_type(const char* name) {
  nb::object type = nb::module_::import_("numpy").attr(name);
  return reinterpret_cast<PyTypeObject*>(type.release().ptr());
}

// Both are set with the first element class, so before there is any array.
PyTypeObject* numpy_integer = nullptr;
PyTypeObject* numpy_scalar = nullptr;

bool read_index(PyObject* given, index extent, index& at) noexcept {
  if (!is_integer(given)) return false;
  at = PyLong_AsLongLong(given);
  if (at == -1 && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    return false;
  }
  if (at < 0) at += extent;
  return 0 <= at && at < extent;
}

/// Whether `key` is one integer within bounds for each dimension.
bool read_position(PyObject* key, const detail::geometry& shape, detail::indices& at) noexcept {
  if (!PyTuple_CheckExact(key)) return shape.rank == 1 && read_index(key, shape.extents[0], at[0]);
  if (PyTuple_GET_SIZE(key) != shape.rank) return false;
  for (int d = 0; d < shape.rank; ++d) {
    if (!read_index(PyTuple_GET_ITEM(key, d), shape.extents[d], at[d])) return false;
  }
  return true;
}

bool is_scalar(PyObject* value) noexcept {
  return PyLong_Check(value) || PyFloat_Check(value) || PyComplex_Check(value) ||
         PyObject_TypeCheck(value, numpy_scalar) != 0;
}

template <class T, class Value>
bool store(Value value, void* to) noexcept {
  *static_cast<T*>(to) = static_cast<T>(value);
  return true;
}

}  // namespace

const element_class& class_of(element_type type) {
  static auto& known = *new std::map<std::pair<detail::element_kind, index>, element_class>();
  element_class& found = known[{type.kind, type.size}];
  if (found.dtype != nullptr) return found;
  numpy_integer = numpy_type("integer");
  numpy_scalar = numpy_type("generic");
  if (type.kind == detail::element_kind::brain_float) {
    found.dtype = nb::module_::import_("twinarray._dtypes").attr("bfloat16")().release().ptr();
    return found;
  }
  const char letter = std::ranges::find(kind_letters, type.kind, &kind_letter::first)->second;
  const std::string name = letter + std::to_string(type.size);
  found.dtype = nb::module_::import_("numpy").attr("dtype")(name).release().ptr();
  return found;
}

nb::handle dtype_of(const element_class& elements) noexcept { return elements.dtype; }

element_type type_of(nb::handle dtype) {
  const char letter = letter_of(dtype);
  const auto size = nb::cast<index>(dtype.attr("itemsize"));
  if (size == 2 && nb::cast<std::string>(dtype.attr("type").attr("__name__")) == "bfloat16") {
    return detail::type_of<bfloat16>;
  }
  const auto found = std::ranges::find(kind_letters, letter, &kind_letter::second);
  if (found == kind_letters.end()) throw nb::type_error("an array cannot hold this dtype");
  return {found->first, size};
}

std::optional<element_type> numeric_scalar_type(nb::handle value) {
  if (numpy_scalar == nullptr) numpy_scalar = numpy_type("generic");
  if (PyObject_TypeCheck(value.ptr(), numpy_scalar) == 0) return std::nullopt;
  static auto& known = *new std::map<PyObject*, std::optional<element_type>>();
  if (const auto found = known.find(value.type().ptr()); found != known.end()) return found->second;
  const nb::object dtype = value.attr("dtype");
  std::optional<element_type> type;
  if (std::ranges::count(kind_letters, letter_of(dtype), &kind_letter::second) > 0) {
    type = type_of(dtype);
    if (!detail::is_numeric(*type)) type.reset();
  }
  return known[value.type().inc_ref().ptr()] = type;
}

bool is_integer(PyObject* value) noexcept {
  return PyLong_CheckExact(value) || PyObject_TypeCheck(value, numpy_integer) != 0;
}

bool store_plainly(PyObject* value, element_type type, void* to) noexcept {
  if (PyFloat_CheckExact(value)) {
    const double real = PyFloat_AS_DOUBLE(value);
    if (type == detail::type_of<double>) return store<double>(real, to);
    return type == detail::type_of<float> && std::abs(real) <= std::numeric_limits<float>::max() &&
           store<float>(real, to);
  }
  if (!PyLong_CheckExact(value)) return false;
  int overflow = 0;
  const long long whole = PyLong_AsLongLongAndOverflow(value, &overflow);
  if (overflow != 0) return false;
  if (type == detail::type_of<std::int64_t>) return store<std::int64_t>(whole, to);
  if (!std::in_range<std::int32_t>(whole)) return false;
  if (type == detail::type_of<std::int32_t>) return store<std::int32_t>(whole, to);
  if (type == detail::type_of<double>) return store<double>(whole, to);
  return type == detail::type_of<float> && store<float>(whole, to);
}

PyObject* get_item(PyObject* self, PyObject* key) noexcept {
  const array_handle* const array = handle_of(self);
  if (array == nullptr) return nullptr;
  detail::indices at;
  if (!read_position(key, array->ref->elements, at)) {
    return slot_result([&] { return get_part(self, *array, key); });
  }
  try {
    const cell_lease cell(*array->elements);
    run_unlocked(
        [&](source_line where) { detail::get_element(*array->ref, at.data(), cell->data, where); });
    return PySequence_GetItem(cell->array, 0);
  } catch (const std::exception&) {
    raise_current_exception();
    return nullptr;
  }
}

int set_item(PyObject* self, PyObject* key, PyObject* value) noexcept {
  const array_handle* const array = handle_of(self);
  if (array == nullptr) return -1;
  if (value == nullptr) {
    PyErr_SetString(PyExc_ValueError, "cannot delete array elements");
    return -1;
  }
  try {
    detail::indices at;
    if (!is_scalar(value) || !read_position(key, array->ref->elements, at)) {
      set_part(self, *array, key, value);
      return 0;
    }
    const array_ref& target = array->output();
    const cell_lease cell(*array->elements);
    if (!store_plainly(value, target->type, cell->data) &&
        PySequence_SetItem(cell->array, 0, value) != 0) {
      return -1;
    }
    run_unlocked(
        [&](source_line where) { detail::set_element(*target, at.data(), cell->data, where); });
    return 0;
  } catch (const std::exception&) {
    raise_current_exception();
    return -1;
  }
}

nb::object exchange_item(const array_handle& array, nb::handle key, nb::handle value) {
  detail::indices at;
  if (!read_position(key.ptr(), array.ref->elements, at)) return nb::none();
  const array_ref& target = array.output();
  const cell_lease cell(*array.elements);
  if (!store_plainly(value.ptr(), target->type, cell->data) &&
      PySequence_SetItem(cell->array, 0, value.ptr()) != 0) {
    throw nb::python_error();
  }
  run_unlocked([&](source_line where) {
    detail::exchange_element(*target, at.data(), cell->data, cell->data, where);
  });
  return nb::handle(cell->array)[0];
}

}  // namespace twin::python
