#pragma once
#include <compare>
#include <iterator>
#include <twin/view.hpp>
namespace twin::detail {
template <class T, int Rank>
class view_iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_cv_t<T>;
  using difference_type = index;
  using pointer = T*;
  using reference = T&;
  view_iterator() = default;
  view_iterator(const view<T, Rank>& elements, bool dense, index position) noexcept
      : view_(elements), position_(position), dense_(dense) {}
  [[nodiscard]] bool is_dense() const noexcept { return dense_; }
  T& operator*() const noexcept { return (*this)[0]; }
  T* operator->() const noexcept { return &(*this)[0]; }
  T& operator[](index n) const noexcept {
    index rest = position_ + n;
    if (dense_) return view_.data()[rest];
    index offset = 0;
    for (int d = Rank - 1; d > 0; --d) {
      offset += rest % view_.extent(d) * view_.stride(d);
      rest /= view_.extent(d);
    }
    return view_.data()[offset + rest * view_.stride(0)];
  }
  view_iterator& operator+=(index n) noexcept {
    position_ += n;
    return *this;
  }
  view_iterator& operator-=(index n) noexcept { return *this += -n; }
  view_iterator& operator++() noexcept { return *this += 1; }
  view_iterator& operator--() noexcept { return *this -= 1; }
  view_iterator operator++(int) noexcept { return ++*this - 1; }
  view_iterator operator--(int) noexcept { return --*this + 1; }
  friend view_iterator operator+(view_iterator it, index n) noexcept { return it += n; }
  friend view_iterator operator+(index n, view_iterator it) noexcept { return it += n; }
  friend view_iterator operator-(view_iterator it, index n) noexcept { return it -= n; }
  friend index operator-(const view_iterator& a, const view_iterator& b) noexcept {
    return a.position_ - b.position_;
  }
  friend bool operator==(const view_iterator& a, const view_iterator& b) noexcept {
    return a.position_ == b.position_;
  }
  friend std::strong_ordering operator<=>(const view_iterator& a, const view_iterator& b) noexcept {
    return a.position_ <=> b.position_;
  }
 private:
  view<T, Rank> view_;
  index position_ = 0;
  bool dense_ = true;
};
}  // namespace twin::detail
