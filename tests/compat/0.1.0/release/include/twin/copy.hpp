#pragma once
#include <ranges>
#include <twin/array.hpp>
#include <twin/raw.hpp>
#include <twin/texture.hpp>
#include <type_traits>
namespace twin {
namespace detail {
template <class T>
struct typed_end {
  using element_type = T;
  copy_end end;
};
template <class T>
struct range_end {
  using element_type = T;
  memory_view memory;
};
template <class T, int Rank>
typed_end<T> end_of(const array<T, Rank>& from) {
  return {{.array = &from.ref()}};
}
template <class T, int Rank>
typed_end<T> end_of(const raw<T, Rank>& from) noexcept {
  return {{.memory = &from.memory()}};
}
template <class T, int Rank>
typed_end<T> end_of(const texture<T, Rank>& from) noexcept {
  return {{.texture = &from.part()}};
}
template <std::ranges::contiguous_range Range>
  requires std::ranges::sized_range<Range>
auto end_of(Range& values) {
  using element = std::remove_reference_t<std::ranges::range_reference_t<Range>>;
  return range_end<element>{
      raw<element, 1>(std::ranges::data(values), std::ranges::size(values)).memory()};
}
template <class T>
copy_end untyped(const typed_end<T>& typed) noexcept {
  return typed.end;
}
template <class T>
copy_end untyped(const range_end<T>& typed) noexcept {
  return {.memory = &typed.memory, .any_shape = true};
}
template <class End>
using element_of = typename decltype(end_of(std::declval<End&>()))::element_type;
template <class End>
concept texture_end = requires(End& end) { end.part(); };
template <class From, class To>
concept copyable_ends =
    !std::is_const_v<element_of<To>> &&
    (std::is_same_v<std::remove_cv_t<element_of<From>>, element_of<To>> ||
     (texture_end<From> && texture_end<To> && sizeof(element_of<From>) == sizeof(element_of<To>)));
}  // namespace detail
template <class From, class To>
  requires detail::copyable_ends<From, To>
void copy(From&& from, To&& to, source_line where = source_line()) {
  detail::copy(detail::untyped(detail::end_of(from)), detail::untyped(detail::end_of(to)),
               sizeof(detail::element_of<To>), nullptr, where);
}
template <class From, class To>
  requires detail::copyable_ends<From, To>
void copy(From&& from, To&& to, const place& at, source_line where = source_line()) {
  detail::copy(detail::untyped(detail::end_of(from)), detail::untyped(detail::end_of(to)),
               sizeof(detail::element_of<To>), &at, where);
}
template <class T>
[[nodiscard]] std::remove_cv_t<T> peek(T* address, source_line where = source_line()) {
  using value_type = std::remove_cv_t<T>;
  detail::element_bytes<value_type> value{};
  copy(raw<const value_type, 0>(address, {}),
       raw<value_type, 0>(reinterpret_cast<value_type*>(&value), {}), where);
  return value.value();
}
template <class T>
void poke(T* address, const std::type_identity_t<T>& value, source_line where = source_line()) {
  copy(raw<const T, 0>(&value, {}), raw<T, 0>(address, {}), where);
}
}  // namespace twin
