#pragma once
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
namespace twin {
using index = std::int64_t;
inline constexpr int max_rank = 8;
enum class layout : std::uint8_t { row_major, column_major };
template <int Rank>
class shape {
  static_assert(Rank >= 0 && Rank <= max_rank, "rank must be 0 to 8");
 public:
  constexpr shape() noexcept = default;
  template <std::integral... Extents>
    requires(sizeof...(Extents) == Rank && Rank > 0)
  constexpr shape(Extents... extents) noexcept : extents_{static_cast<index>(extents)...} {}
  constexpr index operator[](int d) const noexcept { return extents_[slot(d)]; }
  constexpr index& operator[](int d) noexcept { return extents_[slot(d)]; }
  [[nodiscard]] constexpr index size() const noexcept {
    std::uint64_t product = 1;
    for (const index extent : extents_) product *= static_cast<std::uint64_t>(extent);
    return static_cast<index>(product);
  }
  [[nodiscard]] constexpr const index* data() const noexcept { return extents_.data(); }
  [[nodiscard]] constexpr auto begin() const noexcept { return extents_.begin(); }
  [[nodiscard]] constexpr auto end() const noexcept { return extents_.end(); }
  friend constexpr bool operator==(const shape&, const shape&) = default;
 private:
  static constexpr std::size_t slot(int d) noexcept { return static_cast<std::size_t>(d); }
  std::array<index, static_cast<std::size_t>(Rank)> extents_{};
};
template <std::integral... Extents>
shape(Extents...) -> shape<sizeof...(Extents)>;
struct range {
  index begin;
  index end;
  index step;
  template <std::integral Begin, std::integral End, std::integral Step = index>
  constexpr range(Begin first, End past_last, Step by = 1) noexcept
      : begin(static_cast<index>(first)),
        end(static_cast<index>(past_last)),
        step(static_cast<index>(by)) {}
};
struct all_t {
  explicit all_t() = default;
};
inline constexpr all_t all{};
}  // namespace twin
