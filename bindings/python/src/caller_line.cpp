// Finds the line of the user's Python that made a call.

#include "interpreter.hpp"

// It needs Python.h first.
#include <frameobject.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace twin::python {

namespace {

struct source_file {
  std::string name;
  bool is_library;
};

/// Whether a frame's code passes calls on to this package on the user's behalf.
bool is_library_frame(nb::handle frame, std::string_view file) {
  if (file.starts_with('<')) return false;  // Generated code may share a name with the user's.
  const nb::object module = frame.attr("f_globals").attr("get")("__name__");
  if (!nb::isinstance<nb::str>(module)) return false;
  const std::string_view name = nb::borrow<nb::str>(module).c_str();
  constexpr std::array libraries{"twinarray", "numpy", "cupy",    "torch",      "jax",
                                 "numba",     "scipy", "sklearn", "matplotlib", "copy"};
  return std::ranges::count(libraries, name.substr(0, name.find('.'))) > 0;
}

/// The report keeps the addresses of names, so there is one for each file, and it is never freed.
const source_file& file_of(PyFrameObject* frame, PyCodeObject* code) {
  static PyObject* const known = PyDict_New();
  if (PyObject* found = PyDict_GetItem(known, code->co_filename)) {
    return *static_cast<const source_file*>(PyLong_AsVoidPtr(found));
  }
  const auto name = nb::borrow<nb::bytes>(
      nb::handle(code->co_filename).attr("encode")("utf-8", "backslashreplace"));
  auto* const file = new source_file{
      name.c_str(), is_library_frame(reinterpret_cast<PyObject*>(frame), name.c_str())};
  nb::borrow<nb::dict>(known)[code->co_filename] = nb::steal(PyLong_FromVoidPtr(file));
  return *file;
}

struct call_site {
  PyCodeObject* code = nullptr;  ///< A reference, so that no other code takes its address.
  int instruction = 0;
  const source_file* file = nullptr;
  int line = 0;
};

/// Python finds a line by scanning its function from the top, so recent answers are kept.
call_site site_of(PyFrameObject* frame) {
  static std::array<call_site, 256> recent;
#if PY_VERSION_HEX >= 0x030B0000
  const int instruction = PyFrame_GetLasti(frame);
#else
  const int instruction = frame->f_lasti;
#endif
  PyCodeObject* const code = PyFrame_GetCode(frame);
  Py_DECREF(code);  // The frame has it.
  call_site& slot =
      recent[(reinterpret_cast<std::uintptr_t>(code) / 16 + instruction / 2) % recent.size()];
  if (slot.code == code && slot.instruction == instruction) return slot;
  const call_site found{code, instruction, &file_of(frame, code), PyFrame_GetLineNumber(frame)};
  Py_INCREF(code);
  Py_XDECREF(std::exchange(slot, found).code);
  return found;
}

}  // namespace

source_line caller_line() {
  nb::object held;
  for (PyFrameObject* frame = PyEval_GetFrame(); frame != nullptr;) {
    const call_site site = site_of(frame);
    if (!site.file->is_library) return source_line(site.file->name.c_str(), site.line);
    frame = PyFrame_GetBack(frame);
    held = nb::steal(reinterpret_cast<PyObject*>(frame));
  }
  return source_line("<python>", 0);
}

}  // namespace twin::python
