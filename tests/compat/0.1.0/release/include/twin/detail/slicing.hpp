#pragma once
#include <array>
#include <twin/detail/geometry.hpp>
namespace twin::detail {
template <class Self, int Rank>
class slicing {
 public:
  static constexpr int rank = Rank;
  [[nodiscard]] index size() const { return self().elements().size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] index extent(int d) const { return self().elements().extent(d); }
  [[nodiscard]] twin::shape<Rank> shape() const { return self().elements().template shape<Rank>(); }
  template <slice_argument... Selectors>
    requires(sizeof...(Selectors) == Rank)
  [[nodiscard]] auto slice(Selectors... selectors) const {
    const std::array<selector, sizeof...(Selectors)> list{selector(selectors)...};
    return self().template select<sliced_rank<Selectors...>>(list);
  }
  [[nodiscard]] auto row(index i) const
    requires(Rank == 2)
  {
    return slice(i, all);
  }
  [[nodiscard]] auto column(index j) const
    requires(Rank == 2)
  {
    return slice(all, j);
  }
 private:
  friend Self;
  slicing() = default;
  [[nodiscard]] const Self& self() const noexcept { return static_cast<const Self&>(*this); }
};
template <int Rank>
std::span<const index> extents_of(const shape<Rank>& extents) noexcept {
  return {extents.data(), static_cast<std::size_t>(Rank)};
}
}  // namespace twin::detail
