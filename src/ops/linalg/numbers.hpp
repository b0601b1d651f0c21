#pragma once

// The six element types as kernels see them. Integers are unsigned, so that they wrap around, and
// complex numbers use the schoolbook product of BLAS on every device.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <twin/attributes.hpp>
#include <twin/detail/element_type.hpp>

namespace twin::detail::linalg {

/// It must not be an aggregate: in `c ? T{x} : y`, nvcc 13.0 leaves the members of an aggregate
/// that the braces omit uninitialised, unless `x` is a constant.
template <class Real>
struct complex_of {
  Real re;
  Real im;

  complex_of() = default;
  TWIN_KERNEL constexpr explicit complex_of(Real real) noexcept : re(real), im(0) {}
  TWIN_KERNEL constexpr complex_of(Real real, Real imaginary) noexcept : re(real), im(imaginary) {}

  friend TWIN_KERNEL complex_of operator+(complex_of a, complex_of b) noexcept {
    return {a.re + b.re, a.im + b.im};
  }
  friend TWIN_KERNEL complex_of operator*(complex_of a, complex_of b) noexcept {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend TWIN_KERNEL bool operator==(complex_of a, complex_of b) noexcept {
    return a.re == b.re && a.im == b.im;
  }
};

template <class T>
TWIN_KERNEL T conjugate_if(bool /*wanted*/, T x) noexcept {
  return x;
}
template <class Real>
TWIN_KERNEL complex_of<Real> conjugate_if(bool wanted, complex_of<Real> x) noexcept {
  return {x.re, wanted ? -x.im : x.im};
}

TWIN_KERNEL inline double magnitude(double x) noexcept { return fabs(x); }
template <class Real>
TWIN_KERNEL double magnitude(complex_of<Real> x) noexcept {
  return ::hypot(static_cast<double>(x.re), static_cast<double>(x.im));
}

/// `factor * x`. A factor of one changes nothing, even where x is a complex infinity.
template <class T>
TWIN_KERNEL T scaled(T factor, T x) noexcept {
  return factor == T{1} ? x : factor * x;
}

/// Sets `y` to `term + beta * y`, without reading it if beta is zero.
template <class T>
TWIN_KERNEL void blend(T& y, T term, T beta) noexcept {
  y = beta == T{} ? term : term + scaled(beta, y);
}

constexpr bool is_integer(element_type type) noexcept {
  return type.kind == element_kind::signed_integer;
}

// Each calls `use(T{})` with the kernels' type for `type`, which the caller has checked.

template <class Use>
auto with_integer(element_type type, const Use& use) {
  return type.size == 4 ? use(std::uint32_t{}) : use(std::uint64_t{});
}

template <class Use>
auto with_floating(element_type type, const Use& use) {
  if (type.kind == element_kind::real) return type.size == 4 ? use(float{}) : use(double{});
  return type.size == 8 ? use(complex_of<float>{}) : use(complex_of<double>{});
}

template <class Use>
auto with_number(element_type type, const Use& use) {
  return is_integer(type) ? with_integer(type, use) : with_floating(type, use);
}

/// One number of any of the six types. At first it is zero.
class coefficient {
 public:
  coefficient() = default;
  coefficient(element_type type, const void* value) noexcept {
    std::memcpy(bytes_, value, static_cast<std::size_t>(type.size));
  }

  static coefficient one(element_type type) noexcept {
    return with_number(type, [&]<class T>(T) {
      const T value{1};
      return coefficient(type, &value);
    });
  }

  template <class T>
  [[nodiscard]] T as() const noexcept {
    T value;
    std::memcpy(&value, bytes_, sizeof value);
    return value;
  }

  [[nodiscard]] bool is_zero(element_type type) const noexcept {
    return with_number(type, [&]<class T>(T zero) { return as<T>() == zero; });
  }

  [[nodiscard]] const void* data() const noexcept { return bytes_; }

 private:
  alignas(16) std::byte bytes_[16]{};
};

}  // namespace twin::detail::linalg
