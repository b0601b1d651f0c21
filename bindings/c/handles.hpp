#pragma once

// The objects behind `twin_array*` and `twin_place*`. Each function throws invalid_argument, naming
// the parameter, for a handle that is not live.

#include <optional>
#include <twin/handle.hpp>

#include "boundary.hpp"

namespace twin::c {

const detail::held_array& held(const call& from, const twin_array* handle,
                               const char* parameter = "array");

inline const detail::array_ref& input(const call& from, const twin_array* handle,
                                      const char* parameter = "array") {
  return held(from, handle, parameter).ref;
}

/// Also throws access_error if the handle is read-only.
const detail::array_ref& output(const call& from, const twin_array* handle,
                                const char* parameter = "array");

twin_array* add_handle(detail::held_array array);

/// Stores a handle to what `make()` gives, which runs only if there is somewhere to store it.
template <class Make>
void give(const call& from, twin_array** result, const Make& make) {
  if (result == nullptr) from.fail("the pointer to receive the array is null");
  *result = add_handle({make()});
}

/// A view is read-only if its parent's handle is.
template <class Derive>
twin_result give_view(const char* function, const twin_array* array, twin_array** view,
                      const Derive& derive) {
  return guarded(function, [&](const call& from) {
    const detail::held_array& parent = held(from, array);
    give(from, view,
         [&] { return detail::held_array{derive(from, parent.ref), parent.read_only}; });
  });
}

/// Null is the current place.
place place_of(const call& from, const twin_place* handle);

/// For the calls in which null leaves the choice to the library.
class optional_place {
 public:
  optional_place(const call& from, const twin_place* handle) {
    if (handle != nullptr) place_ = place_of(from, handle);
  }

  [[nodiscard]] const place* get() const noexcept { return place_ ? &*place_ : nullptr; }

 private:
  std::optional<place> place_;
};

}  // namespace twin::c
