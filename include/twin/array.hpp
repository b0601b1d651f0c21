#pragma once

#include <algorithm>
#include <initializer_list>
#include <ranges>
#include <string>
#include <twin/detail/element_access.hpp>
#include <twin/detail/operators.hpp>
#include <twin/detail/slicing.hpp>
#include <twin/detail/value_list.hpp>
#include <twin/scope.hpp>
#include <twin/state.hpp>
#include <vector>

namespace twin {

/// An array that lives on the host and on devices at once. It is a shared handle: copies and slices
/// refer to one storage, whose memory goes back with the last handle or scope. Its own constness is
/// shallow; `array<const T, Rank>` is the read-only kind.
///
/// Unless its comment says otherwise, a member neither waits nor moves data. One that moves or
/// computes data may throw out_of_memory and device_error, and access_error if it conflicts with an
/// open scope; it may also wait while it allocates, evicts or first uses a device. Every member of
/// a moved-from handle throws access_error.
template <class T, int Rank>
class array : public detail::element_access<T, Rank>,
              public detail::slicing<array<T, Rank>, Rank>,
              public detail::operators<array<T, Rank>> {
  static_assert(is_bytewise_copyable<T>,
                "elements must be trivially copyable, or opt in with twin::is_bytewise_copyable");
  static_assert(alignof(T) <= 256, "device memory is aligned to 256 bytes");
  static_assert(Rank >= 0 && Rank <= max_rank, "rank must be 0 to 8");

  static constexpr bool writable = !std::is_const_v<T>;
  using base = detail::element_access<T, Rank>;
  using mode = detail::access_mode;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  /// An array with all extents zero; at rank 0, one zero.
  array(source_line where = source_line())
      : array(twin::shape<Rank>(), twin::layout::row_major, where) {}

  /// An array that reads as zeros. It takes no memory until it is used. Throws shape_error for a
  /// negative extent or a size that overflows.
  explicit array(const twin::shape<Rank>& extents, twin::layout order = twin::layout::row_major,
                 source_line where = source_line())
      : base(detail::make_array(detail::type_of<T>, detail::extents_of(extents), order, where)) {}

  /// Lets `vector<T>({n})` mean `vector<T>(n)`, as at every other rank.
  template <std::integral Extent>
    requires(Rank == 1)
  explicit array(const Extent (&extent)[1], source_line where = source_line())
      : array(twin::shape<1>(extent[0]), twin::layout::row_major, where) {}

  /// A read-only handle to the same storage.
  template <class U>
    requires(std::is_same_v<const U, T> && !std::is_same_v<U, T>)
  array(const array<U, Rank>& other) : base(other.ref()) {}

  // A template, so that an extent of 0 is never taken for a null handle.
  /// @internal
  template <std::same_as<detail::array_ref> Untyped>
  explicit array(Untyped untyped) noexcept : base(std::move(untyped)) {}

  // Assignment rebinds a handle, so on a temporary slice it would do nothing: use twin::copy.
  array(const array&) = default;
  array(array&&) noexcept = default;
  array& operator=(const array&) & = default;
  array& operator=(array&&) & noexcept = default;
  ~array() = default;

  /// An array of the given values, which are put in the memory of `at` alone. Returns once they
  /// have been read. Throws shape_error if rows differ in length.
  static array from(detail::value_list<value_type, Rank> values, const place& at = host,
                    source_line where = source_line()) {
    twin::shape<Rank> extents;
    std::vector<detail::element_bytes<value_type>> flat;
    detail::flatten<value_type, Rank>(values, extents, flat);
    return from_memory(flat.data(), std::ssize(flat), extents, at, where);
  }

  /// The same for the values of a range, taken in row-major order. Throws shape_error if their
  /// number differs from the shape's.
  template <detail::range_of<value_type> Range>
  static array from(Range&& values, const twin::shape<Rank>& extents, const place& at = host,
                    source_line where = source_line()) {
    return detail::with_contiguous<value_type>(values, [&](const void* data, index count) {
      return from_memory(data, count, extents, at, where);
    });
  }

  /// A vector as long as the range.
  template <detail::range_of<value_type> Range>
    requires(Rank == 1)
  static array from(Range&& values, const place& at = host, source_line where = source_line()) {
    return detail::with_contiguous<value_type>(values, [&](const void* data, index count) {
      return from_memory(data, count, twin::shape<1>(count), at, where);
    });
  }

  /// Tracks the caller's memory at `at`, which holds the values and must outlive the array or be
  /// detached. The last handle writes back and waits. Throws access_error if the pointer is null,
  /// is not in the memory of `at`, or is wrapped already.
  static array wrap(T* data, const twin::shape<Rank>& extents, const place& at,
                    twin::layout order = twin::layout::row_major,
                    source_line where = source_line()) {
    return array(detail::wrap(detail::type_of<T>, detail::extents_of(extents), order,
                              {const_cast<value_type*>(data), !writable}, at, where));
  }

  /// The same, with the distance in elements between neighbours in each dimension. The gaps are
  /// never touched. Throws shape_error if two elements could share an address.
  static array wrap(T* data, const twin::shape<Rank>& extents, const place& at,
                    const twin::shape<Rank>& strides, source_line where = source_line()) {
    return array(
        detail::wrap(detail::type_of<T>, detail::extents_of(extents), twin::layout::row_major,
                     {const_cast<value_type*>(data), !writable, strides.data()}, at, where));
  }

  /// Brings the stale elements here. Other copies stay valid. A host scope returns when the data is
  /// ready; a device scope orders its stream and does not wait for the device. Throws access_error
  /// on a stream that is capturing a graph.
  scope<const T, Rank> read(const place& at = current_place(),
                            source_line where = source_line()) const {
    return scope<const T, Rank>(this->ref(), mode::read, at, where);
  }
  host_scope<const T, Rank> read(host_t at, source_line where = source_line()) const {
    return host_scope<const T, Rank>(this->ref(), mode::read, at, where);
  }

  /// As `read`, and the other copies of these elements go stale.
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

  /// As `read_write`, but brings nothing: the caller writes every element. On a view with gaps it
  /// is `read_write`. A host scope still waits for copies that use those elements of its memory.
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

  /// The place that holds most of this view's values, or the current place if it has none yet.
  [[nodiscard]] place home() const { return detail::home_of(this->ref()); }

  /// The three scopes, at `home()`.
  scope<const T, Rank> read(wherever_t /*at*/, source_line where = source_line()) const {
    return read(home(), where);
  }
  scope<T, Rank> read_write(wherever_t /*at*/, source_line where = source_line()) const
    requires writable
  {
    return read_write(home(), where);
  }
  scope<T, Rank> overwrite(wherever_t /*at*/, source_line where = source_line()) const
    requires writable
  {
    return overwrite(home(), where);
  }

  /// The same storage with the dimensions in reverse order.
  [[nodiscard]] array transposed() const { return array(detail::transposed(this->ref())); }

  /// The same storage under new extents, with the elements in the same logical row-major order.
  /// Throws shape_error if the sizes differ, or if it would take a copy.
  template <int NewRank>
  [[nodiscard]] array<T, NewRank> reshape(const twin::shape<NewRank>& extents) const {
    return array<T, NewRank>(detail::reshape(this->ref(), detail::extents_of(extents)));
  }
  template <std::integral... Extents>
  [[nodiscard]] auto reshape(Extents... extents) const {
    return reshape(twin::shape<sizeof...(Extents)>(extents...));
  }

  /// A new array with the same values and layout, made where the values are. Does not wait for the
  /// device.
  [[nodiscard]] array<value_type, Rank> clone(source_line where = source_line()) const {
    return array<value_type, Rank>(detail::clone(this->ref(), where));
  }

  /// A new array of another numeric type, in the same layout, computed at `at`. A real
  /// number becomes an integer by rounding toward zero, or the nearest limit if it is out of range;
  /// NaN becomes zero. An integer wraps around into a narrower one. A complex number stays complex,
  /// or becomes a bool. Does not wait for the device.
  template <class To>
    requires detail::castable<T, To>
  [[nodiscard]] array<To, Rank> cast(const place& at = current_place(),
                                     source_line where = source_line()) const {
    return array<To, Rank>(
        detail::cast(detail::numbers_of(*this), detail::number_type_of<To>, at, where));
  }

  /// Sets every element, at `at`. With no place it does so where the array is, and at the current
  /// place if it is nowhere yet. No element crosses the link unless the view has a step. Waits as
  /// `overwrite` does.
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

  /// The values in logical row-major order. Waits as `read(host)` does. Of a view with steps, only
  /// its own elements move.
  [[nodiscard]] std::vector<value_type> to_vector(source_line where = source_line()) const {
    if (detail::has_gaps(this->ref())) {
      std::vector<detail::element_bytes<value_type>> packed(
          static_cast<std::size_t>(elements().size()));
      detail::read_values(this->ref(), packed.data(), where);
      std::vector<value_type> result;
      result.reserve(packed.size());
      for (const auto& each : packed) result.push_back(each.value());
      return result;
    }
    const auto values = read(host, where);
    const auto dense = values.view();
    if (values.begin().is_dense()) {
      return std::vector<value_type>(dense.data(), dense.data() + dense.size());
    }
    return std::vector<value_type>(values.begin(), values.end());
  }

  /// Changes the slowest dimension (the first, or the last if column-major) where the data is. New
  /// elements are zero, and every whole-array handle sees them. A copy that has no room to grow is
  /// evicted. May wait. Throws shape_error for a negative extent, and access_error while scopes or
  /// slices exist, or if the memory is the caller's.
  void resize(index extent, source_line where = source_line()) const
    requires(writable && Rank > 0)
  {
    detail::resize(this->ref(), extent, where);
  }

  /// Makes room, so that `resize` up to `extent` moves nothing. Waits and throws as it does.
  void reserve(index extent, source_line where = source_line()) const
    requires(writable && Rank > 0)
  {
    detail::reserve(this->ref(), extent, where);
  }

  /// Whether the storage is row-major or column-major. A slice has the layout of its array.
  [[nodiscard]] twin::layout layout() const { return this->ref()->layout; }

  /// Names the storage in errors and the report.
  void set_label(std::string text) const { detail::set_label(this->ref(), std::move(text)); }
  [[nodiscard]] std::string label() const { return detail::label_of(this->ref()); }

  /// How much of this view is current in the memory of `at`.
  [[nodiscard]] twin::status status(const place& at = current_place()) const {
    return detail::status_of(this->ref(), at);
  }

  /// The type, the shape and the status at every place, which can be printed.
  [[nodiscard]] array_info info() const { return detail::info_of(this->ref()); }

  /// The transfers of the whole storage so far.
  [[nodiscard]] transfer_stats stats() const { return detail::stats_of(this->ref()); }

  /// Starts moving what is stale at `at`. It waits only for a copy to or from host memory that is
  /// not pinned. Throws access_error under an open writing scope.
  void prefetch(const place& at = current_place(), source_line where = source_line()) const {
    detail::prefetch(this->ref(), at, where);
  }

  /// As `prefetch`, and also copies what is current there, if another memory has it too. It never
  /// replaces newer data with older. To the host it waits for the data.
  void force_copy_to(const place& at, source_line where = source_line()) const {
    detail::force_copy_to(this->ref(), at, where);
  }

  /// Pins the storage's host memory, so that copies with the device of `at` run at the link's speed
  /// and do not wait. False if the pin limit or the driver refuses, or for a mapped file. Wrapped
  /// memory is pinned only by this call, until it is detached; wrap a whole allocation, as CUDA
  /// refuses the program's own copy of one that is pinned in part. May wait.
  bool pin(const place& at = current_place()) const { return detail::pin(this->ref(), at); }

  /// Frees the storage's copy at `at`, first saving what only it holds: on the host, or for the
  /// host's copy on a device. May wait. Throws access_error if a scope uses that copy, or if the
  /// memory is the caller's. If there is no other memory to save to, the host's copy stays.
  void release(const place& at, source_line where = source_line()) const {
    detail::release(this->ref(), at, where);
  }

  /// Allocates the storage's copy at `at`, and keeps it at one address while the result lives, as a
  /// CUDA graph needs. It is not evicted meanwhile, and `release`, `resize` and `attach` throw.
  [[nodiscard]] kept_address keep_address(const place& at = current_place()) const {
    return kept_address(detail::keep_address(this->ref(), at));
  }

  /// Makes the caller's dense memory the whole array's copy at `at`, in place of any other there.
  /// If its contents are `current` they become the array's values. May wait. Throws as `wrap` does,
  /// and access_error on a slice or while scopes are open.
  void attach(T* data, const place& at, contents holds, source_line where = source_line()) const
    requires writable
  {
    detail::attach(this->ref(), data, at, holds, where);
  }

  /// Writes the values back to the caller's memory at `at`, waits, and stops tracking it. The array
  /// keeps its values. Throws access_error if there is no such memory, or while scopes are open.
  void detach(const place& at, source_line where = source_line()) const {
    detail::detach(this->ref(), at, where);
  }

  /// As `attach` of current contents, and the array owns the memory: it calls `deleter(data)` once
  /// it has done with it. If this throws, the memory is still the caller's.
  template <std::invocable<T*> Deleter>
  void adopt(T* data, const place& at, Deleter deleter, source_line where = source_line()) const
    requires writable
  {
    detail::adopt(this->ref(), data, at, [data, deleter]() mutable { deleter(data); }, where);
  }

  /// Sets the array's own memory and values aside, at every place, and uses the caller's dense
  /// memory at `at` and its contents until `revert`. Nothing is copied. Throws as `attach` does,
  /// and access_error if it is substituted already.
  void substitute(T* data, const place& at, source_line where = source_line()) const
    requires writable
  {
    detail::substitute(this->ref(), data, at, where);
  }

  /// Writes the values back to the caller's memory, waits, and returns to the memory and values
  /// that `substitute` set aside. Throws access_error if there are none, or while scopes are open.
  void revert(source_line where = source_line()) const
    requires writable
  {
    detail::revert(this->ref(), where);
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

/// The arrays of rank 0, 1 and 2.
template <class T>
using scalar = array<T, 0>;
template <class T>
using vector = array<T, 1>;
template <class T>
using matrix = array<T, 2>;

}  // namespace twin
