// The C interface's handles, by which other code in the process shares an array.

#include <dlfcn.h>

#include <twin/error.hpp>
#include <twin/handle.hpp>

#include "binding.hpp"

namespace twin::python {

namespace {

struct destroy_handle {
  void operator()(twin_array* handle) const noexcept {
    const gil_released unlocked;
    twin_destroy(handle);
  }
};

struct owned_handle {
  std::unique_ptr<twin_array, destroy_handle> handle;
};

nb::object loaded_library_path() {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(twin_destroy), &found) == 0) {
    throw error("twin: the loader does not know where the library is");
  }
  return nb::steal(PyUnicode_DecodeFSDefault(found.dli_fname));
}

}  // namespace

void add_handles(nb::module_& core) {
  nb::class_<owned_handle>(core, "Handle").def("value", [](const owned_handle& owned) {
    return reinterpret_cast<std::uintptr_t>(owned.handle.get());
  });
  core.def("to_handle", [](const array_handle& a) {
    return owned_handle{{detail::make_handle(a.ref, !a.is_writable()), {}}};
  });
  core.def("from_handle", [](std::uintptr_t value) {
    const detail::held_array& held = detail::array_of(reinterpret_cast<const twin_array*>(value));
    return to_python(held.ref, !held.read_only);
  });
  core.def("library_path", loaded_library_path);
}

}  // namespace twin::python
