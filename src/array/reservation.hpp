#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "base/short_list.hpp"
#include "coherence/storage.hpp"

namespace twin::detail {

/// Makes a library operation one step for other threads, however many scopes, kernels and parts it
/// takes. While it lives they wait to write an input, to use an output, or to resize either. So
/// every operation makes one before it looks at an extent.
///
/// Within another on the same thread it does nothing: the outer one must name every operand that
/// other threads can reach.
class operand_reservation {
 public:
  /// A null array is skipped.
  struct use {
    const array_state* array = nullptr;
    bool writes = false;
    const deferred_work* expected = nullptr;  ///< Its own work, if the caller sees to that.
  };

  /// For an operation on arrays that no other thread can reach yet.
  operand_reservation() : operand_reservation(std::span<const use>()) {}

  /// May wait for other threads' operations. It first starts the deferred work that is to compute
  /// an operand, or to read what is written, and throws what that throws.
  explicit operand_reservation(std::span<const use> uses);
  operand_reservation(std::initializer_list<use> uses)
      : operand_reservation(std::span(uses.begin(), uses.size())) {}
  ~operand_reservation();

  operand_reservation(const operand_reservation&) = delete;
  operand_reservation& operator=(const operand_reservation&) = delete;

  /// Whether this thread has one.
  static bool is_held() noexcept;

 private:
  void take(std::span<const use> uses);

  static constexpr std::size_t usual_uses = 16;

  short_list<access_gate::reservation::part, usual_uses> parts_;  ///< Grouped by storage.
  short_list<access_gate::reservation, usual_uses> held_;
};

inline operand_reservation::use reading(const array_ref& array) noexcept { return {array.get()}; }
inline operand_reservation::use writing(const array_ref& array) noexcept {
  return {array.get(), true};
}
inline operand_reservation::use reading(const array_ref* array) noexcept {
  return {array != nullptr ? array->get() : nullptr};
}
inline operand_reservation::use writing(const array_ref* array) noexcept {
  return {array != nullptr ? array->get() : nullptr, true};
}

/// Reading each of `arrays`, and some other uses.
inline std::vector<operand_reservation::use> reading_all(
    std::span<const array_ref> arrays, std::initializer_list<operand_reservation::use> others) {
  std::vector<operand_reservation::use> uses(others);
  for (const array_ref& each : arrays) uses.push_back(reading(each));
  return uses;
}

}  // namespace twin::detail
