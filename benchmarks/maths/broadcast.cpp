// Single elementwise functions of 8192 x 8192 elements, with broadcasting, promotion or narrow
// types, each beside a copy within the device that reads and writes as many bytes.

#include <algorithm>
#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <twin/twin.hpp>

#include "elementwise/copy_sweep.hpp"
#include "elementwise/data.hpp"
#include "harness/bench.hpp"
#include "harness/cuda.hpp"

namespace bench {

namespace {

using twin::index;
using twin::matrix;

constexpr index side = 8192;

// The distances from 1 to the next number.
constexpr double bfloat16_step = 0x1p-7;
constexpr double half_step = 0x1p-10;
constexpr double float_step = 0x1p-23;
constexpr double double_step = 0x1p-52;

/// Integers fill a byte; wider ones have the 53 bits that the check's doubles hold.
template <class T>
matrix<T> random_operand(std::uint64_t seed, index rows = side, index columns = side) {
  matrix<T> a({rows, columns});
  randomise(numbers::of(a), seed, sizeof(T) == 1 ? 8 : 53);
  return a;
}

template <class T>
index bytes_of(const matrix<T>& a) {
  return a.size() * index{sizeof(T)};
}

/// A case in which `run` reads `read` bytes, and leaves `what` of `a` and `b` in `out`.
template <class Out, class A, class B>
void add_case(copy_sweep& cases, const std::string& label, index read, const matrix<Out>& out,
              formula what, const matrix<A>& a, const matrix<B>& b, double tolerance,
              const std::function<void()>& run) {
  cases.add(label, read + bytes_of(out),
            {.prepare = [&] { out.fill(Out(1)), finish(); },
             .run = run,
             .check =
                 [&] {
                   const numbers found = numbers::of(out);
                   return follows(found, what, numbers::of(a).broadcast_like(found),
                                  numbers::of(b).broadcast_like(found), tolerance);
                 }});
}

/// `a` and `b` combined by `What` into a new matrix of `Out`.
template <class Out, formula What, class A, class B>
void add_pair(copy_sweep& cases, const std::string& label, const matrix<A>& a, const matrix<B>& b,
              double tolerance) {
  const matrix<Out> out({std::max(a.extent(0), b.extent(0)), std::max(a.extent(1), b.extent(1))});
  add_case(cases, label, bytes_of(a) + bytes_of(b), out, What, a, b, tolerance, [&] {
    if constexpr (What == formula::sum || What == formula::sum_modulo_256) {
      twin::add_into(out, a, b);
    } else if constexpr (What == formula::difference) {
      twin::subtract_into(out, a, b);
    } else if constexpr (What == formula::product) {
      twin::multiply_into(out, a, b);
    } else {
      static_assert(What == formula::common_bits);
      twin::bitwise_and_into(out, a, b);
    }
  });
}

void add_broadcasts(copy_sweep& cases, const matrix<float>& a) {
  const auto column = random_operand<float>(2, side, 1);
  const auto row = random_operand<float>(3, 1, side);
  add_pair<float, formula::product>(cases, "column * row", column, row, float_step);
  add_pair<float, formula::sum>(cases, "matrix + row", a, row, float_step);
  add_pair<float, formula::difference>(cases, "matrix - column", a, column, float_step);
  add_pair<float, formula::sum>(cases, "N x 3 + row", random_operand<float>(4, side * side / 3, 3),
                                random_operand<float>(5, 1, 3), float_step);
}

void add_promotions(copy_sweep& cases, const matrix<float>& a) {
  using complex = std::complex<float>;
  add_pair<float, formula::sum>(cases, "int8 + float32", random_operand<std::int8_t>(2), a,
                                float_step);
  add_pair<double, formula::product>(cases, "float32 * float64", a, random_operand<double>(2),
                                     double_step);
  add_pair<complex, formula::product>(cases, "complex64 * float32", random_operand<complex>(2), a,
                                      float_step);
}

void add_choices(copy_sweep& cases, const matrix<float>& a) {
  const auto b = random_operand<float>(2);
  const matrix<bool> mask(a.shape());
  const matrix<float> out(a.shape());
  const index read = bytes_of(a) + bytes_of(b);
  add_case(cases, "a > b", read, mask, formula::is_greater, a, b, 0,
           [&] { twin::greater_into(mask, a, b); });
  add_case(cases, "where(mask, a, b)", read + bytes_of(mask), out, formula::maximum, a, b, 0,
           [&] { twin::where_into(out, mask, a, b); });
}

template <class T, formula What>
void add_one_type(copy_sweep& cases, const std::string& label, double tolerance) {
  add_pair<T, What>(cases, label, random_operand<T>(2), random_operand<T>(3), tolerance);
}

void add_other_types(copy_sweep& cases, const matrix<float>& a) {
  add_one_type<std::uint8_t, formula::sum_modulo_256>(cases, "uint8 + uint8", 0);
  add_one_type<std::int64_t, formula::common_bits>(cases, "int64 & int64", 0);
  add_one_type<twin::half, formula::sum>(cases, "half + half", half_step);
  add_one_type<twin::bfloat16, formula::product>(cases, "bfloat16 * bfloat16", bfloat16_step);

  const auto halves = random_operand<twin::half>(2);
  const matrix<twin::half> out(a.shape());
  add_case(cases, "cast float32 to half", bytes_of(a), out, formula::same, a, a, half_step / 2,
           [&] { twin::cast_into(out, a); });
  add_case(cases, "exp of half", bytes_of(halves), out, formula::exponential, halves, halves,
           half_step, [&] { twin::exp_into(out, halves); });
}

void broadcasts(report& out) {
  const twin::use gpu(twin::device::cuda());
  copy_sweep cases("maths/broadcast", 0.8, 0.95);
  const auto a = random_operand<float>(1);
  add_broadcasts(cases, a);
  add_promotions(cases, a);
  add_choices(cases, a);
  add_other_types(cases, a);
  cases.publish(out, "Broadcasting and promotion, 8192 x 8192");
}

const registration broadcast_row("maths/broadcast", needs::gpu, broadcasts);

}  // namespace

}  // namespace bench
