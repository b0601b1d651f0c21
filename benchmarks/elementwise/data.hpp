#pragma once

// Random data on the GPU, and plain kernels that check results without twinarray's operations.

#include <complex>
#include <cstdint>
#include <twin/twin.hpp>

namespace bench {

inline constexpr twin::index gibibyte = twin::index{1} << 30;

/// A matrix in the memory of the GPU. Its integers have 1, 4 or 8 bytes, and only those of 1 byte
/// may be unsigned.
struct numbers {
  void* data;
  twin::detail::element_type type;
  twin::index rows;
  twin::index columns;
  twin::index row_stride;
  twin::index column_stride;

  template <class T>
  static numbers of(T* dense, twin::index count) {
    return {dense, twin::detail::number_type_of<T>, 1, count, count, 1};
  }

  /// Valid while the array stays on the GPU.
  template <class T>
  static numbers of(const twin::matrix<T>& a) {
    const auto scope = a.read_write();
    const auto view = scope.view();
    return {view.data(),    twin::detail::number_type_of<T>,
            view.extent(0), view.extent(1),
            view.stride(0), view.stride(1)};
  }

  /// The same with a single row or column repeated, to the shape of `other`.
  [[nodiscard]] numbers broadcast_like(const numbers& other) const {
    return {data,
            type,
            other.rows,
            other.columns,
            rows == 1 ? 0 : row_stride,
            columns == 1 ? 0 : column_stride};
  }
};

/// Reals between -1 and 1, and integers of up to `integer_bits` bits.
void randomise(const numbers& target, std::uint64_t seed, int integer_bits);

/// 1 GiB of random values on the GPU. Integers are small enough for their sums to be exact doubles.
template <class T>
twin::matrix<T> random_matrix(std::uint64_t seed) {
  constexpr twin::index rows = 16384;
  twin::matrix<T> result({rows, gibibyte / rows / twin::index{sizeof(T)}});
  randomise(numbers::of(result), seed, 4);
  return result;
}

enum class formula : std::uint8_t {
  same,
  sum,
  sum_modulo_256,
  difference,
  product,
  quotient,
  doubled,
  exponential,
  modulus,
  is_greater,
  maximum,
  common_bits,  ///< Of integers that a double holds exactly.
};

/// Whether each element of `found` is within `tolerance`, relatively, of the formula's value. A
/// half may also be off by the least subnormal.
bool follows(const numbers& found, formula what, const numbers& a, const numbers& b,
             double tolerance);

struct totals {
  double real;
  double imaginary;
  double moduli;
  double squares;
  unsigned long long fingerprint;  ///< The same for any order of the same values.
  unsigned long long descents;     ///< How many values are less than the one before.
};

totals totals_of(const numbers& a);

/// Whether each element of `found` is within `slack` of the one before plus that of `a`.
bool accumulates(const numbers& found, const numbers& a, double slack);

}  // namespace bench
