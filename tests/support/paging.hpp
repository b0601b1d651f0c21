#pragma once

#include <twin/sim.hpp>
#include <twin/twin.hpp>

namespace twin_test {

inline constexpr twin::index int_size = sizeof(int);

/// Gives a device a small budget with which it still holds parts of arrays, for a block. On the CPU
/// it changes nothing.
class small_device {
 public:
  explicit small_device(const twin::device& where)
      : where_(where), budget_(where.kind() == twin::device_kind::cuda ? 64 << 20 : 256 << 10) {
    if (where.kind() == twin::device_kind::cpu) return;
    if (where.kind() == twin::device_kind::sim) twin::sim::set_page_size(where, 4096);
    previous_ = twin::memory_budget(where);
    twin::set_memory_budget(where, budget_);
  }

  ~small_device() {
    if (where_.kind() == twin::device_kind::cpu) return;
    if (where_.kind() == twin::device_kind::sim) twin::sim::set_page_size(where_, 2 << 20);
    twin::set_memory_budget(where_, previous_);
  }

  small_device(const small_device&) = delete;
  small_device& operator=(const small_device&) = delete;

  [[nodiscard]] twin::index budget() const noexcept { return budget_; }
  [[nodiscard]] twin::index page() const noexcept {
    return budget_ / (budget_ > 1 << 20 ? 32 : 64);
  }

 private:
  twin::device where_;
  twin::index budget_;
  twin::index previous_ = 0;
};

}  // namespace twin_test
