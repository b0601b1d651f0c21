#pragma once

// Untracked memory, and copies between every kind of end.

#include "expect.hpp"

inline void use_raw() {
  float memory[] = {1, 2, 0, 3, 4, 0};
  const twin::pitch padding(3 * sizeof(float));
  const twin::raw padded(memory, {2, 2}, padding);
  using floats = twin::raw<float, 2>;
  static_assert(std::is_same_v<floats::element_type, floats::value_type>);
  static_assert(std::is_same_v<floats::pointer, float*>);
  static_assert(std::is_same_v<floats::untyped_pointer, void*>);
  expect(padded.data() == memory && padded.pitch().row_bytes == 12);
  expect(twin::pitch().slice_bytes == 0 && padded.as<std::byte>().extent(1) == 8);

  const twin::matrix<float> a({2, 2});
  twin::copy(twin::raw<const float, 2>(padded).transposed(), a);
  expect(holds(a, {1, 3, 2, 4}));
  twin::copy(floats(memory, {2, 2}, twin::layout::column_major), a);
  expect(holds(a, {1, 0, 2, 3}) && *padded.row(1).data() == 3);

  static_assert(decltype(twin::raw(memory, twin::shape<0>()))::rank == 0);
  static_assert(decltype(twin::raw(memory, {1}))::rank == 1);
  static_assert(decltype(twin::raw(memory, {1, 1, 1}))::rank == 3);
  static_assert(decltype(twin::raw(memory, {1, 1, 1, 1}))::rank == 4);
  static_assert(decltype(twin::raw(memory, {1, 1, 1, 1, 1}))::rank == 5);
  static_assert(decltype(twin::raw(memory, {1, 1, 1, 1, 1, 1}))::rank == 6);
  static_assert(decltype(twin::raw(memory, {1, 1, 1, 1, 1, 1, 1}))::rank == 7);
  static_assert(decltype(twin::raw(memory, {1, 1, 1, 1, 1, 1, 1, 1}))::rank == 8);
}

inline void use_buffers() {
  const twin::device sim = twin::device::sim();
  twin::buffer<float, 2> plain(sim, {2, 2}, twin::allocation::plain);
  twin::buffer<float, 2> pitched(sim, {2, 2}, twin::allocation::pitched);
  const twin::buffer<float, 2> pinned(twin::host, {2, 2}, twin::allocation::pinned);
  expect(plain.pitch().row_bytes == 8 && pitched.pitch().row_bytes == 512);
  twin::copy(std::vector<float>{1, 2, 3, 4}, pitched);
  twin::poke(pitched.data(), 9);
  plain = twin::buffer<float, 2>(std::move(pitched));
  twin::copy(plain, pinned, sim);
  twin::place(sim).stream().synchronize();
  expect(twin::peek(plain.data()) == 9 && pinned.data()[3] == 4);
}

inline void use_textures() {
  using image = twin::texture<float, 2>;
  static_assert(std::is_same_v<image::element_type, image::value_type>);
  const twin::device sim = twin::device::sim();
  const image owned(sim, {2, 2});
  twin::copy(std::vector<float>{1, 2, 3, 4}, owned);
  std::vector<float> row(2);
  twin::copy(image::borrow(owned.native(), owned.device()).row(1), row);
  std::vector<unsigned> bits(4);
  twin::copy(owned.as<unsigned>(), bits);
  expect(row == std::vector<float>{3, 4} && bits[0] == 0x3f800000);
}
