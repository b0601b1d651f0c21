#pragma once
#include <twin/detail/element_type.hpp>
#include <twin/detail/slicing.hpp>
#include <twin/detail/untracked.hpp>
#include <type_traits>
#include <utility>
struct __half;  // NOLINT(bugprone-reserved-identifier): CUDA's own name
namespace twin {
namespace detail {
template <class T>
constexpr texel_format format_of() noexcept {
  constexpr index size = sizeof(T);
  if constexpr (std::is_same_v<T, __half>) {
    return {{element_kind::real, 2}, 1};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {type_of<T>, 1};
  } else if constexpr (is_complex<T>) {
    return {type_of<typename T::value_type>, 2};
  } else if constexpr (requires { requires size % sizeof(T::x) == 0; }) {
    const texel_format inner = format_of<std::remove_cv_t<decltype(T::x)>>();
    return {inner.channel, static_cast<int>(size / inner.channel.size)};
  } else {
    constexpr index word = size % 4 == 0 ? 4 : (size % 2 == 0 ? 2 : 1);
    return {{element_kind::unsigned_integer, word}, static_cast<int>(size / word)};
  }
}
}  // namespace detail
template <class T, int Rank>
class texture : public detail::slicing<texture<T, Rank>, Rank> {
  static_assert(std::is_trivially_copyable_v<T>, "elements must be trivially copyable");
  static_assert(Rank <= 3, "a texture has at most three dimensions");
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  texture(const twin::device& owner, const twin::shape<Rank>& extents)
    requires(Rank > 0)
      : view_(detail::make_texture(owner, detail::format_of<value_type>(),
                                   detail::extents_of(extents))) {}
  static texture borrow(cudaArray* native, const twin::device& owner = default_device())
    requires(Rank > 0)
  {
    return texture(detail::borrow_texture(native, owner, sizeof(T), Rank));
  }
  explicit texture(detail::texture_view view) noexcept : view_(std::move(view)) {}
  texture(const texture&) = default;
  texture& operator=(const texture&) & = default;
  ~texture() = default;
  [[nodiscard]] cudaArray* native() const noexcept { return detail::native_of(view_); }
  [[nodiscard]] twin::device device() const { return detail::device_of(view_); }
  template <class U>
    requires(sizeof(U) == sizeof(T))
  [[nodiscard]] texture<U, Rank> as() const {
    return texture<U, Rank>(view_);
  }
  [[nodiscard]] const detail::texture_view& part() const noexcept { return view_; }
 private:
  friend detail::slicing<texture, Rank>;
  [[nodiscard]] const detail::geometry& elements() const noexcept { return view_.elements; }
  template <int NewRank>
  [[nodiscard]] texture<T, NewRank> select(std::span<const detail::selector> selectors) const {
    return texture<T, NewRank>({view_.texture, detail::sliced(view_.elements, selectors)});
  }
  detail::texture_view view_;
};
}  // namespace twin
