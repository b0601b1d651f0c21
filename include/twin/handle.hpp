#pragma once

// Passes arrays and places between C++ and the handles of twin.h, which Fortran uses too. Both
// sides then share one storage and one record of validity. Nothing here waits or copies.

#include <twin/twin.h>

#include <memory>
#include <twin/array.hpp>
#include <type_traits>

namespace twin {

namespace detail {

/// What a `twin_array*` stands for.
struct held_array {
  array_ref ref;
  bool read_only = false;
  std::shared_ptr<void> kept_address = nullptr;
};

TWIN_API twin_array* make_handle(array_ref array, bool read_only);

/// The result lasts as long as the handle. Throws access_error unless the handle is live.
TWIN_API const held_array& array_of(const twin_array* handle);

TWIN_API array_ref checked_array_of(const twin_array* handle, element_type type, int rank,
                                    bool writable);

}  // namespace detail

/// A new handle to the array, which the receiver gives to `twin_destroy`. It is read-only if `T` is
/// const.
template <class T, int Rank>
[[nodiscard]] twin_array* to_handle(const array<T, Rank>& values) {
  return detail::make_handle(values.ref(), std::is_const_v<T>);
}

/// The array of a handle, which stays the caller's and may be destroyed first. Throws shape_error
/// if the array has another type or rank, and access_error if the handle is not live, or is
/// read-only and `T` is not const.
template <class T, int Rank>
[[nodiscard]] array<T, Rank> from_handle(const twin_array* handle) {
  // An array of one of CUDA's numbers is plain bytes, unless the maths made it.
  const bool is_number = detail::array_of(handle).ref->type == detail::number_type_of<T>;
  return array<T, Rank>(
      detail::checked_array_of(handle, is_number ? detail::number_type_of<T> : detail::type_of<T>,
                               Rank, !std::is_const_v<T>));
}

/// A handle to the place, which the receiver gives to `twin_stream_destroy`.
[[nodiscard]] TWIN_API twin_place* to_handle(const place& at);

/// The place of a handle; for null, `current_place()`. Throws access_error if it is not live.
[[nodiscard]] TWIN_API place from_handle(const twin_place* handle);

}  // namespace twin
