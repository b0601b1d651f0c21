#pragma once

// Arrays, their slices, scopes and elements, and kernels.

#include <twin/handle.hpp>

#include "expect.hpp"

inline void use_shapes() {
  twin::shape<2> extents;
  extents[0] = 2;
  extents[1] = 3;
  const twin::shape same{2, 3};
  expect(same == extents && same[1] == 3 && same.size() == 6 && same.data()[0] == 2);
  expect(same.end() - same.begin() == 2 && twin::max_rank == 8);

  const auto a = grid::from({{1, 2, 3}, {4, 5, 6}});
  static_assert(grid::rank == 2 && std::is_same_v<grid::element_type, grid::value_type>);
  expect(a.shape() == same && a.size() == 6 && a.extent(1) == 3 && !a.empty() && grid().empty());
  const twin::range back{2, -1, -1};
  const twin::all_t all = twin::all;
  expect(back.begin == 2 && back.end == -1 && back.step == -1);
  expect(holds(a.slice(all, back), {3, 2, 1, 6, 5, 4}));
  expect(holds(a.row(1), {4, 5, 6}) && holds(a.column(1), {2, 5}));
  expect(holds(a.transposed(), {1, 4, 2, 5, 3, 6}));
  expect(a.reshape(3, 2).get(1, 0) == 3 && a.reshape(twin::shape<1>(6)).get(4) == 5);
  expect(throws<twin::shape_error>([&] { (void)a.row(2); }));
}

inline void use_arrays() {
  const std::vector<double> values{1, 2, 3, 4};
  expect(holds(reals({2}), {0, 0}) && reals::from(values).to_vector() == values);
  const twin::matrix<const double> constant = grid::from(values, {2, 2});
  const grid clone = constant.clone();
  clone.fill(7);
  clone.row(0).fill(8, twin::host);
  expect(holds(constant, values) && holds(clone.cast<int>(), {8, 8, 7, 7}));
  expect(grid({2, 2}, twin::layout::column_major).layout() == twin::layout::column_major);

  const auto growing = reals::from({1});
  growing.reserve(8);
  growing.resize(2);
  expect(holds(growing, {1, 0}));

  double memory[] = {1, 2, 3, 4};
  expect(holds(grid::wrap(memory, {2, 2}, twin::host, twin::layout::column_major), {1, 3, 2, 4}));
  expect(holds(reals::wrap(memory, {2}, twin::host, twin::shape<1>(2)), {1, 3}));
  growing.attach(memory, twin::host, twin::contents::stale);
  growing.detach(twin::host);
  expect(memory[1] == 0);
  growing.attach(memory + 2, twin::host, twin::contents::current);
  growing.detach(twin::host);
  expect(holds(growing, {3, 4}));

  twin_array* const handle = twin::to_handle(growing);
  expect(holds(twin::from_handle<double, 1>(handle), {3, 4}) && twin_destroy(handle) == TWIN_OK);
  expect(twin::from_handle(twin::to_handle(twin::place(twin::host))).is_host());
}

inline void use_state() {
  const twin::device sim = twin::device::sim();
  const auto a = reals::from({1, 2, 3, 4});
  const twin::transfer_stats before = twin::stats();
  expect(a.status(sim) == twin::status::uninitialized);
  a.slice(twin::range{0, 2}).prefetch(sim);
  expect(a.status(sim) == twin::status::partial);
  a.force_copy_to(sim);
  expect(a.status(sim) == twin::status::synchronized);
  const twin::transfer_stats moved = twin::stats() - before;
  expect(moved == a.stats() && moved.bytes_to_device == 48 && moved.bytes_to_host == 0);
  expect(moved.bytes_between_devices == 0 && moved.transfers >= 2 && moved.host_waits >= 0);
  a.fill(5, sim);
  expect(a.status(twin::host) == twin::status::unsynchronized && !TEXT_OF(moved).empty());
  expect(TEXT_OF(twin::status::partial) == twin::to_string(twin::status::partial));

  a.set_label("state");
  const twin::array_info info = a.info();
  expect(info.type == "float64" && info.shape == std::vector<twin::index>{4} && info.bytes == 32);
  expect(info.layout == twin::layout::row_major && info.label == a.label() && info.pieces >= 1);
  const twin::array_info::copy& last = info.places.back();
  expect(last.place == "sim:0" && last.status == twin::status::synchronized);
  expect(TEXT_OF(info).find("state") != std::string::npos);

  twin::kept_address kept = a.keep_address(sim);
  expect(throws<twin::access_error>([&] { a.release(sim); }));
  kept.reset();
  a.release(sim);
  expect(a.status(sim) == twin::status::uninitialized && holds(a, {5, 5, 5, 5}));
}

