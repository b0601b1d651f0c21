#pragma once
#include <concepts>
#include <twin/attributes.hpp>
#include <twin/shape.hpp>
#include <type_traits>
namespace twin {
template <class T, int Rank>
class view {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  static constexpr int rank = Rank;
  view() = default;
  TWIN_KERNEL view(T* data, const index* extents, const index* strides) noexcept : data_(data) {
    for (int d = 0; d != Rank; ++d) {
      extents_[d] = extents[d];
      strides_[d] = strides[d];
    }
  }
  template <class U>
    requires(std::is_same_v<U, const T> && !std::is_const_v<T>)
  TWIN_KERNEL operator view<U, Rank>() const noexcept {
    return {data_, extents_, strides_};
  }
  template <std::integral... Indices>
    requires(sizeof...(Indices) == Rank)
  TWIN_KERNEL T& operator()(Indices... at) const noexcept {
    index offset = 0;
    [[maybe_unused]] int d = 0;
    ((offset += static_cast<index>(at) * strides_[d++]), ...);
    return data_[offset];
  }
  template <std::integral Index>
    requires(Rank == 1)
  TWIN_KERNEL T& operator[](Index i) const noexcept {
    return (*this)(i);
  }
  [[nodiscard]] TWIN_KERNEL T* data() const noexcept { return data_; }
  [[nodiscard]] TWIN_KERNEL index extent(int d) const noexcept { return extents_[d]; }
  [[nodiscard]] TWIN_KERNEL index stride(int d) const noexcept { return strides_[d]; }
  [[nodiscard]] TWIN_KERNEL index size() const noexcept {
    index product = 1;
    for (int d = 0; d != Rank; ++d) product *= extents_[d];
    return product;
  }
  [[nodiscard]] TWIN_KERNEL index leading_dimension() const noexcept
    requires(Rank == 2)
  {
    const index rows = pitch_across(0);
    const index columns = pitch_across(1);
    if (strides_[0] == 1 && strides_[1] == 1) return rows > 0 && extents_[0] > 1 ? rows : columns;
    if (strides_[0] == 1 && columns > 0) return columns;
    return rows > 0 ? rows : columns;
  }
 private:
  [[nodiscard]] TWIN_KERNEL index pitch_across(int outer) const noexcept {
    const int inner = 1 - outer;
    const index least = extents_[inner] > 1 ? extents_[inner] : 1;
    if (strides_[inner] != 1 && extents_[inner] > 1) return 0;
    if (strides_[outer] >= least) return strides_[outer];
    return extents_[outer] > 1 && extents_[inner] > 0 ? 0 : least;
  }
  static constexpr int slots = Rank > 0 ? Rank : 1;
  T* data_ = nullptr;
  index extents_[slots] = {};
  index strides_[slots] = {};
};
}  // namespace twin
