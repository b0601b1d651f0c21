#pragma once

#include <cstddef>
#include <string>
#include <twin/detail/element_type.hpp>
#include <twin/detail/geometry.hpp>

namespace twin::detail::io {

/// The elements of an array in host memory, numbered in the order that a file lists them.
class element_sequence {
 public:
  /// `elements` has its strides in elements and no offset.
  element_sequence(element_type type, std::byte* data, const geometry& elements, layout order);

  [[nodiscard]] element_type type() const noexcept { return type_; }
  [[nodiscard]] index size() const noexcept { return walk_.size(); }

  /// The first element if they all lie in this order without gaps, else null.
  [[nodiscard]] std::byte* packed() const noexcept { return is_packed_ ? data_ : nullptr; }

  /// Copies the elements numbered `first` to `first + count` out to packed memory, or in from it.
  void gather(index first, index count, std::byte* to) const noexcept;
  void scatter(index first, index count, const std::byte* from) const noexcept;

  /// The indices of an element, for a message: "[2, 0]".
  [[nodiscard]] std::string position_text(index number) const;

 private:
  [[nodiscard]] indices position_of(index number) const noexcept;

  template <class Visit>
  void for_each_line(index first, index count, Visit visit) const noexcept;

  element_type type_;
  std::byte* data_;
  geometry walk_;  ///< With the dimensions ordered so that the last varies fastest.
  layout order_;
  bool is_packed_;
};

}  // namespace twin::detail::io
