// Inverts a matrix by Gauss-Jordan elimination with partial pivoting, and solves Ax = b with it.
// The host reads and sets single elements between its kernels; twinarray moves what that takes.
//
//   gauss_jordan [matrix.mtx]        TWIN_DEVICE=cuda, cpu or sim chooses the device

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <twin/io.hpp>
#include <twin/twin.hpp>

#include "solve.hpp"

twin::matrix<double> invert(const twin::matrix<double>& a, const twin::device& gpu) {
  const twin::index n = a.extent(0);
  twin::matrix<double> w({n, 2 * n});  // Starts as [A | I], and ends with the inverse on the right.
  w.set_label("[A | I]");
  twin::copy(a, w.slice(twin::all, twin::range{0, n}));
  for (twin::index i = 0; i < n; ++i) w(i, n + i) = 1;

  // No later step reads column k or those before it, so the kernels work only to its right.
  for (twin::index k = 0; k < n; ++k) {
    // Only this part of one column comes to the host.
    auto column = w.slice(twin::range{k, n}, k).read(twin::host);
    const auto smaller = [](double x, double y) { return std::abs(x) < std::abs(y); };
    const auto largest = std::max_element(column.begin(), column.end(), smaller);
    const twin::index p = k + (largest - column.begin());
    column.close();

    const double pivot = w(p, k);
    if (pivot == 0) throw twin::singular_matrix("the matrix is singular: a column has no pivot");
    w(p, k) = w(k, k);  // No driver call: it travels with the next use on the device.

    const auto scope = w.read_write(gpu);
    const auto m = scope.view();
    const twin::index columns = 2 * n - (k + 1);
    twin::launch(gpu, columns, [=] TWIN_KERNEL(twin::index c) {  // Exchange rows, and divide.
      const twin::index j = k + 1 + c;
      const double value = m(p, j);
      m(p, j) = m(k, j);
      m(k, j) = value / pivot;
    });
    twin::launch(gpu, {n, columns}, [=] TWIN_KERNEL(twin::index i, twin::index c) {  // Eliminate.
      const twin::index j = k + 1 + c;
      if (i != k) m(i, j) -= m(i, k) * m(k, j);
    });
  }
  return w.slice(twin::all, twin::range{n, 2 * n});
}

int main(int argc, char** argv) try {
  if (argc > 2) throw std::invalid_argument("usage: gauss_jordan [matrix.mtx]");
  const auto gpu = twin::default_device();
  const auto a = argc == 2 ? twin::load<double, 2>(argv[1]) : random_matrix(512);
  require_square_and_finite(a);
  std::cout << "device: " << gpu << " (" << gpu.description() << ")\n"
            << "matrix: " << a.extent(0) << " x " << a.extent(1) << std::endl;

  const auto start = std::chrono::steady_clock::now();
  const auto inverse = invert(a, gpu);
  twin::stream::default_of(gpu).synchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  const double residual = solve_and_check(a, inverse);
  std::cout << "time: " << time.count() << " ms\n\n";
  twin::print_report();
  std::cout << "\nscaled residual: " << residual << '\n';
} catch (const std::exception& failure) {
  std::cerr << "gauss_jordan: " << failure.what() << '\n';
  return 1;
}
