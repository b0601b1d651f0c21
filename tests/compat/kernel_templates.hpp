#pragma once

// The templates for users' own kernels and memory. These are compiled, and never run.

#include <twin/twin.hpp>

namespace kernel_templates {

struct update {
  TWIN_KERNEL void operator()(twin::index i, twin::view<const int, 1> from,
                              twin::view<int, 1> to) const {
    int* const cell = &to[0];
    twin::atomic_add(cell, twin::atomic_sub(cell, from[i]));
    twin::atomic_min(cell, twin::atomic_max(cell, 1));
    twin::atomic_and(cell, twin::atomic_or(cell, twin::atomic_xor(cell, 1)));
    twin::atomic_exchange(cell, twin::atomic_compare_exchange(cell, 1, 2));
  }
};

struct one {
  TWIN_KERNEL int operator()(twin::index /*i*/) const { return 1; }
};

struct three_extents {
  unsigned x, y, z;
};

#ifdef __CUDACC__
static __global__ void plain(const int* /*from*/, twin::view<int, 1> /*to*/) {}
#endif

inline void use_all(const twin::vector<int>& a, const twin::kernel& compiled, int* memory) {
  const twin::place at = twin::current_place();
  twin::launch(at, 1, update(), twin::in(a), twin::out(a));
  const twin::array_use<int, 1, twin::detail::access_mode::read> input = twin::in(a);
  twin::launch<1>(at, a.shape(), update(), input, twin::inout(a));
  twin::start_launch<one>(at, a.shape(), one());
  static_cast<void>(twin::launch_reduce<1>(at, a.shape(), 0, one()));
  static_cast<void>(twin::launch_reduce(at, 1, 0, one()));
  compiled({twin::dims(1, 2), twin::dims(three_extents{1, 1, 1})}, a, 1, nullptr, memory);
  twin::call(compiled, {1, 1, 0, at}, twin::in(a));
#ifdef __CUDACC__
  twin::call(plain, {1, 1}, a, twin::out(a));
#endif
  twin::for_each_tile([](const twin::tile_info& /*rows*/, twin::view<const int, 1> /*part*/) {},
                      twin::in(a));
  twin::for_each_tile(
      {.halo = 1, .most_rows = 2},
      [](const twin::tile_info& /*rows*/, const twin::vector<int>& /*part*/) {}, twin::out(a));
  a.adopt(memory, twin::host, [](int* /*data*/) {});
}

}  // namespace kernel_templates
