// Devices, streams and the current place.

#include "binding.hpp"

namespace twin::python {

namespace {

/// Python's blocks need not end in order, as in a generator, so a thread has one guard at most.
struct chosen_place {
  explicit chosen_place(held_place given) : held(std::move(given)), guard(held.at) {}

  held_place held;
  use guard;
};

thread_local std::optional<chosen_place> chosen;

/// A `contextvars.ContextVar` of a place or None.
PyObject* place_variable = nullptr;

nb::object context_place() {
  PyObject* found = nullptr;
  if (PyContextVar_Get(place_variable, Py_None, &found) != 0) throw nb::python_error();
  return nb::steal(found);
}

/// Sets the running context's place, or with None gives it up. Returns the one before.
nb::object swap_place(nb::handle next) {
  nb::object previous = context_place();
  if (!nb::steal(PyContextVar_Set(place_variable, next.ptr())).is_valid()) throw nb::python_error();
  follow_context_place();
  return previous;
}

const char* kind_name(const held_place& where) {
  switch (where.at.device().kind()) {
    case device_kind::cpu:
      return "cpu";
    case device_kind::cuda:
      return "cuda";
    case device_kind::sim:
      return "sim";
  }
  return "unknown";
}

held_place borrow_stream(std::uintptr_t native, nb::handle owner) {
  std::shared_ptr<void> kept = keep_alive(owner);
  const gil_released unlocked;
  return {std::move(kept), stream::borrow(reinterpret_cast<CUstream_st*>(native))};
}

}  // namespace

void follow_context_place() {
  const nb::object set = context_place();
  const held_place* const wanted = set.is_none() ? nullptr : nb::inst_ptr<held_place>(set);
  const bool is_chosen = chosen.has_value();
  if (wanted == nullptr
          ? !is_chosen
          : is_chosen && chosen->held.at == wanted->at && chosen->held.owner == wanted->owner) {
    return;
  }
  // Dropping a stream's owner may run Python code, so that comes last.
  const std::optional<held_place> old = chosen ? std::optional(chosen->held) : std::nullopt;
  chosen.reset();
  if (wanted != nullptr) chosen.emplace(*wanted);
}

held_place place_or_current(const held_place* given) {
  if (given != nullptr) return *given;
  place current = current_place();
  if (chosen && chosen->held.at == current) return chosen->held;
  return {nullptr, std::move(current)};
}

void add_places(nb::module_& core) {
  using unlocked = nb::call_guard<gil_released>;
  place_variable = PyContextVar_New("twinarray.use", nullptr);
  if (place_variable == nullptr) throw nb::python_error();
  nb::class_<held_place>(core, "Place")
      .def("name", [](const held_place& p) { return p.at.name(); })
      .def("kind", kind_name)
      .def("ordinal", [](const held_place& p) { return p.at.device().ordinal(); })
      .def("description", [](const held_place& p) { return p.at.device().description(); })
      .def("is_host", [](const held_place& p) { return p.at.is_host(); })
      .def("device", [](const held_place& p) { return held_place{nullptr, p.at.device()}; })
      .def("native",
           [](const held_place& p) {
             return reinterpret_cast<std::uintptr_t>(p.at.stream().native());
           })
      .def("identity",
           [](const held_place& p) { return reinterpret_cast<std::uintptr_t>(p.at.queue().get()); })
      .def("synchronize", [](const held_place& p) {
        run_unlocked([&](source_line where) { p.at.stream().synchronize(where); });
      });

  core.def("host", [] { return held_place{nullptr, host}; });
  core.def(
      "device", [](const std::string& name) { return held_place{nullptr, device::named(name)}; },
      unlocked());
  core.def("default_device", [] { return held_place{nullptr, default_device()}; }, unlocked());
  core.def("current_place", [] {
    follow_context_place();
    const gil_released meanwhile;
    return place_or_current(nullptr);
  });
  core.def("cuda_count", device::cuda_count, unlocked());
  core.def(
      "new_stream", [](const held_place& p) { return held_place{nullptr, stream(p.at.device())}; },
      unlocked());
  core.def("borrow_stream", borrow_stream, nb::arg(), nb::arg("owner").none());
  core.def("swap_place", swap_place, place_argument());
}

}  // namespace twin::python
