#include "calls.hpp"

#include <complex>
#include <cstring>

namespace twin::python {

namespace {

std::optional<argument> whole_argument(PyObject* given) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(given, &overflow);
  if (overflow == 0) return argument::of_value(value, true);
  const std::uint64_t large = PyLong_AsUnsignedLongLong(given);
  if (PyErr_Occurred() == nullptr) return argument::of_value(large, true);
  PyErr_Clear();
  return std::nullopt;
}

std::optional<argument> scalar_argument(nb::handle given) {
  const std::optional<element_type> type = numeric_scalar_type(given);
  if (!type) return std::nullopt;
  argument result{.value_type = {*type}};
  const auto bytes = nb::cast<nb::bytes>(given.attr("tobytes")());
  if (bytes.size() > result.value.size()) return std::nullopt;
  std::memcpy(result.value.data(), bytes.data(), bytes.size());
  return result;
}

void warn_of_missing_compiler(const detail::compiler_missing& cause) {
  static bool has_warned = false;  // The interpreter's lock guards it.
  if (has_warned) return;
  const std::string text = std::string(cause.what()) + "\nUntil then, such work runs on the host.";
  const source_line where = caller_line();
  if (PyErr_WarnExplicit(PyExc_RuntimeWarning, text.c_str(), where.file, where.line, nullptr,
                         nullptr) != 0) {
    throw nb::python_error();
  }
  has_warned = true;
}

}  // namespace

const array_handle* handle_within(nb::handle given) noexcept {
  static auto* const base = reinterpret_cast<PyTypeObject*>(nb::type<array_handle>().ptr());
  if (PyObject_TypeCheck(given.ptr(), base) == 0 || !nb::inst_ready(given)) return nullptr;
  return nb::inst_ptr<array_handle>(given);
}

std::optional<argument> argument_of(nb::handle given) {
  PyObject* const object = given.ptr();
  if (PyFloat_CheckExact(object)) return argument::of_value(PyFloat_AS_DOUBLE(object), true);
  if (PyLong_CheckExact(object)) return whole_argument(object);
  if (const array_handle* array = handle_within(given)) return argument::of_array(array->ref);
  if (PyBool_Check(object)) return argument::of_value(object == Py_True);
  if (PyComplex_CheckExact(object)) {
    return argument::of_value(
        std::complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)), true);
  }
  return scalar_argument(given);
}

void run_maths(const char* operation, const held_place* given,
               const std::function<void(const op_call&)>& work) {
  const auto run = [&](const place& at, source_line where) { work({operation, at, where}); };
  try {
    run_at(given, run);
  } catch (const detail::compiler_missing& cause) {
    warn_of_missing_compiler(cause);
    const held_place here{nullptr, host};
    run_at(&here, run);
  }
}

}  // namespace twin::python
