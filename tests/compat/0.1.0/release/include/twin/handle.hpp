#pragma once
#include <twin/twin.h>
#include <memory>
#include <twin/array.hpp>
#include <type_traits>
namespace twin {
namespace detail {
struct held_array {
  array_ref ref;
  bool read_only = false;
  std::shared_ptr<void> kept_address = nullptr;
};
TWIN_API twin_array* make_handle(array_ref array, bool read_only);
TWIN_API const held_array& array_of(const twin_array* handle);
TWIN_API array_ref checked_array_of(const twin_array* handle, element_type type, int rank,
                                    bool writable);
}  // namespace detail
template <class T, int Rank>
[[nodiscard]] twin_array* to_handle(const array<T, Rank>& values) {
  return detail::make_handle(values.ref(), std::is_const_v<T>);
}
template <class T, int Rank>
[[nodiscard]] array<T, Rank> from_handle(const twin_array* handle) {
  return array<T, Rank>(
      detail::checked_array_of(handle, detail::type_of<T>, Rank, !std::is_const_v<T>));
}
[[nodiscard]] TWIN_API twin_place* to_handle(const place& at);
[[nodiscard]] TWIN_API place from_handle(const twin_place* handle);
}  // namespace twin
