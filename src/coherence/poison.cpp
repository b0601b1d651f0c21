#include "coherence/poison.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <twin/detail/promotion.hpp>

namespace twin::detail {

namespace {

bool is_floating(element_type type) noexcept { return level_of(type) >= 2; }

std::uint64_t scramble(std::uint64_t x) noexcept {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EB;
  return x ^ (x >> 31U);
}

std::uint64_t noise_for(index flat) noexcept {
  return scramble(static_cast<std::uint64_t>(flat) + 0x9E3779B97F4A7C15);
}

/// The top byte marks poison, and is seldom that of real data. The others are noise.
std::byte poison_byte(element_type type, std::uint64_t noise, index at) noexcept {
  const auto byte = static_cast<std::byte>(noise >> (8 * (at % 8)));
  if (type.size == 1) return byte;
  if (at == type.size - 1) return is_floating(type) ? std::byte{0x7F} : std::byte{0xA5};
  if (!is_floating(type)) return byte;
  if (at == type.size - 2) return byte | std::byte{0xF8};
  // The NaNs that arithmetic makes end in all zeros or all ones.
  return at == 0 ? (byte & std::byte{0xFC}) | std::byte{1} : byte;
}

}  // namespace

void write_poison(element_type type, index flat, std::byte* element) noexcept {
  const std::uint64_t noise = noise_for(flat);
  for (index at = 0; at < type.size; ++at) element[at] = poison_byte(type, noise, at);
}

void poison_count::look_at(index flat, const std::byte* element) noexcept {
  const std::uint64_t noise = noise_for(flat);
  index at = type_.size - 1;
  while (at >= 0 && element[at] == poison_byte(type_, noise, at)) --at;
  if (at >= 0) {
    look_alikes_ += static_cast<index>(type_.size == 1 || at < type_.size - 1);
  } else if (matches_++ == 0) {
    first_match_ = flat;
  }
}

bool poison_count::shows_unwritten() const noexcept {
  if (matches_ == 0) return false;
  const auto found = static_cast<double>(matches_);
  const index noise_bits =
      8 * std::clamp<index>(type_.size - 1, 1, 7) - (is_floating(type_) ? 7 : 0);
  // With no look-alike at all, the data is not of the kind that could match.
  const double tries = static_cast<double>(look_alikes_) + (type_.size == 1 ? found : 1.0 / 64);
  const double expected = std::ldexp(tries, -static_cast<int>(noise_bits));
  // Chernoff's bound on the tail of a Poisson distribution.
  return found > expected && std::pow(std::numbers::e * expected / found, found) < 1e-6;
}

}  // namespace twin::detail
