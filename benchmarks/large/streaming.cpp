// Maths on one array of four times the memory budget. Each run starts with everything on the host,
// and ends when the result is there, so nothing that an earlier run left on the GPU helps.

#include <unistd.h>

#include <numeric>
#include <twin/twin.hpp>

#include "harness/bench.hpp"
#include "harness/cuda.hpp"
#include "large/values.hpp"
#include "linalg/cublas.hpp"

namespace bench::large {

namespace {

using twin::index;
using twin::range;
using matrix = twin::matrix<double>;

constexpr index budget = 8 * gib;
constexpr index order = 65536;
constexpr index array_bytes = order * order * index{sizeof(double)};
static_assert(array_bytes == 4 * budget);

/// Calls `use` with the host's elements. If it may write them, the GPU's are out of date after.
template <class Use>
auto reading(const matrix& a, const Use& use) {
  const auto scope = a.read(twin::host);
  return use(scope.data());
}
template <class Use>
void writing(const matrix& a, const Use& use) {
  const auto scope = a.read_write(twin::host);
  use(scope.data());
}

void leave_on_host(const matrix& a) { a.read_write(twin::host).close(); }

void fill_randomly(const matrix& a, word seed) {
  const auto scope = a.overwrite(twin::host);
  double* const values = scope.data();
  for_each(a.size(), [=](index i) { values[i] = random_double(i, seed); });
}

/// The link alone: so many bytes up and down at once, from and to pinned memory.
class link_alone {
 public:
  contender moving(index up, index down) const {
    return {.name = down > 0 ? "the link, both ways at once" : "the link, one way",
            .prepare =
                [this] {
                  fill_on_host(pinned_.get(), {words}, 1);
                  fill_on_device(device_.get() + words, {words}, 2);
                },
            .run =
                [this, up, down] {
                  for (index done = 0; done < up; done += chunk) {
                    check(cudaMemcpyAsync(device_.get(), pinned_.get(), chunk, cudaMemcpyDefault,
                                          up_.get()));
                    if (done >= down) continue;
                    check(cudaMemcpyAsync(pinned_.get() + words, device_.get() + words, chunk,
                                          cudaMemcpyDefault, down_.get()));
                  }
                  finish(up_.get());
                  finish(down_.get());
                },
            .check =
                [this, down] {
                  return matches_on_device(device_.get(), {words}, 1) &&
                         (down == 0 || matches_on_host(pinned_.get() + words, {words}, 2));
                }};
  }

 private:
  /// More than the host's caches hold.
  static constexpr index chunk = gib;
  static constexpr index words = chunk / word_size;

