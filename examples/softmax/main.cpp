// The softmax of each row of a matrix, as array code. A plain C++ compiler builds it, and it runs
// on the GPU if there is one. Nothing comes down from the device until the result is read.

#include <cmath>
#include <iostream>
#include <twin/twin.hpp>

namespace {

using twin::index;

/// Taking off each row's greatest value first keeps `exp` from overflowing.
twin::matrix<float> softmax(const twin::matrix<float>& scores) {
  const twin::axis each_row{1};
  const auto weights = twin::exp(scores - twin::max(scores, each_row, twin::keep_dims));
  return weights / twin::sum(weights, each_row, twin::keep_dims);
}

/// Whether a plain loop in double precision gives the same.
bool is_softmax_of(const twin::matrix<float>& result, const twin::matrix<float>& scores) {
  const auto found = result.read(twin::host);
  const auto x = scores.read(twin::host);
  for (index i = 0; i < scores.extent(0); ++i) {
    double total = 0;
    for (index j = 0; j < scores.extent(1); ++j) total += std::exp(double{x(i, j)});
    for (index j = 0; j < scores.extent(1); ++j) {
      const double expected = std::exp(double{x(i, j)}) / total;
      if (!(std::abs(found(i, j) - expected) <= 1e-5 * expected)) return false;
    }
  }
  return true;
}

}  // namespace

int main() try {
  twin::random_generator random(1);
  const auto scores = random.normal<float>(twin::shape{256, 1000}, 100, 3);
  const twin::matrix<float> probabilities = softmax(scores);

  const auto came_down = twin::stats().bytes_to_host;
  const bool is_right = is_softmax_of(probabilities, scores);
  std::cout << "device: " << twin::default_device() << '\n'
            << came_down << " bytes came to the host before the result was read\n"
            << "the result " << (is_right ? "agrees with" : "DIFFERS from") << " a plain loop\n";
  return is_right && came_down == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << "softmax: " << failure.what() << '\n';
  return 1;
}
