#pragma once
#include <array>
#include <concepts>
#include <twin/mpi/distributed.hpp>
#include <vector>
namespace twin::mpi {
template <class T, int Rank>
class per_dimension {
 public:
  constexpr per_dimension(T all = T()) noexcept { values_.fill(all); }
  template <std::integral... Values>
    requires(sizeof...(Values) == Rank && Rank > 1)
  constexpr per_dimension(Values... each) noexcept : values_{static_cast<T>(each)...} {}
  constexpr T operator[](int d) const noexcept { return values_[static_cast<std::size_t>(d)]; }
  constexpr T& operator[](int d) noexcept { return values_[static_cast<std::size_t>(d)]; }
 private:
  std::array<T, static_cast<std::size_t>(Rank)> values_{};
};
template <int Rank>
struct block_options {
  per_dimension<index, Rank> halo{};
  per_dimension<bool, Rank> periodic{};
  bool corners = false;
  per_dimension<index, Rank> grid{};
  std::array<std::vector<index>, static_cast<std::size_t>(Rank)> blocks{};
};
}  // namespace twin::mpi
namespace twin::detail::mpi {
template <int Rank>
block_request request_of(const twin::mpi::block_options<Rank>& options) {
  block_request request{{}, options.corners};
  for (int d = 0; d < Rank; ++d) {
    request.axes.push_back({options.halo[d], options.periodic[d], options.grid[d],
                            options.blocks[static_cast<std::size_t>(d)]});
  }
  return request;
}
}  // namespace twin::detail::mpi
namespace twin::mpi {
template <class T, int Rank>
class distributed_array : public distributed<T, Rank> {
 public:
  distributed_array(MPI_Comm ranks, const twin::shape<Rank>& extents,
                    const block_options<Rank>& options = {}, source_line where = source_line())
      : distributed_array(detail::mpi::make_blocks(ranks, detail::type_of<T>,
                                                   detail::extents_of(extents),
                                                   detail::mpi::request_of(options), where)) {}
  explicit distributed_array(detail::mpi::share_ref untyped) noexcept
      : distributed<T, Rank>(std::move(untyped)) {}
  [[nodiscard]] twin::shape<Rank> halo() const { return this->shape_of(this->ref()->halo); }
  [[nodiscard]] twin::shape<Rank> grid() const { return this->shape_of(this->ref()->grid); }
  [[nodiscard]] twin::shape<Rank> coordinates() const {
    return this->shape_of(this->ref()->coordinates);
  }
};
}  // namespace twin::mpi
