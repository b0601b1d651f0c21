#include <cuda/std/complex>

#include "elementwise/data.hpp"
#include "elementwise/plain_kernels.cuh"
#include "harness/cuda.hpp"

namespace bench {

namespace {

using twin::index;
using kind = twin::detail::element_kind;
using number = cuda::std::complex<double>;

__device__ std::uint64_t mixed(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

/// Calls `use` on element `i`, in row-major order; or on both its parts, with 0 and 1.
template <class Use>
__device__ void visit(const numbers& a, index i, Use use) {
  const index at = i / a.columns * a.row_stride + i % a.columns * a.column_stride;
  const auto is = [&](kind wanted, index size) {
    return a.type.kind == wanted && a.type.size == size;
  };
  if (is(kind::boolean, 1) || is(kind::unsigned_integer, 1)) {
    use(static_cast<std::uint8_t*>(a.data)[at], 0);
  }
  if (is(kind::signed_integer, 1)) use(static_cast<std::int8_t*>(a.data)[at], 0);
  if (is(kind::signed_integer, 4)) use(static_cast<std::int32_t*>(a.data)[at], 0);
  if (is(kind::signed_integer, 8)) use(static_cast<std::int64_t*>(a.data)[at], 0);
  if (is(kind::brain_float, 2)) use(static_cast<twin::bfloat16*>(a.data)[at], 0);
  if (is(kind::real, 2)) use(static_cast<twin::half*>(a.data)[at], 0);
  if (is(kind::real, 4)) use(static_cast<float*>(a.data)[at], 0);
  if (is(kind::real, 8)) use(static_cast<double*>(a.data)[at], 0);
  for (int part = 0; part < 2; ++part) {
    if (is(kind::complex, 8)) use(static_cast<float*>(a.data)[2 * at + part], part);
    if (is(kind::complex, 16)) use(static_cast<double*>(a.data)[2 * at + part], part);
  }
}

__device__ __noinline__ number load(const numbers& a, index i) {
  double parts[2] = {};
  visit(a, i, [&](auto x, int part) { parts[part] = static_cast<double>(x); });
  return {parts[0], parts[1]};
}

template <class Use>
__device__ void for_each(const numbers& a, Use use) {
  for_each_below(a.rows * a.columns, use);
}

__global__ void randomise_kernel(numbers target, std::uint64_t seed, int integer_bits) {
  for_each(target, [&](index i) {
    visit(target, i, [&]<class T>(T& x, int part) {
      const auto bits = static_cast<std::int64_t>(mixed(mixed(seed) + 2 * i + part));
      x = std::is_integral_v<T> ? T(bits >> (64 - integer_bits)) : T(bits * 0x1p-63);
    });
  });
}

__device__ bool takes_two(formula what) {
  return what != formula::same && what != formula::doubled && what != formula::exponential &&
         what != formula::modulus;
}

__global__ void follows_kernel(numbers found, formula what, numbers a, numbers b, double tolerance,
                               bool* failed) {
  const double slack = found.type.kind == kind::real && found.type.size == 2 ? 0x1p-24 : 0;
  for_each(found, [&](index i) {
    number x = load(a, i);
    const number y = takes_two(what) ? load(b, i) : number();
    if (what == formula::sum) x += y;
    if (what == formula::sum_modulo_256) x = fmod(x.real() + y.real(), 256.0);
    if (what == formula::difference) x -= y;
    if (what == formula::product) x *= y;
    if (what == formula::quotient) x /= y;
    if (what == formula::doubled) x *= 2.0;
    if (what == formula::exponential) x = exp(x.real());
    if (what == formula::modulus) x = abs(x);
    if (what == formula::is_greater) x = x.real() > y.real() ? 1.0 : 0.0;
    if (what == formula::maximum) x = fmax(x.real(), y.real());
    if (what == formula::common_bits) {
      x = static_cast<double>(static_cast<index>(x.real()) & static_cast<index>(y.real()));
    }
    if (!(abs(load(found, i) - x) <= tolerance * abs(x) + slack)) *failed = true;
  });
}

__global__ void accumulates_kernel(numbers found, numbers a, double slack, bool* failed) {
  for_each(found, [&](index i) {
    const number before = i == 0 ? number() : load(found, i - 1);
    if (!(abs(load(found, i) - before - load(a, i)) <= slack)) *failed = true;
  });
}

__global__ void totals_kernel(numbers a, totals* all) {
  totals mine{};
  for_each(a, [&](index i) {
    const number x = load(a, i);
    mine.real += x.real();
    mine.imaginary += x.imag();
    mine.moduli += abs(x);
    mine.squares += norm(x);
    mine.fingerprint += mixed(__double_as_longlong(x.real()));
    mine.descents += i > 0 && x.real() < load(a, i - 1).real();
  });
  atomicAdd(&all->real, mine.real);
  atomicAdd(&all->imaginary, mine.imaginary);
  atomicAdd(&all->moduli, mine.moduli);
  atomicAdd(&all->squares, mine.squares);
  atomicAdd(&all->fingerprint, mine.fingerprint);
  atomicAdd(&all->descents, mine.descents);
}

}  // namespace

void randomise(const numbers& target, std::uint64_t seed, int integer_bits) {
  randomise_kernel<<<blocks, threads>>>(target, seed, integer_bits);
  finish();
}

bool follows(const numbers& found, formula what, const numbers& a, const numbers& b,
             double tolerance) {
  return !result_of<bool>(follows_kernel, found, what, a, b, tolerance);
}

totals totals_of(const numbers& a) { return result_of<totals>(totals_kernel, a); }

bool accumulates(const numbers& found, const numbers& a, double slack) {
  return !result_of<bool>(accumulates_kernel, found, a, slack);
}

}  // namespace bench
