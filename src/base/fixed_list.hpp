#pragma once

#include <array>
#include <cstddef>
#include <stdexcept>
#include <utility>

namespace twin::detail {

/// A list of at most `Capacity` values, which never allocates.
template <class T, int Capacity>
class fixed_list {
 public:
  // NOLINTNEXTLINE(modernize-use-equals-default): so that `{}` does not clear the spare room
  fixed_list() noexcept {}

  /// Gives the value's position. Throws std::length_error if the list is full.
  int push_back(T value) {
    if (size_ == Capacity) throw std::length_error("twin: an operation has too many parts");
    (*this)[size_] = std::move(value);
    return size_++;
  }

  [[nodiscard]] int size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  T& operator[](int i) noexcept { return values_[static_cast<std::size_t>(i)]; }
  const T& operator[](int i) const noexcept { return values_[static_cast<std::size_t>(i)]; }
  [[nodiscard]] const T& back() const noexcept { return (*this)[size_ - 1]; }

  [[nodiscard]] T* begin() noexcept { return values_.data(); }
  [[nodiscard]] T* end() noexcept { return values_.data() + size_; }
  [[nodiscard]] const T* begin() const noexcept { return values_.data(); }
  [[nodiscard]] const T* end() const noexcept { return values_.data() + size_; }

 private:
  int size_ = 0;
  std::array<T, static_cast<std::size_t>(Capacity)> values_;
};

}  // namespace twin::detail
