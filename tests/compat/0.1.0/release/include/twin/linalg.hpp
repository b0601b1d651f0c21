#pragma once
#include <complex>
#include <twin/array.hpp>
#include <twin/detail/linalg_core.hpp>
#include <type_traits>
#include <utility>
namespace twin {
template <class T>
concept product_element = detail::number<T>;
template <class T>
concept solver_element = detail::inexact_number<T>;
template <product_element A, int RankA, detail::linalg::input_of<A> B, int RankB>
  requires detail::linalg::vector_or_matrix<RankA> && detail::linalg::vector_or_matrix<RankB>
[[nodiscard]] array<std::remove_const_t<A>, RankA + RankB - 2> dot(
    const array<A, RankA>& a, const array<B, RankB>& b, const place& at = current_place(),
    source_line where = source_line()) {
  return array<std::remove_const_t<A>, RankA + RankB - 2>(
      detail::linalg::multiply(a.ref(), b.ref(), {"twin::dot", at, where}));
}
template <detail::writable_number T, detail::linalg::input_of<T> A, int RankA,
          detail::linalg::input_of<T> B, int RankB>
  requires detail::linalg::vector_or_matrix<RankA> && detail::linalg::vector_or_matrix<RankB>
void dot_into(const array<T, RankA + RankB - 2>& out, const array<A, RankA>& a,
              const array<B, RankB>& b, const place& at = current_place(),
              source_line where = source_line()) {
  detail::linalg::multiply_into(out.ref(), {a.ref(), b.ref()}, {"twin::dot_into", at, where});
}
template <product_element X, detail::linalg::input_of<X> Y>
[[nodiscard]] scalar<std::remove_const_t<X>> vdot(const vector<X>& x, const vector<Y>& y,
                                                  const place& at = current_place(),
                                                  source_line where = source_line()) {
  scalar<std::remove_const_t<X>> out(where);
  detail::linalg::vdot_into(out.ref(), x.ref(), y.ref(), {"twin::vdot", at, where});
  return out;
}
template <detail::writable_number T, detail::linalg::input_of<T> X, detail::linalg::input_of<T> Y>
void vdot_into(const scalar<T>& out, const vector<X>& x, const vector<Y>& y,
               const place& at = current_place(), source_line where = source_line()) {
  detail::linalg::vdot_into(out.ref(), x.ref(), y.ref(), {"twin::vdot_into", at, where});
}
template <detail::writable_number T, detail::linalg::input_of<T> A, int RankA,
          detail::linalg::input_of<T> B, int RankB>
  requires detail::linalg::vector_or_matrix<RankA> && detail::linalg::vector_or_matrix<RankB>
void gemm(std::type_identity_t<T> alpha, const array<A, RankA>& a, const array<B, RankB>& b,
          std::type_identity_t<T> beta, const array<T, RankA + RankB - 2>& c,
          const place& at = current_place(), source_line where = source_line()) {
  detail::linalg::multiply_into(c.ref(), {a.ref(), b.ref(), &alpha, &beta},
                                {"twin::gemm", at, where});
}
template <detail::writable_number T, detail::linalg::input_of<T> X, int Rank>
  requires detail::linalg::vector_or_matrix<Rank>
void axpy(std::type_identity_t<T> alpha, const array<X, Rank>& x, const array<T, Rank>& y,
          const place& at = current_place(), source_line where = source_line()) {
  detail::linalg::axpy(&alpha, x.ref(), y.ref(), {"twin::axpy", at, where});
}
template <detail::writable_number T, detail::linalg::input_of<T> Alpha,
          detail::linalg::input_of<T> X, int Rank>
  requires detail::linalg::vector_or_matrix<Rank>
void axpy(const scalar<Alpha>& alpha, const array<X, Rank>& x, const array<T, Rank>& y,
          const place& at = current_place(), source_line where = source_line()) {
  detail::linalg::axpy(alpha.ref(), x.ref(), y.ref(), {"twin::axpy", at, where});
}
template <class T>
struct signed_logarithm {
  T sign;  ///< 1 or -1; for a complex matrix, a number of magnitude 1.
  double log_abs;
};
template <detail::linalg::floating T>
class lu_factors {
 public:
  explicit lu_factors(detail::linalg::factorisation untyped) noexcept : lu_(std::move(untyped)) {}
  lu_factors(const lu_factors&) = default;
  lu_factors& operator=(const lu_factors&) = default;
  ~lu_factors() = default;
  [[nodiscard]] index order() const noexcept { return lu_.factors->elements.extents[0]; }
  template <detail::linalg::input_of<T> B, int Rank>
    requires detail::linalg::vector_or_matrix<Rank>
  [[nodiscard]] array<T, Rank> solve(const array<B, Rank>& b, const place& at = current_place(),
                                     source_line where = source_line()) const {
    return array<T, Rank>(
        detail::linalg::solve(nullptr, lu_, b.ref(), {"twin::lu_factors::solve", at, where}));
  }
  template <detail::linalg::input_of<T> B, int Rank>
    requires detail::linalg::vector_or_matrix<Rank>
  void solve_into(const array<T, Rank>& out, const array<B, Rank>& b,
                  const place& at = current_place(), source_line where = source_line()) const {
    detail::linalg::solve(out.ref(), lu_, b.ref(), {"twin::lu_factors::solve_into", at, where});
  }
  [[nodiscard]] matrix<T> inverse(const place& at = current_place(),
                                  source_line where = source_line()) const {
    return matrix<T>(
        detail::linalg::solve(nullptr, lu_, nullptr, {"twin::lu_factors::inverse", at, where}));
  }
  [[nodiscard]] double rcond(const place& at = current_place(),
                             source_line where = source_line()) const {
    return detail::linalg::rcond(lu_, {"twin::lu_factors::rcond", at, where});
  }
  [[nodiscard]] signed_logarithm<T> log_determinant(const place& at = current_place(),
                                                    source_line where = source_line()) const {
    const auto [sign, log_abs] =
        detail::linalg::log_determinant(lu_, {"twin::lu_factors::log_determinant", at, where});
    if constexpr (detail::is_complex<T>) {
      return {static_cast<T>(sign), log_abs};
    } else {
      return {static_cast<T>(sign.real()), log_abs};
    }
  }
 private:
  detail::linalg::factorisation lu_;
};
template <solver_element A>
[[nodiscard]] lu_factors<std::remove_const_t<A>> lu(const matrix<A>& a,
                                                    const place& at = current_place(),
                                                    source_line where = source_line()) {
  return lu_factors<std::remove_const_t<A>>(
      detail::linalg::factorise(a.ref(), {"twin::lu", at, where}));
}
template <solver_element A, detail::linalg::input_of<A> B, int Rank>
  requires detail::linalg::vector_or_matrix<Rank>
[[nodiscard]] array<std::remove_const_t<A>, Rank> solve(const matrix<A>& a, const array<B, Rank>& b,
                                                        const place& at = current_place(),
                                                        source_line where = source_line()) {
  return array<std::remove_const_t<A>, Rank>(
      detail::linalg::solve(nullptr, a.ref(), b.ref(), {"twin::solve", at, where}));
}
template <detail::linalg::floating T, detail::linalg::input_of<T> A, detail::linalg::input_of<T> B,
          int Rank>
  requires detail::linalg::vector_or_matrix<Rank>
void solve_into(const array<T, Rank>& out, const matrix<A>& a, const array<B, Rank>& b,
                const place& at = current_place(), source_line where = source_line()) {
  detail::linalg::solve(out.ref(), a.ref(), b.ref(), {"twin::solve_into", at, where});
}
template <solver_element A>
[[nodiscard]] matrix<std::remove_const_t<A>> inverse(const matrix<A>& a,
                                                     const place& at = current_place(),
                                                     source_line where = source_line()) {
  return matrix<std::remove_const_t<A>>(
      detail::linalg::solve(nullptr, a.ref(), nullptr, {"twin::inverse", at, where}));
}
template <detail::linalg::floating T, detail::linalg::input_of<T> A>
void inverse_into(const matrix<T>& out, const matrix<A>& a, const place& at = current_place(),
                  source_line where = source_line()) {
  detail::linalg::solve(out.ref(), a.ref(), nullptr, {"twin::inverse_into", at, where});
}
}  // namespace twin
