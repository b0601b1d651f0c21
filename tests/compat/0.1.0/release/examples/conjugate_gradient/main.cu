// Solves Poisson's equation on a square grid by conjugate gradients. The operator is a kernel of
// our own, and the rest is twinarray's maths. Step lengths stay on the device as twin::scalars, so
// the host waits once in each iteration: for the residual, to know when to stop.
//
//   conjugate_gradient [points along an edge]

#include <charconv>
#include <cmath>
#include <iostream>
#include <random>
#include <string_view>
#include <twin/elementwise.hpp>
#include <twin/linalg.hpp>
#include <twin/reductions.hpp>
#include <twin/twin.hpp>

namespace {

using twin::index;
using field = twin::vector<double>;

/// `out = A u` for the five-point Laplacian on an n x n grid, with zeros outside it.
void apply_laplacian(const field& out, const field& u, index n) {
  const auto reading = u.reshape(n, n).read();
  const auto writing = out.reshape(n, n).overwrite();
  const auto from = reading.view();
  const auto to = writing.view();
  twin::launch(writing.place(), {n, n}, [=] TWIN_KERNEL(index i, index j) {
    to(i, j) = 4 * from(i, j) - (i > 0 ? from(i - 1, j) : 0) - (i + 1 < n ? from(i + 1, j) : 0) -
               (j > 0 ? from(i, j - 1) : 0) - (j + 1 < n ? from(i, j + 1) : 0);
  });
}

/// Improves `x`, which starts at zero, until |b - A x| is 1e-10 |b|. Returns the iterations taken.
index conjugate_gradient(const field& x, const field& b, index n) {
  const field residual = b.clone();
  const field direction = b.clone();
  const field image(b.size());
  twin::scalar<double> squared = twin::dot(residual, residual);
  const twin::scalar<double> goal = squared * 1e-20;

  for (index iteration = 1;; ++iteration) {
    apply_laplacian(image, direction, n);
    const twin::scalar<double> step = squared / twin::dot(direction, image);
    twin::axpy(step, direction, x);
    twin::axpy(-step, image, residual);

    const twin::scalar<double> next = twin::dot(residual, residual);
    twin::multiply_into(direction, direction, next / squared);
    twin::add_into(direction, direction, residual);
    squared = next;
    if ((squared - goal).get() <= 0 || iteration == b.size()) return iteration;
  }
}

/// Solves for a right-hand side that is made from a known solution, and checks the result.
bool run(index n) {
  const field expected(n * n);
  {
    const auto values = expected.overwrite(twin::host);
    std::mt19937 random(1);
    for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  }
  const field b(n * n);
  apply_laplacian(b, expected, n);

  const field x(n * n);
  const twin::transfer_stats before = twin::stats();
  const index iterations = conjugate_gradient(x, b, n);
  const twin::transfer_stats used = twin::stats() - before;

  const double error = (twin::norm(x - expected) / twin::norm(expected)).get();
  std::cout << n << " x " << n << " on " << twin::current_place().name() << ": " << iterations
            << " iterations, relative error " << error << "\n"
            << used.host_waits << " host waits, " << used.bytes_to_host << " bytes to the host, "
            << used.bytes_to_device << " to the device\n";
  return error < 1e-4 && used.host_waits <= iterations;
}

}  // namespace

int main(int count, char** arguments) try {
  int n = 128;
  if (count > 1) {
    const std::string_view text = arguments[1];
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), n);
    if (count > 2 || status != std::errc() || end != text.data() + text.size() || n < 1) {
      std::cerr << "usage: conjugate_gradient [points along an edge, at least 1]\n";
      return 2;
    }
  }
  return run(n) ? 0 : 1;
} catch (const twin::error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
