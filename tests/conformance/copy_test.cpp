// The typed face of `copy`: its ends, its order, and the errors that come before any write.

#include <sys/mman.h>

#include <complex>
#include <span>

#include "support/checks.hpp"

namespace twin_test {
namespace {

using twin::all;
using twin::allocation;
using twin::host;
using twin::pitch;
using twin::range;
using twin::raw;

TWIN_DEVICE_SUITE(copies);
TWIN_DEVICE_SUITE(textures);

/// Address space that takes memory only where it is touched.
std::shared_ptr<int> sparse_memory(index bytes) {
  const auto size = static_cast<std::size_t>(bytes);
  void* const data = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<int*>(data), [size](int* mapped) { munmap(mapped, size); }};
}

TEST_P(copies, pass_through_every_kind_of_end) {
  const ints source = counting(12);
  const twin::buffer<int, 2> pitched(gpu(), {3, 4}, allocation::pitched);
  const twin::texture<int, 2> texture(gpu(), {3, 4});
  const twin::matrix<int> array({3, 4}, twin::layout::column_major);
  const twin::buffer<int, 2> pinned(gpu(), {3, 4}, allocation::pinned);
  std::array<int, 12> by_columns{};
  twin::copy(source, pitched);
  twin::copy(pitched, texture);
  twin::copy(texture, array);
  twin::copy(array, pinned);
  twin::copy(pinned, raw(by_columns.data(), {3, 4}, twin::layout::column_major));
  EXPECT_EQ(pitched.pitch().row_bytes, 512);
  EXPECT_EQ(pinned.data()[5], 5);
  EXPECT_EQ(values_of(std::span(by_columns)), ints({0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}));
}

TEST_P(copies, count_the_bytes_that_cross) {
  const twin::buffer<int, 2> a(gpu(), {10, 10}, allocation::pitched);
  const twin::buffer<int, 2> b(gpu(), {10, 10});
  meter link;
  twin::copy(counting(100), a);
  EXPECT_EQ(link.take(), up(moved(400)));
  twin::copy(a, b);
  EXPECT_EQ(link.take(), nothing);
  EXPECT_EQ(values_of(b.slice(range{0, 10, 5}, 3)), ints({3, 53}));
  EXPECT_EQ(link.take(), down(moved(8)));
}

TEST_P(copies, between_arrays_run_where_the_source_is) {
  const auto from = counted_at(gpu(), 100);
  const auto to = twin::vector<int>::from(repeated(100, -1));
  meter link;
  twin::copy(from, to);
  EXPECT_EQ(seen_at(gpu(), to), counting(100));
  EXPECT_EQ(link.take(), nothing);
}

TEST_P(copies, one_place_to_the_right_within_an_array_is_a_memmove) {
  for (const twin::place& at : {twin::place(host), twin::place(gpu())}) {
    const auto x = counted_at(at, MiB);
    twin::copy(x.slice(range{0, MiB - 1}), x.slice(range{1, MiB}));
    ints expected = counting(MiB, -1);
    expected[0] = 0;
    EXPECT_TRUE(x.to_vector() == expected);
  }
}

TEST_P(copies, reverse_and_transpose_in_place) {
  const auto a = counted_at(gpu(), twin::shape(3, 3));
  twin::copy(a.transposed(), a);
  twin::copy(a.row(0), a.row(0).slice(range{2, -1, -1}));
  twin::copy(a, a);
  EXPECT_EQ(a.to_vector(), ints({6, 3, 0, 1, 4, 7, 2, 5, 8}));
}

TEST_P(copies, on_a_stream_are_ordered_with_its_kernels) {
  const twin::stream stream(gpu());
  const twin::buffer<int, 1> memory(stream, 1000);
  const twin::buffer<int, 1> pinned(gpu(), 1000, allocation::pinned);
  const index extent = 1000;
  const index stride = 1;
  const auto view = as_3d(twin::view<int, 1>(memory.data(), &extent, &stride));
  const ints source = counting(1000);
  ints pageable(1000);
  stall(stream);
  count_up(stream, view, -1, 0);
  twin::copy(source, memory, stream);
  add(stream, view, 1);
  twin::copy(memory, pinned, stream);
  twin::copy(pinned, pageable, stream);
  stream.synchronize();
  EXPECT_EQ(pageable, counting(1000, 1));
}

TEST_P(copies, without_a_stream_follow_the_current_place_and_give_the_memory_back) {
  const twin::stream stream(gpu());
  const twin::use current(stream);
  const twin::buffer<int, 1> pinned(gpu(), 1000, allocation::pinned);
  const twin::buffer<int, 1> memory(gpu(), 1000);
  const twin::vector<int> array(1000);
  std::iota(pinned.data(), pinned.data() + 1000, 0);
  stall(stream);
  twin::copy(pinned, memory);
  stall(stream);
  twin::copy(pinned, array);
  std::fill_n(pinned.data(), 1000, -1);
  EXPECT_EQ(array.to_vector(), counting(1000));

  const index extent = 1000;
  const index stride = 1;
  stall(stream);
  add(stream, as_3d(twin::view<int, 1>(memory.data(), &extent, &stride)), 1);
  EXPECT_EQ(twin::peek(memory.data() + 9), 10);
  EXPECT_EQ(values_of(memory), counting(1000, 1));
}

/// Has the library pin `count` of the caller's integers in place, for as long as the result lives.
twin::vector<int> pinned_in_place(int* data, index count, const twin::device& gpu) {
  twin::trim_caches();  // Otherwise the total may fall meanwhile, as cached blocks are dropped.
  const index before = twin::pinned_memory_in_use();
  auto wrapped = twin::vector<int>::wrap(data, count, host);
  wrapped.fill(0, gpu);
  wrapped.prefetch(host);
  wrapped.read(host).close();
  EXPECT_EQ(twin::pinned_memory_in_use() > before, gpu.kind() != twin::device_kind::cpu);
  return wrapped;
}

TEST_P(copies, take_memory_that_is_pinned_only_in_parts) {
  constexpr index width = 2048;
  constexpr index pinned_rows = 4;
  for (const index rows : {16, 1280}) {
    ints values = repeated(rows * width, 0);
    const auto head = pinned_in_place(values.data(), pinned_rows * width, gpu());
    const auto tail =
        pinned_in_place(&values[(rows - pinned_rows) * width], pinned_rows * width, gpu());
    const raw<int, 2> whole(values.data(), {rows, width});
    int first = 0;
    const auto there_and_back = [&](const raw<int, 2>& part, const auto& other) {
      const ints sent = counting(part.size(), ++first);
      twin::copy(sent, part);
      twin::copy(part, other);
      EXPECT_TRUE(values_of(other) == sent) << first;
      std::ranges::fill(values, -1);
      twin::copy(other, part);
      EXPECT_TRUE(values_of(part) == sent) << first;
    };
    for (const auto& part :
         {whole, whole.slice(range{0, rows / 2}, all), whole.slice(range{rows / 2, rows}, all),
          whole.slice(all, range{0, 100}), whole.slice(all, range{0, width, 7})}) {
      there_and_back(part, twin::buffer<int, 2>(gpu(), part.shape()));
      there_and_back(part, twin::texture<int, 2>(gpu(), part.shape()));
      there_and_back(part, counted_at(gpu(), part.shape()));
    }
  }
}

TEST_P(copies, through_pageable_memory_keep_their_order_at_each_size_where_the_method_changes) {
  const auto threads = with_threads(4);
  const twin::stream stream(gpu());
  for (const index bytes : {index{256}, index{32768}, 2 * MiB, 8 * MiB}) {
    for (const index count : {bytes / 4, bytes / 4 + 1}) {
      const twin::buffer<int, 1> target(gpu(), count);
      ints between = repeated(count, -1);
      stall(stream);
      twin::copy(counted_at(stream, count), between, stream);
      twin::copy(between, target, stream);
      stream.synchronize();
      EXPECT_TRUE(values_of(target) == counting(count)) << count;
    }
  }
}

TEST_P(copies, from_partly_pinned_memory_follow_a_copy_into_the_pinned_part) {
  const twin::stream stream(gpu());
  ints values = repeated(8192, 0);
  const auto head = pinned_in_place(values.data(), 4096, gpu());
  const twin::buffer<int, 1> source(gpu(), 4096);
  const twin::buffer<int, 1> target(gpu(), 8192);
  twin::copy(counting(4096), source);
  stall(stream);
  twin::copy(source, std::span(values).first(4096), stream);
  twin::copy(values, target, stream);
  stream.synchronize();
  EXPECT_TRUE(values_of(target.slice(range{0, 4096})) == counting(4096));
}

TEST_P(copies, peek_and_poke_move_one_value_in_any_memory) {
  using complex = std::complex<double>;
  const twin::buffer<complex, 1> on_device(gpu(), 3);
  const twin::buffer<complex, 1> pinned(gpu(), 3, allocation::pinned);
  std::array<complex, 3> pageable{};
  for (complex* const data : {on_device.data(), pinned.data(), pageable.data()}) {
    for (int i = 0; i < 3; ++i) twin::poke(data + i, complex(i, -1));
    EXPECT_EQ(twin::peek(data + 1), complex(1, -1));
    twin::poke(data + 1, 7);
    EXPECT_EQ(twin::peek(data + 1), complex(7));
    EXPECT_EQ(twin::peek(data + 2), complex(2, -1));
  }
  EXPECT_ERROR(access_error, twin::peek(static_cast<const int*>(nullptr)));
  EXPECT_ERROR(access_error, twin::poke(static_cast<int*>(nullptr), 1));
}

TEST_P(copies, untyped_bytes_take_a_type_through_as) {
  const twin::buffer<std::byte, 2> bytes(gpu(), {2, 12});
  twin::copy(counting(6), bytes.as<int>());
  void* const untyped = bytes.data();
  EXPECT_EQ(values_of(raw(untyped, 24).slice(range{8, 16}).as<int>()), ints({2, 3}));
  EXPECT_ERROR(shape_error, bytes.as<double>());
  EXPECT_ERROR(shape_error, bytes.slice(all, range{0, 8, 2}).as<int>());
}

TEST_P(copies, take_a_pitch_past_the_limit_of_the_device) {
  constexpr index far = (index{1} << 31) + 4100;
  const auto memory = sparse_memory(3 * far);
  const raw rows(memory.get(), {3, 5000}, pitch(far));
  const twin::buffer<int, 2> buffer(gpu(), {3, 5000});
  const twin::texture<int, 2> texture(gpu(), {3, 5000});
  twin::copy(counting(15'000), buffer);
  twin::copy(buffer, rows);
  EXPECT_EQ(memory.get()[far / 2 + 1], 10'001);
  EXPECT_EQ(memory.get()[far / 4 + 5000], 0);
  twin::copy(rows, texture);
  twin::copy(rows.slice(range{2, -1, -1}, all), buffer);
  EXPECT_TRUE(values_of(texture) == counting(15'000));
  EXPECT_EQ(values_of(buffer.column(1)), ints({10'001, 5001, 1}));
}

TEST_P(copies, reach_past_four_gigabytes) {
  TWIN_SLOW_TEST();
  constexpr index count = (index{1} << 30) + 1000;
  const auto memory = sparse_memory(4 * count);
  const raw near(memory.get(), count);
  const twin::buffer<int, 1> far(gpu(), count);
  twin::copy(counting(2000), near.slice(range{count - 2000, count}));
  twin::copy(near, far);
  EXPECT_EQ(values_of(far.slice(range{count - 2000, count})), counting(2000));

  // Two rows, further apart in device memory than a 2D copy call allows.
  const raw rows(far.data(), {2, 1000}, pitch(4 * (count - 1000)));
  twin::copy(counting(2000, 5), rows);
  twin::copy(far, near);
  EXPECT_EQ(memory.get()[999], 1004);
  EXPECT_EQ(memory.get()[count - 1001], 999);
  EXPECT_EQ(memory.get()[count - 1], 2004);
}

TEST_P(copies, with_shapes_that_differ_throw_before_anything_is_written) {
  const auto array = counted_at(gpu(), twin::shape(2, 3));
  const twin::buffer<int, 2> tall(gpu(), {3, 2});
  ints five = repeated(5, -1);
  twin::copy(counting(6, 10), tall);
  EXPECT_TRUE(throws<twin::shape_error>([&] { twin::copy(array, tall); }, {"2 x 3", "3 x 2"}));
  EXPECT_ERROR(shape_error, twin::copy(tall, array, twin::stream(gpu())));
  EXPECT_ERROR(shape_error, twin::copy(array.reshape(6), array));
  EXPECT_ERROR(shape_error, twin::copy(array, five));
  EXPECT_ERROR(shape_error, twin::copy(five, tall));
  EXPECT_ERROR(shape_error, twin::copy(counting(6), five));
  EXPECT_ERROR(shape_error, twin::copy(twin::texture<int, 2>(gpu(), {2, 2}), tall));
  EXPECT_EQ(array.to_vector(), counting(6));
  EXPECT_EQ(values_of(tall), counting(6, 10));
  EXPECT_EQ(five, repeated(5, -1));
}

TEST_P(copies, an_end_that_cannot_exist_throws_when_it_is_described) {
  int data = 0;
  constexpr index huge = index{1} << 62;
  EXPECT_ERROR(access_error, raw(static_cast<int*>(nullptr), 1));
  EXPECT_TRUE(raw(static_cast<int*>(nullptr), {0, 3}).empty());
  EXPECT_ERROR(shape_error, raw(&data, -1));
  EXPECT_ERROR(shape_error, raw(&data, huge));
  EXPECT_ERROR(shape_error, raw(&data, {2, 4}, pitch(15)));
  EXPECT_ERROR(shape_error, raw(&data, {2, 4}, pitch(-16)));
  EXPECT_ERROR(shape_error, raw(&data, {2, 3, 4}, pitch(16, 47)));
  EXPECT_ERROR(shape_error, raw(&data, {5, 4}, pitch(huge)));
  EXPECT_ERROR(shape_error, raw(&data, 1).slice(range{0, 2}));
  EXPECT_ERROR(shape_error, twin::buffer<int, 2>(gpu(), {-1, 1}));
  EXPECT_ERROR(shape_error, twin::buffer<int, 2>(gpu(), {huge / 64, 1}, allocation::pitched));
}

TEST_P(copies, a_buffer_frees_its_memory_once_however_it_is_moved) {
  const index before = twin::memory_in_use(gpu());
  {
    twin::buffer<int, 1> first(gpu(), 1024);
    twin::copy(counting(1024), first);
    twin::buffer<int, 1> second(gpu(), 4096);
    second = std::move(first);
    EXPECT_TRUE(first.empty());  // NOLINT(bugprone-use-after-move)
    EXPECT_EQ(twin::memory_in_use(gpu()), before + moved(4096));
    EXPECT_EQ(values_of(second), counting(1024));
  }
  EXPECT_EQ(twin::memory_in_use(gpu()), before);
}

TEST_P(textures, take_copies_at_an_offset) {
  const twin::texture<int, 3> volume(gpu(), {3, 4, 5});
  twin::copy(counting(60), volume);
  twin::copy(ints({-1, -2}), volume.slice(range{1, 3}, 2, 4));
  twin::copy(volume.slice(0, 0, range{0, 2}), volume.slice(2, 2, range{2, 4}));
  EXPECT_EQ(values_of(volume.slice(all, 2, range{2, 5})), ints({12, 13, 14, 32, 33, -1, 0, 1, -2}));
  EXPECT_EQ(volume.device(), gpu());
}

TEST_P(textures, of_equal_element_size_exchange_bits) {
  struct rgba {
    std::uint8_t x, y, z, w;
  };
  const twin::texture<float, 1> real(gpu(), 2);
  const twin::texture<rgba, 1> colour(gpu(), 2);
  twin::copy(std::vector{1.0F, -2.0F}, real);
  twin::copy(real, colour);
  EXPECT_EQ(values_of(colour.as<int>()), ints({0x3f800000, -0x40000000}));
}

TEST_P(textures, a_borrowed_one_is_the_same_memory) {
  const twin::texture<int, 2> owner(gpu(), {2, 3});
  twin::copy(counting(6), twin::texture<int, 2>::borrow(owner.native(), gpu()));
  EXPECT_EQ(values_of(owner), counting(6));
  EXPECT_ERROR(shape_error, twin::texture<int, 1>::borrow(owner.native(), gpu()));
  EXPECT_ERROR(shape_error, twin::texture<short, 2>::borrow(owner.native(), gpu()));
  EXPECT_ERROR(access_error, twin::texture<int, 2>::borrow(nullptr, gpu()));
}

TEST_P(textures, refuse_types_and_extents_that_a_cuda_array_cannot_hold) {
  struct three_floats {
    float x, y, z;
  };
  EXPECT_ERROR(shape_error, twin::texture<double, 1>(gpu(), 4));
  EXPECT_ERROR(shape_error, twin::texture<three_floats, 1>(gpu(), 4));
  EXPECT_ERROR(shape_error, twin::texture<int, 2>(gpu(), {1, 1 << 20}));
  EXPECT_ERROR(shape_error, twin::texture<int, 3>(gpu(), {1 << 20, 1, 1}));
  EXPECT_ERROR(shape_error, twin::texture<int, 1>(gpu(), -1));
}

TEST_P(textures, may_be_empty) {
  const twin::texture<int, 2> empty(gpu(), {0, 4});
  twin::copy(ints(), empty);
  EXPECT_EQ(empty.shape(), twin::shape(0, 4));
}

}  // namespace
}  // namespace twin_test
