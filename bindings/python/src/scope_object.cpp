#include "scope_object.hpp"

#include <array>
#include <utility>

#include "slots.hpp"

namespace twin::python {

namespace {

using detail::access_mode;

/// The package's classes and its `resolve`. They live for ever.
struct package_names {
  nb::handle host_scope;
  nb::handle device_scope;
  nb::handle place;
  nb::handle resolve;
};
package_names package;

/// What a NumPy view, or a consumer of `__cuda_array_interface__`, refers to. Having no buffer, it
/// stops a view from being made writable again.
struct kept_memory {
  explicit kept_memory(std::shared_ptr<void> kept) noexcept : hold(std::move(kept)) {}
  kept_memory(kept_memory&&) noexcept = default;
  ~kept_memory() {
    if (!hold) return;
    const gil_released unlocked;
    hold.reset();
  }

  std::shared_ptr<void> hold;
  nb::object interface = nb::none();
};

nb::object open_at(const array_handle& array, access_mode mode, const held_place* given) {
  const array_ref& ref = mode == access_mode::read ? array.ref : array.output();
  scope_handle opened(run_unlocked([&](source_line where) {
    return std::make_shared<open_scope>(ref, mode, place_or_current(given), where);
  }));
  nb::object made =
      nb::inst_alloc(opened.scope->at().at.is_host() ? package.host_scope : package.device_scope);
  new (nb::inst_ptr<scope_object>(made)) scope_object(std::move(opened), array);
  nb::inst_mark_ready(made);
  return made;
}

template <access_mode Mode>
nb::object open_in_mode(const array_handle& array, const held_place* given) {
  return open_at(array, Mode, given);
}

nb::object prefetch_to(const array_handle& array, const held_place* given) {
  run_at(given,
         [&](const place& at, source_line where) { detail::prefetch(array.ref, at, where); });
  return nb::none();
}

/// A method whose one argument is whatever the package takes for a place.
template <nb::object (*Work)(const array_handle&, const held_place*)>
PyObject* anywhere(PyObject* self, PyObject* arguments, PyObject* options) noexcept {
  static std::array<const char*, 2> names{"place", nullptr};
  const array_handle* const array = handle_of(self);
  PyObject* place = Py_None;
  const bool is_bare = PyTuple_GET_SIZE(arguments) == 0 && options == nullptr;
  if (array == nullptr ||
      (!is_bare && PyArg_ParseTupleAndKeywords(arguments, options, "|O",
                                               const_cast<char**>(names.data()), &place) == 0)) {
    return nullptr;
  }
  return slot_result([&] {
    if (place == Py_None) return Work(*array, nullptr);
    const nb::handle given = place;
    const bool is_ours =
        PyObject_TypeCheck(place, reinterpret_cast<PyTypeObject*>(package.place.ptr())) != 0;
    const nb::object held = is_ours ? given.attr("_place") : package.resolve(given);
    return Work(*array, &nb::cast<const held_place&>(held));
  });
}

nb::object enter_scope(nb::handle self) {
  auto& scope = nb::cast<scope_object&>(self);
  return scope.get().at().at.is_host() ? scope.numpy_view() : nb::borrow(self);
}

/// Calls `work` with an empty list, and closes the scopes that it puts there, however it ends.
nb::object with_scopes(nb::handle work) {
  const auto close_all = [](const nb::list* scopes) {
    for (const nb::handle each : *scopes) {
      if (nb::isinstance<scope_object>(each)) nb::inst_ptr<scope_object>(each)->close();
    }
  };
  const nb::list opened;
  const std::unique_ptr<const nb::list, decltype(close_all)> afterwards(&opened, close_all);
  return work(opened);
}

void make_read_only(nb::handle view) { view.attr("setflags")(false); }

}  // namespace

scope_object::scope_object(scope_handle opened, const array_handle& array)
    : handle_(std::move(opened)),
      shape_(tuple_of(handle_.scope->access().elements().dimensions())),
      dtype_(dtype_of(*array.elements)) {}

void scope_object::close() noexcept {
  if (!views_.empty()) {
    const nb::error_scope pending;
    for (const nb::object& view : std::exchange(views_, {})) {
      try {
        make_read_only(view);
      } catch (nb::python_error& cause) {
        cause.discard_as_unraisable(view);
      }
    }
  }
  handle_.close();
}

nb::tuple scope_object::strides() const {
  return strides_of(get().access().elements(), get().type());
}

std::uintptr_t scope_object::address() const {
  return reinterpret_cast<std::uintptr_t>(get().access().data());
}

nb::dict scope_object::interface() const {
  nb::dict described;
  described["version"] = 3;
  described["shape"] = shape_;
  described["typestr"] = dtype_.attr("str");
  described["strides"] = strides();
  described["data"] = nb::make_tuple(address(), get().is_read_only());
  return described;
}

nb::object scope_object::keep_memory() const {
  const scope_handle own = share();
  return nb::cast(kept_memory(run_unlocked([&](source_line) { return own.scope->keep_memory(); })));
}

nb::object scope_object::numpy_view() {
  const nb::module_ numpy = nb::module_::import_("numpy");
  nb::object view;
  if (address() == 0) {
    view = numpy.attr("empty")(shape_, dtype_);
    if (get().is_read_only()) make_read_only(view);
  } else {
    const nb::object base = keep_memory();
    nb::inst_ptr<kept_memory>(base)->interface = interface();
    view = numpy.attr("asarray")(base);
    if (get().type() == detail::type_of<bfloat16>) {  // The interface calls it raw bytes.
      views_.push_back(view);
      view = view.attr("view")(dtype_);
    }
  }
  views_.push_back(view);
  return view;
}

void add_scope_openers(nb::class_<array_handle>& type) {
  constexpr int flags = METH_VARARGS | METH_KEYWORDS;
  const auto as_method = [](PyCFunctionWithKeywords function) {
    return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
  };
  // Unlike nanobind's methods, these have a signature that `inspect` can read.
  static std::array<PyMethodDef, 4> methods{{
      {"read", as_method(anywhere<open_in_mode<access_mode::read>>), flags,
       "read($self, /, place=None)\n--\n\n"
       "Brings the stale elements to `place`. Other copies stay valid. On the host it waits."},
      {"read_write", as_method(anywhere<open_in_mode<access_mode::read_write>>), flags,
       "read_write($self, /, place=None)\n--\n\n"
       "As `read`, and the other copies of these elements go stale."},
      {"overwrite", as_method(anywhere<open_in_mode<access_mode::overwrite>>), flags,
       "overwrite($self, /, place=None)\n--\n\n"
       "As `read_write`, but brings nothing: the caller writes every element."},
      {"prefetch", as_method(anywhere<prefetch_to>), flags,
       "prefetch($self, /, place=None)\n--\n\nStarts moving what is stale at `place`."},
  }};
  for (PyMethodDef& each : methods) {
    PyObject* const method = PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &each);
    if (method == nullptr) throw nb::python_error();
    type.attr(each.ml_name) = nb::steal(method);
  }
}

