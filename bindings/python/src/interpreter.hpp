#pragma once

// Living with the interpreter: its lock, its objects, its source lines and its exceptions.

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>
#include <string_view>
#include <twin/source_line.hpp>

namespace twin::python {

namespace nb = nanobind;

/// Gives up the interpreter's lock for a block. Every call that may wait is made in one, as the
/// thread that it waits for may need the lock to let go of an imported tensor.
class gil_released {
 public:
  gil_released() noexcept : thread_(PyEval_SaveThread()) {}
  ~gil_released() { retake(); }

  gil_released(const gil_released&) = delete;
  gil_released& operator=(const gil_released&) = delete;

  /// Runs `work` with the lock, on the thread that gave it up.
  void interrupt(const std::function<void()>& work);

 private:
  void retake() noexcept;

  PyThreadState* thread_;
};

/// Whether this thread has the lock. Any thread may ask, even after Python has ended.
bool holds_lock() noexcept;

/// Makes the thread's current place the one that `twinarray.use` set in the running context, such
/// as an asyncio task. Needs the lock.
void follow_context_place();

/// The line of the user's code that is running: the innermost frame that is not this package's or
/// an array library's. Needs the lock.
source_line caller_line();

/// Calls `work(caller_line())` without the lock.
template <class Work>
auto run_unlocked(const Work& work) {
  const source_line where = caller_line();
  follow_context_place();
  const gil_released unlocked;
  return work(where);
}

/// A reference to `object` that any thread may drop at any time, with or without the lock. Once the
/// interpreter is ending, it is leaked. Null for None.
std::shared_ptr<void> keep_alive(nb::handle object);

/// Text from the library, which may quote bytes that are not UTF-8.
nb::str text_of(std::string_view text);

/// Makes the exception that is being handled Python's current one.
void raise_current_exception() noexcept;

void add_exceptions();

}  // namespace twin::python
