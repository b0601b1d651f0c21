#pragma once
#include <algorithm>
#include <initializer_list>
#include <ranges>
#include <string>
#include <twin/detail/element_access.hpp>
#include <twin/detail/elementwise_core.hpp>
#include <twin/detail/slicing.hpp>
#include <twin/detail/value_list.hpp>
#include <twin/scope.hpp>
#include <twin/state.hpp>
#include <vector>
namespace twin {
namespace detail {
template <class Array>
struct sole_operand {
  const Array& value;
  source_line where;
  sole_operand(const Array& operand, source_line line = source_line()) noexcept
      : value(operand), where(line) {}
};
}  // namespace detail
template <class T, int Rank>
class array : public detail::element_access<T, Rank>, public detail::slicing<array<T, Rank>, Rank> {
  static_assert(std::is_trivially_copyable_v<T>, "elements must be trivially copyable");
  static_assert(alignof(T) <= 256, "device memory is aligned to 256 bytes");
  static_assert(Rank >= 0 && Rank <= max_rank, "rank must be 0 to 8");
  static constexpr bool writable = !std::is_const_v<T>;
  using base = detail::element_access<T, Rank>;
  using mode = detail::access_mode;
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  array(source_line where = source_line())
      : array(twin::shape<Rank>(), twin::layout::row_major, where) {}
  explicit array(const twin::shape<Rank>& extents, twin::layout order = twin::layout::row_major,
                 source_line where = source_line())
      : base(detail::make_array(detail::type_of<T>, detail::extents_of(extents), order, where)) {}
  template <std::integral Extent>
    requires(Rank == 1)
  explicit array(const Extent (&extent)[1], source_line where = source_line())
      : array(twin::shape<1>(extent[0]), twin::layout::row_major, where) {}
  template <class U>
    requires(std::is_same_v<const U, T> && !std::is_same_v<U, T>)
  array(const array<U, Rank>& other) : base(other.ref()) {}
  explicit array(std::same_as<detail::array_ref> auto untyped) noexcept
      : base(std::move(untyped)) {}
  array(const array&) = default;
  array(array&&) noexcept = default;
  array& operator=(const array&) & = default;
  array& operator=(array&&) & noexcept = default;
  ~array() = default;
  static array from(detail::value_list<value_type, Rank> values, const place& at = host,
                    source_line where = source_line()) {
    twin::shape<Rank> extents;
    std::vector<detail::element_bytes<value_type>> flat;
    detail::flatten<value_type, Rank>(values, extents, flat);
    return from_memory(flat.data(), std::ssize(flat), extents, at, where);
  }
  template <detail::range_of<value_type> Range>
  static array from(Range&& values, const twin::shape<Rank>& extents, const place& at = host,
                    source_line where = source_line()) {
    return detail::with_contiguous<value_type>(values, [&](const void* data, index count) {
      return from_memory(data, count, extents, at, where);
    });
  }
  template <detail::range_of<value_type> Range>
    requires(Rank == 1)
  static array from(Range&& values, const place& at = host, source_line where = source_line()) {
    return detail::with_contiguous<value_type>(values, [&](const void* data, index count) {
      return from_memory(data, count, twin::shape<1>(count), at, where);
    });
  }
  static array wrap(T* data, const twin::shape<Rank>& extents, const place& at,
                    twin::layout order = twin::layout::row_major,
                    source_line where = source_line()) {
    return array(detail::wrap(detail::type_of<T>, detail::extents_of(extents), order,
                              {const_cast<value_type*>(data), !writable}, at, where));
  }
  static array wrap(T* data, const twin::shape<Rank>& extents, const place& at,
                    const twin::shape<Rank>& strides, source_line where = source_line()) {
    return array(
        detail::wrap(detail::type_of<T>, detail::extents_of(extents), twin::layout::row_major,
                     {const_cast<value_type*>(data), !writable, strides.data()}, at, where));
  }
  scope<const T, Rank> read(const place& at = current_place(),
                            source_line where = source_line()) const {
    return scope<const T, Rank>(this->ref(), mode::read, at, where);
  }
  host_scope<const T, Rank> read(host_t at, source_line where = source_line()) const {
    return host_scope<const T, Rank>(this->ref(), mode::read, at, where);
  }
  scope<T, Rank> read_write(const place& at = current_place(),
                            source_line where = source_line()) const
    requires writable
  {
    return scope<T, Rank>(this->ref(), mode::read_write, at, where);
  }
  host_scope<T, Rank> read_write(host_t at, source_line where = source_line()) const
    requires writable
  {
    return host_scope<T, Rank>(this->ref(), mode::read_write, at, where);
  }
  scope<T, Rank> overwrite(const place& at = current_place(),
                           source_line where = source_line()) const
    requires writable
  {
    return scope<T, Rank>(this->ref(), mode::overwrite, at, where);
  }
  host_scope<T, Rank> overwrite(host_t at, source_line where = source_line()) const
    requires writable
  {
    return host_scope<T, Rank>(this->ref(), mode::overwrite, at, where);
  }
  [[nodiscard]] array transposed() const { return array(detail::transposed(this->ref())); }
  template <int NewRank>
  [[nodiscard]] array<T, NewRank> reshape(const twin::shape<NewRank>& extents) const {
    return array<T, NewRank>(detail::reshape(this->ref(), detail::extents_of(extents)));
  }
  template <std::integral... Extents>
  [[nodiscard]] auto reshape(Extents... extents) const {
    return reshape(twin::shape<sizeof...(Extents)>(extents...));
  }
  [[nodiscard]] array<value_type, Rank> clone(source_line where = source_line()) const {
    return array<value_type, Rank>(detail::clone(this->ref(), where));
  }
  template <class To>
    requires detail::castable<T, To>
  [[nodiscard]] array<To, Rank> cast(const place& at = current_place(),
                                     source_line where = source_line()) const {
    return array<To, Rank>(detail::cast(this->ref(), detail::type_of<To>, at, where));
  }
  [[nodiscard]] friend auto operator-(detail::sole_operand<array> a)
    requires detail::number<T>
  {
    detail::map_operand operand;  // nvcc drops the braces of a list in a friend's argument.
    operand.array = &a.value.ref();
    return array<value_type, Rank>(detail::map(detail::map_function::negate, operand,
                                               detail::map_operand(), current_place(), a.where));
  }
  void fill(const value_type& value, const place& at, source_line where = source_line()) const
    requires writable
  {
    detail::fill(this->ref(), &value, &at, where);
  }
  void fill(const value_type& value, source_line where = source_line()) const
    requires writable
  {
    detail::fill(this->ref(), &value, nullptr, where);
  }
  [[nodiscard]] std::vector<value_type> to_vector(source_line where = source_line()) const {
    const auto values = read(host, where);
    const auto elements = values.view();
    if (values.begin().is_dense()) {
      return std::vector<value_type>(elements.data(), elements.data() + elements.size());
    }
    return std::vector<value_type>(values.begin(), values.end());
  }
  void resize(index extent, source_line where = source_line()) const
    requires(writable && Rank > 0)
  {
    detail::resize(this->ref(), extent, where);
  }
  void reserve(index extent, source_line where = source_line()) const
    requires(writable && Rank > 0)
  {
    detail::reserve(this->ref(), extent, where);
  }
  [[nodiscard]] twin::layout layout() const { return this->ref()->layout; }
  void set_label(std::string text) const { detail::set_label(this->ref(), std::move(text)); }
  [[nodiscard]] std::string label() const { return detail::label_of(this->ref()); }
  [[nodiscard]] twin::status status(const place& at = current_place()) const {
    return detail::status_of(this->ref(), at);
  }
  [[nodiscard]] array_info info() const { return detail::info_of(this->ref()); }
  [[nodiscard]] transfer_stats stats() const { return detail::stats_of(this->ref()); }
  void prefetch(const place& at = current_place(), source_line where = source_line()) const {
    detail::prefetch(this->ref(), at, where);
  }
  void force_copy_to(const place& at, source_line where = source_line()) const {
    detail::force_copy_to(this->ref(), at, where);
  }
  void release(const place& at, source_line where = source_line()) const {
    detail::release(this->ref(), at, where);
  }
  [[nodiscard]] kept_address keep_address(const place& at = current_place()) const {
    return kept_address(detail::keep_address(this->ref(), at));
  }
  void attach(T* data, const place& at, contents holds, source_line where = source_line()) const
    requires writable
  {
    detail::attach(this->ref(), data, at, holds, where);
  }
  void detach(const place& at, source_line where = source_line()) const {
    detail::detach(this->ref(), at, where);
  }
 private:
  friend detail::slicing<array, Rank>;
  [[nodiscard]] const detail::geometry& elements() const { return this->ref()->elements; }
  template <int NewRank>
  [[nodiscard]] array<T, NewRank> select(std::span<const detail::selector> selectors) const {
    return array<T, NewRank>(detail::slice(this->ref(), selectors));
  }
  static array from_memory(const void* data, index count, const twin::shape<Rank>& extents,
                           const place& at, source_line where) {
    return array(detail::make_array_from(detail::type_of<T>, detail::extents_of(extents), data,
                                         count, at, where));
  }
};
template <class T>
using scalar = array<T, 0>;
template <class T>
using vector = array<T, 1>;
template <class T>
using matrix = array<T, 2>;
}  // namespace twin