void add_scopes(nb::module_& core) {
  nb::enum_<access_mode>(core, "Mode")
      .value("read", access_mode::read)
      .value("read_write", access_mode::read_write)
      .value("overwrite", access_mode::overwrite);
  nb::class_<kept_memory>(core, "KeptMemory")
      .def_ro("__array_interface__", &kept_memory::interface);

  nb::class_<scope_object>(core, "ScopeBase")
      .def_prop_ro("shape", &scope_object::shape)
      .def_prop_ro("dtype", &scope_object::dtype)
      .def_prop_ro("strides", &scope_object::strides, "In bytes.")
      .def_prop_ro(
          "address", &scope_object::address,
          "That of the first element in this place's memory, good while the scope is open.")
      .def_prop_ro("is_open", &scope_object::is_open)
      .def("close", &scope_object::close,
           "Closes the scope, and makes its NumPy views read-only. Closing twice does nothing.")
      .def("__enter__", enter_scope)
      .def("__exit__", [](scope_object& s, const nb::args& /*exception*/) { s.close(); })
      .def("_place", [](const scope_object& s) { return s.get().at(); })
      .def("_brought_data", [](const scope_object& s) { return s.get().brought_data(); })
      .def("_interface", &scope_object::interface)
      .def("_keep_memory", &scope_object::keep_memory)
      .def("_numpy_view", &scope_object::numpy_view)
      .def("_join", [](const scope_object& s, const held_place& guest) {
        const scope_handle own = s.share();
        run_unlocked([&](source_line where) { own.scope->join(guest, where); });
      });
  core.def("open", open_at, nb::arg(), nb::arg(), place_argument());
  core.def("with_scopes", with_scopes);
  core.def("set_scope_classes",
           [](nb::handle on_host, nb::handle on_device, nb::handle place, nb::handle resolve) {
             package = {on_host.inc_ref(), on_device.inc_ref(), place.inc_ref(), resolve.inc_ref()};
           });
}

}  // namespace twin::python
