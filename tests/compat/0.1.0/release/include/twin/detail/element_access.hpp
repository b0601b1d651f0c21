#pragma once
#include <twin/detail/array_core.hpp>
#include <twin/element.hpp>
#include <utility>
namespace twin::detail {
template <class T, int Rank, class = std::make_integer_sequence<int, Rank>>
class element_access;
template <int>
using index_for = element_index;
template <class T, int Rank, int... D>
class element_access<T, Rank, std::integer_sequence<int, D...>> {
  using value_type = std::remove_cv_t<T>;
  using position = std::array<index, static_cast<std::size_t>(Rank)>;
 public:
  [[nodiscard]] value_type get(index_for<D>... at, source_line where = source_line()) const {
    element_bytes<value_type> value;
    get_element(*ref(), position{at.value...}.data(), &value, where);
    return value.value();
  }
  void set(index_for<D>... at, const value_type& value, source_line where = source_line()) const
    requires(!std::is_const_v<T>)
  {
    set_element(*ref(), position{at.value...}.data(), &value, where);
  }
  auto operator()(index_for<D>... at, source_line where = source_line()) const {
    if constexpr (std::is_const_v<T>) {
      return get_at(position{at.value...}, where);
    } else {
      return element<T, Rank>(ref(), position{at.value...}, where);
    }
  }
  auto operator[](element_index i) const
    requires(Rank == 1)
  {
    return (*this)(i, i.where);
  }
  [[nodiscard]] const array_ref& ref() const {
    if (!ref_) throw_moved_from();
    return ref_;
  }
 protected:
  explicit element_access(array_ref ref) noexcept : ref_(std::move(ref)) {}
 private:
  [[nodiscard]] value_type get_at(const position& at, source_line where) const {
    return get(at[D]..., where);
  }
  array_ref ref_;
};
}  // namespace twin::detail
