#pragma once
#include <cstddef>
#include <twin/detail/slicing.hpp>
#include <twin/detail/untracked.hpp>
#include <type_traits>
namespace twin {
template <class T, int Rank>
class raw : public detail::slicing<raw<T, Rank>, Rank> {
  static_assert(std::is_trivially_copyable_v<T>, "elements must be trivially copyable");
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using untyped_pointer = std::conditional_t<std::is_const_v<T>, const void*, void*>;
  using pointer = std::conditional_t<std::is_same_v<value_type, std::byte>, untyped_pointer, T*>;
  raw(pointer data, const twin::shape<Rank>& extents, twin::pitch padding = twin::pitch(),
      layout order = layout::row_major)
      : memory_(detail::describe_memory(data, sizeof(T), detail::extents_of(extents), padding,
                                        order)) {}
  raw(pointer data, const twin::shape<Rank>& extents, layout order)
      : raw(data, extents, twin::pitch(), order) {}
  template <class U>
    requires(std::is_same_v<const U, T> && !std::is_same_v<U, T>)
  raw(const raw<U, Rank>& other) noexcept : memory_(other.memory()) {}
  explicit raw(const detail::memory_view& memory) noexcept : memory_(memory) {}
  raw(const raw&) = default;
  raw& operator=(const raw&) & = default;
  ~raw() = default;
  [[nodiscard]] T* data() const noexcept {
    return reinterpret_cast<T*>(memory_.base + memory_.bytes.offset);
  }
  [[nodiscard]] twin::pitch pitch() const noexcept {
    const auto& strides = memory_.bytes.strides;
    return twin::pitch(Rank >= 2 ? strides[Rank >= 2 ? Rank - 2 : 0] : 0,
                       Rank >= 3 ? strides[Rank >= 3 ? Rank - 3 : 0] : 0);
  }
  [[nodiscard]] raw transposed() const {
    return raw({memory_.base, detail::transposed(memory_.bytes), memory_.space});
  }
  template <class U>
  [[nodiscard]] auto as() const {
    using result = raw<std::conditional_t<std::is_const_v<T>, const U, U>, Rank>;
    return result(detail::reinterpreted(memory_, sizeof(T), sizeof(U)));
  }
  [[nodiscard]] const detail::memory_view& memory() const noexcept { return memory_; }
 private:
  friend detail::slicing<raw, Rank>;
  [[nodiscard]] const detail::geometry& elements() const noexcept { return memory_.bytes; }
  template <int NewRank>
  [[nodiscard]] raw<T, NewRank> select(std::span<const detail::selector> selectors) const {
    return raw<T, NewRank>({memory_.base, detail::sliced(memory_.bytes, selectors), memory_.space});
  }
  detail::memory_view memory_;
};
namespace detail {
template <class T>
using raw_element =
    std::conditional_t<std::is_void_v<T>,
                       std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>, T>;
}
template <class T, class... Options>
raw(T*, shape<0>, Options...) -> raw<detail::raw_element<T>, 0>;
template <class T, class... Options>
raw(T*, shape<1>, Options...) -> raw<detail::raw_element<T>, 1>;
template <class T, class... Options>
raw(T*, shape<2>, Options...) -> raw<detail::raw_element<T>, 2>;
template <class T, class... Options>
raw(T*, shape<3>, Options...) -> raw<detail::raw_element<T>, 3>;
template <class T, class... Options>
raw(T*, shape<4>, Options...) -> raw<detail::raw_element<T>, 4>;
template <class T, class... Options>
raw(T*, shape<5>, Options...) -> raw<detail::raw_element<T>, 5>;
template <class T, class... Options>
raw(T*, shape<6>, Options...) -> raw<detail::raw_element<T>, 6>;
template <class T, class... Options>
raw(T*, shape<7>, Options...) -> raw<detail::raw_element<T>, 7>;
template <class T, class... Options>
raw(T*, shape<8>, Options...) -> raw<detail::raw_element<T>, 8>;
template <class T, int Rank, class... Options>
raw(T*, const shape<Rank>&, Options...) -> raw<detail::raw_element<T>, Rank>;
}  // namespace twin
