// Elementwise functions, reductions and transposition of 1 GiB, each beside a copy within the
// device that reads and writes as many bytes.

#include <cmath>
#include <string>
#include <utility>

#include "elementwise/copy_sweep.hpp"
#include "elementwise/data.hpp"
#include "harness/bench.hpp"
#include "harness/cuda.hpp"

namespace bench {

namespace {

using twin::index;

class sweep : public copy_sweep {
 public:
  explicit sweep(std::string name) : copy_sweep(std::move(name), 0.8, 0.95) {}

  using copy_sweep::add;

  /// A case that leaves `what` of `a` and `b` in `out`.
  template <class Out, class In>
  void add(const std::string& label, const twin::matrix<Out>& out, formula what,
           const twin::matrix<In>& a, const twin::matrix<In>& b, const std::function<void()>& run) {
    const index inputs = what == formula::sum || what == formula::quotient ? 2 : 1;
    const double tolerance = 4 * std::numeric_limits<decltype(std::abs(Out()))>::epsilon();
    add(label + ", " + a.info().type, a.size() * (inputs * index{sizeof(In)} + index{sizeof(Out)}),
        {.prepare = [&] { out.fill(99), finish(); },
         .run = run,
         .check =
             [&] {
               return follows(numbers::of(out), what, numbers::of(a), numbers::of(b), tolerance);
             }});
  }
};

void for_each_type(auto use) {
  use(std::int32_t());
  use(std::int64_t());
  use(float());
  use(double());
  use(std::complex<float>());
  use(std::complex<double>());
}

void float_cases(sweep& cases, const twin::matrix<float>& a, const twin::matrix<float>& b,
                 twin::matrix<float>& c) {
  cases.add("c = a + b", c, formula::sum, a, b, [&] { (c = a + b).prefetch(); });
  const twin::matrix<double> wide(a.shape());
  cases.add("cast to float64", wide, formula::same, a, a, [&] { twin::cast_into(wide, a); });
  const twin::range rows(1, a.extent(0) - 1);
  const auto left = a.slice(rows, twin::range(0, a.extent(1) - 2));
  const auto right = b.slice(rows, twin::range(2, a.extent(1)));
  const auto inside = c.slice(rows, twin::range(1, a.extent(1) - 1));
  cases.add("add shifted slices", inside, formula::sum, left, right,
            [&] { twin::add_into(inside, left, right); });
}

void elementwise(report& out) {
  const twin::use gpu(twin::device::cuda());
  sweep cases("elementwise");
  for_each_type([&]<class T>(T) {
    const auto a = random_matrix<T>(1);
    const auto b = random_matrix<T>(2);
    twin::matrix<T> c(a.shape());
    const auto two = twin::scalar<T>::from(2, twin::current_place());
    cases.add("add", c, formula::sum, a, b, [&] { twin::add_into(c, a, b); });
    cases.add("scale", c, formula::doubled, a, a, [&] { twin::multiply_into(c, a, two); });
    if constexpr (!std::is_integral_v<T>) {
      cases.add("divide", c, formula::quotient, a, b, [&] { twin::divide_into(c, a, b); });
    }
    if constexpr (std::is_floating_point_v<T>) {
      cases.add("exp", c, formula::exponential, a, a, [&] { twin::exp_into(c, a); });
    } else if constexpr (!std::is_integral_v<T>) {
      const twin::matrix<typename T::value_type> sizes(a.shape());
      cases.add("abs", sizes, formula::modulus, a, a, [&] { twin::abs_into(sizes, a); });
    }
    if constexpr (std::is_same_v<T, float>) float_cases(cases, a, b, c);
  });
  cases.publish(out, "Elementwise functions of 1 GiB");
}

void transposition(report& out) {
  const twin::use gpu(twin::device::cuda());
  sweep cases("transpose");
  const auto add = [&]<class T>(const std::string& label, const twin::matrix<T>& a) {
    const auto turned = a.transposed();
    const twin::matrix<T> c(turned.shape());
    cases.add(label, c, formula::same, turned, turned, [&] { twin::transpose_into(c, a); });
  };
  add("whole", random_matrix<float>(1));
  add("odd slice", random_matrix<float>(1).slice(twin::range(0, 16001), twin::range(1, 16384)));
  add("whole", random_matrix<double>(1));
  add("whole", random_matrix<std::complex<double>>(1));
  cases.publish(out, "Transposition of 1 GiB");
}

void reductions(report& out) {
  const twin::use gpu(twin::device::cuda());
  sweep cases("reduce");
  for_each_type([&]<class T>(T) {
    const auto a = random_matrix<T>(1);
    a.set(9000, 77, T(-50));
    const std::complex<double> planted = 9000 * a.extent(1) + 77;
    const totals all = totals_of(numbers::of(a));
    const auto add = [&](const std::string& label, std::complex<double> expected, double tolerance,
                         auto reduce) {
      decltype(reduce()) found;
      cases.add(label + ", " + a.info().type, gibibyte,
                {.run = [&] { found = reduce(); },
                 .check =
                     [&] {
                       return std::abs(std::complex<double>(found.get()) - expected) <=
                              tolerance * std::abs(expected);
                     }});
    };
    add("sum", {all.real, all.imaginary}, 1e-6, [&] { return twin::sum(a); });
    add("abs_sum", all.moduli, 1e-6, [&] { return twin::abs_sum(a); });
    add("norm", std::sqrt(all.squares), 1e-6, [&] { return twin::norm(a); });
    add("abs_argmax", planted, 0, [&] { return twin::abs_argmax(a); });
    if constexpr (std::is_arithmetic_v<T>) {
      add("argmin", planted, 0, [&] { return twin::argmin(a); });
    }
  });
  cases.publish(out, "Reductions of 1 GiB");
}

const registration elementwise_row("elementwise", needs::gpu, elementwise);
const registration reduction_row("reduce", needs::gpu, reductions);
const registration transposition_row("transpose", needs::gpu, transposition);

}  // namespace

}  // namespace bench