inline void use_scopes() {
  const twin::device sim = twin::device::sim();
  const grid a({2, 3});
  {
    const twin::scope<double, 2> out = a.overwrite(sim);
    const twin::view<double, 2> v = out.view();
    twin::launch(sim, {2, 3}, [=] TWIN_KERNEL(twin::index i, twin::index j) { v(i, j) = i + j; });
    expect(out.size() == 6 && out.extent(0) == 2 && out.shape() == a.shape());
    expect(out.place() == twin::place(sim) && out.stream().device() == sim);
    const twin::view<const double, 2> in = v;
    expect(in.data() == out.data() && in.extent(1) == 3 && in.stride(0) == 3 && in.size() == 6);
    expect(in.leading_dimension() == 3 && decltype(in)::rank == 2);
    static_assert(std::is_same_v<decltype(in)::element_type, const decltype(in)::value_type>);
  }
  {
    const auto row = a.row(0).read_write(sim);
    const auto v = row.view();
    twin::launch(sim, 3, [=] TWIN_KERNEL(twin::index i) { v[i] += 10; });
    twin::launch(sim, {1, 1, 1},
                 [=] TWIN_KERNEL(twin::index, twin::index, twin::index) { ++v[0]; });
    twin::launch(sim, twin::shape<0>(), [=] TWIN_KERNEL() { ++v[1]; });
  }
  auto reading = a.read(sim);
  expect(reading.is_open() && throws<twin::access_error>([&] { a.set(0, 0, 1); }));
  reading.close();
  expect(!reading.is_open() && holds(a, {11, 12, 12, 1, 2, 3}));

  a.row(1).slice(twin::range{0, 1}).overwrite(twin::host)[0] = 4;
  a.read_write(twin::host)(1, 1) += 5;
  const twin::host_scope<const double, 2> values = a.read(twin::host);
  const twin::host_scope<const double, 2>::iterator first = values.begin();
  expect(values.end() - first == 6 && first[3] == 4 && first[4] == 7);

  const twin::index three[] = {3};
  const twin::index one[] = {1};
  expect(twin::view<const twin::index, 1>(three, one, one)[0] == 3);
}

inline void use_elements() {
  const auto a = twin::vector<int>::from({1, 2});
  a[0] = 6;
  expect((a[0] += 4) == 10 && (a[0] -= 1) == 9 && (a[0] *= 2) == 18 && (a[0] /= 3) == 6);
  expect((a[0] %= 4) == 2 && (a[0] |= 5) == 7 && (a[0] &= 6) == 6 && (a[0] ^= 3) == 5);
  expect((a[0] <<= 2) == 20 && (a[0] >>= 1) == 10);
  expect(++a[0] == 11 && --a[0] == 10 && a[0]++ == 10 && a[0]-- == 11);
  swap(a[0], a[1]);
  expect(holds(a, {2, 10}));
  a[0].swap(a[1]);
  expect(a(0).get() == 10 && TEXT_OF(a[1]) == "2");

  const twin::element<int, 1> named = a[1];
  const twin::element<int, 1> copied = named;
  const twin::element<int, 1>::value_type value = copied;
  const int first = a[0];
  expect(value == 2 && named.get() == 2 && first == 10);
  const twin::scalar<int> one;
  one() = named;
  a[0] = named;
  a[1] = one();
  expect(holds(a, {2, 2}) && throws<twin::access_error>([&] { (void)named.get(); }));
  static_assert(std::tuple_size_v<twin::element<int, 1>::position> == 1);

  const complex i(0, 1);
  const auto z = twin::vector<complex>::from({i});
  expect(z[0] == i && z[0] != -i && -z[0] == -i && z[0] + i == 2.0 * i && z[0] - i == 0.0);
  expect(z[0] * i == -1.0 && z[0] / i == 1.0);
  using pair = std::array<int, 2>;
  const auto pairs = twin::vector<pair>::from(std::vector<pair>{{1, 2}, {1, 3}});
  expect(pairs[0] < pairs[1] && pairs[0] <= pairs[1] && pairs[1] > pairs[0] &&
         pairs[1] >= pairs[0]);
}
