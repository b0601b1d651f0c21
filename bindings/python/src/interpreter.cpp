#include "interpreter.hpp"

#include <unistd.h>

namespace twin::python {

namespace {

/// Before 3.14, Python ends a daemon thread that asks for the lock during shutdown by unwinding its
/// stack, which aborts the process at the first destructor. This parks the thread instead.
template <class Take>
void take_lock_or_park(const Take& take) noexcept {
  try {
    take();
  } catch (...) {
    for (;;) pause();
  }
}

}  // namespace

void gil_released::retake() noexcept {
  take_lock_or_park([this] { PyEval_RestoreThread(thread_); });
}

void gil_released::interrupt(const std::function<void()>& work) {
  retake();
  const auto give_up = [](PyThreadState** thread) { *thread = PyEval_SaveThread(); };
  const std::unique_ptr<PyThreadState*, decltype(give_up)> afterwards(&thread_, give_up);
  work();
}

bool holds_lock() noexcept {
  if (Py_IsInitialized() == 0) return false;
  // PyGILState_Check always says yes once a subinterpreter has existed.
#if PY_VERSION_HEX >= 0x030D0000
  const PyThreadState* const running = PyThreadState_GetUnchecked();
#else
  const PyThreadState* const running = _PyThreadState_UncheckedGet();
#endif
  return running != nullptr && running == PyGILState_GetThisThreadState();
}

std::shared_ptr<void> keep_alive(nb::handle object) {
  if (object.is_none()) return nullptr;
  const auto let_go = [](PyObject* kept) {
    if (Py_IsInitialized() == 0) return;
    take_lock_or_park([kept] {
      const PyGILState_STATE before = PyGILState_Ensure();
      Py_DECREF(kept);
      PyGILState_Release(before);
    });
  };
  return std::shared_ptr<PyObject>(object.inc_ref().ptr(), let_go);
}

nb::str text_of(std::string_view text) {
  PyObject* const decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

}  // namespace twin::python