  cuda_memory<word> pinned_ = pinned_memory<word>(2 * words);
  cuda_memory<word> device_ = device_memory<word>(2 * words);
  cuda_stream up_ = non_blocking_stream();
  cuda_stream down_ = non_blocking_stream();
};

row row_of(const char* name, const char* title, index bytes) {
  return {.name = name, .title = title, .must = 0.8, .aim = 0.95, .bytes = bytes, .repeats = 3};
}

result sum(const matrix& a, const link_alone& link) {
  std::vector<double> rows(order);
  reading(a, [&](const double* x) {
    for_each(order,
             [&](index i) { rows[i] = std::reduce(x + i * order, x + (i + 1) * order, 0.0); });
  });
  const double expected = std::reduce(rows.begin(), rows.end());
  double found = 0;
  return measure(row_of("large/sum", "Sum of 32 GiB, with a budget of 8 GiB", array_bytes),
                 {.prepare = [&] { leave_on_host(a); },
                  .run = [&] { found = twin::sum(a).get(); },
                  .check = [&] { return found == expected; }},
                 {link.moving(array_bytes, 0)});
}

/// `m x`, for a row-major matrix with as many columns as `x` has elements.
std::vector<double> times(const double* m, index rows, const std::vector<double>& x) {
  std::vector<double> y(rows);
  for_each(rows, [&](index i) {
    y[i] = std::transform_reduce(x.begin(), x.end(), m + i * std::ssize(x), 0.0);
  });
  return y;
}

result product(const matrix& a) {
  constexpr index columns = order / 4;
  const matrix b({order, columns});
  const matrix c({order, columns});
  b.pin(twin::current_place());
  c.pin(twin::current_place());
  fill_randomly(b, 2);

  // Freivalds's check of the first `rows` of a result, for `b` times `sign`: c x = a (b x).
  const std::vector<double> x = linalg::random_values<double>(columns, 3);
  const std::vector<double> bx = reading(b, [&](const double* m) { return times(m, order, x); });
  const std::vector<double> abx = reading(a, [&](const double* m) { return times(m, order, bx); });
  const auto is_right = [&](const double* found, index rows, double sign) {
    const std::vector<double> cx = times(found, rows, x);
    return for_all(rows, [&](index i) { return std::abs(cx[i] - sign * abx[i]) < 1e-6; });
  };

  // cuBLAS multiplies a quarter of `a` four times, all of it resident.
  constexpr index rows = order / 4;
  const auto left = device_memory<double>(rows * order);
  const auto right = device_memory<double>(order * columns);
  const auto out = device_memory<double>(rows * columns);
  for (const auto& [from, to] : {std::pair(&a, left.get()), std::pair(&b, right.get())}) {
    const auto scope = from->read(twin::host);
    check(cudaMemcpy(to, scope.data(), rows * order * sizeof(double), cudaMemcpyDefault));
  }
  const auto handle = linalg::cublas_handle();

  // Each run has another result, so that the last cannot pass with an earlier one's blocks.
  double sign = 1;
  const auto negate_b = [&] {
    writing(b, [&](double* m) { for_each(b.size(), [=](index i) { m[i] = -m[i]; }); });
    sign = -sign;
    leave_on_host(a);
  };
  row what = row_of("large/product", "That array times 65536 x 16384, float64", 0);
  what.repeats = 2;
  return measure(
      what,
      {.prepare = negate_b,
       .run =
           [&] {
             twin::dot_into(c, a, b);
             c.read(twin::host).close();
           },
       .check =
           [&] { return reading(c, [&](const double* m) { return is_right(m, order, sign); }); }},
      {{.name = "cuBLAS on resident data",
        .run =
            [&] {
              for (index done = 0; done < order; done += rows) {
                linalg::cublas_product<double>(handle.get(), rows, order, columns, left.get(),
                                               right.get(), out.get());
              }
              finish();
            },
        .check =
            [&] {
              const auto found = std::make_unique_for_overwrite<double[]>(rows * columns);
              check(cudaMemcpy(found.get(), out.get(), rows * columns * sizeof(double),
                               cudaMemcpyDefault));
              return is_right(found.get(), rows, 1);
            },
        .repeats = 1}});
}

/// It must come while `a` still has the values of seed 1.
result elementwise(const matrix& a, const link_alone& link) {
  double scale = 1;
  return measure(row_of("large/elementwise", "Scaling that array in place", 2 * array_bytes),
                 {.prepare =
                      [&] {
                        leave_on_host(a);
                        scale *= -0.5;
                      },
                  .run =
                      [&] {
                        a *= -0.5;
                        a.read(twin::host).close();
                      },
                  .check =
                      [&] {
                        return reading(a, [&](const double* x) {
                          return for_all(a.size(), [=](index i) {
                            return x[i] == random_double(i, 1) * scale;
                          });
                        });
                      }},
                 {link.moving(array_bytes, array_bytes)});
}

result stencil(const matrix& a, const link_alone& link) {
  constexpr index half = order / 2;
  const auto inner = [&](index down, index across) {
    return a.slice(range{1 + down, half - 1 + down}, range{1 + across, order - 1 + across});
  };
  const auto is_right = [&](const double* x) {
    return for_all(half - 2, [=](index i) {
      bool same = true;
      for (const double* p = x + (i + 1) * order + 1; p < x + (i + 2) * order - 1; ++p) {
        same &= p[half * order] == (p[-order] + p[order] + p[-1] + p[1]) * 0.25;
      }
      return same;
    });
  };
  // Each run has another result in every row.
  const auto change_input = [](double* x) {
    for_each(half, [=](index i) { x[i * order + 1 + pattern(i, 4) % (order - 2)] += 1; });
  };
  return measure(
      row_of("large/stencil", "A five-point stencil from one half of it to the other", array_bytes),
      {.prepare = [&] { writing(a, change_input); },
       .run =
           [&] {
             twin::copy((inner(-1, 0) + inner(1, 0) + inner(0, -1) + inner(0, 1)) * 0.25,
                        inner(half, 0));
             a.read(twin::host).close();
           },
       .check = [&] { return reading(a, is_right); }},
      {link.moving(array_bytes / 2, array_bytes / 2)});
}

void add_maths(report& out) {
  const matrix a({order, order});
  a.pin(twin::current_place());
  fill_randomly(a, 1);
  const link_alone link;
  if (out.wants("large/sum")) out.add(sum(a, link));
  if (out.wants("large/product")) out.add(product(a));
  if (out.wants("large/elementwise")) out.add(elementwise(a, link));
  if (out.wants("large/stencil")) out.add(stencil(a, link));
}

void streaming(report& out) {
  const auto gpu = twin::device::cuda();
  const twin::use guard(gpu);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) < 64 * gib || total < 32 * gib) {
    out.skip("large", "it needs 64 GiB on the host and 32 GiB on the GPU");
    return;
  }
  const std::shared_ptr<void> restore(
      nullptr, [gpu, old = twin::memory_budget(gpu), pinned = twin::pinned_memory_limit()](void*) {
        twin::set_memory_budget(gpu, old);
        twin::set_pinned_memory_limit(pinned);
      });
  twin::set_memory_budget(gpu, budget);
  twin::set_pinned_memory_limit(std::max<index>(twin::pinned_memory_limit(), 50 * gib));
  add_maths(out);
}

const registration streaming_rows("large", needs::gpu, streaming);

}  // namespace

}  // namespace bench::large
