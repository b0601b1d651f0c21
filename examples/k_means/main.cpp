// Lloyd's algorithm for k-means, as array code. A plain C++ compiler builds it, and it runs on the
// GPU if there is one. Nothing comes down from the device until the result is read.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <twin/twin.hpp>
#include <vector>

namespace {

using twin::index;
using matrix = twin::matrix<double>;

constexpr index point_count = 4000;
constexpr index dimensions = 8;
constexpr index clusters = 10;
constexpr int steps = 5;

/// Moves each centre to the mean of the points that are nearest to it. One with none stays.
matrix moved_centres(const matrix& points, const matrix& centres) {
  // |p - c|^2 is |p|^2 - 2 p.c + |c|^2, and the first term is the same for every centre.
  const matrix distances =
      twin::sum(centres * centres, twin::axis{1}) - 2 * twin::matmul(points, centres.transposed());
  const twin::vector<index> nearest = twin::argmin(distances, twin::axis{1});

  // The indices are known to be in range. Checking them would wait for the device; `wrap` does not.
  const matrix sums(centres.shape());
  const matrix counts({centres.extent(0), 1});
  twin::add_at(sums, nearest, points, twin::axis{0}, twin::index_mode::wrap);
  twin::add_at(counts, nearest, 1, twin::axis{0}, twin::index_mode::wrap);
  return twin::where(counts > 0, sums / counts, centres);
}

/// The same as plain loops, on values in row-major order.
std::vector<double> moved_by_loops(const std::vector<double>& points, std::vector<double> centres) {
  std::vector<double> sums(centres.size());
  std::vector<double> counts(clusters);
  for (index i = 0; i < point_count; ++i) {
    std::vector<double> distances(clusters);
    for (index c = 0; c < clusters; ++c) {
      for (index d = 0; d < dimensions; ++d) {
        distances[c] += std::pow(points[i * dimensions + d] - centres[c * dimensions + d], 2);
      }
    }
    const index c = std::ranges::min_element(distances) - distances.begin();
    for (index d = 0; d < dimensions; ++d) sums[c * dimensions + d] += points[i * dimensions + d];
    ++counts[c];
  }
  for (index i = 0; i < clusters * dimensions; ++i) {
    if (counts[i / dimensions] > 0) centres[i] = sums[i] / counts[i / dimensions];
  }
  return centres;
}

}  // namespace

int main() try {
  // Each point lies near one of a few sources. The first points are the first guess.
  twin::random_generator random(1);
  const matrix sources = random.uniform(twin::shape{clusters, dimensions}, -5, 5);
  const auto source_of = random.integers(twin::shape{point_count}, 0, clusters);
  const matrix noise = random.normal(twin::shape{point_count, dimensions});
  const matrix points =
      twin::take(sources, source_of, twin::axis{0}, twin::index_mode::wrap) + noise;
  const matrix guess = points.slice(twin::range(0, clusters), twin::all);

  matrix centres = guess;
  for (int step = 0; step < steps; ++step) centres = moved_centres(points, centres);

  const auto came_down = twin::stats().bytes_to_host;
  const std::vector<double> found = centres.to_vector();
  std::vector<double> expected = guess.to_vector();
  for (int step = 0; step < steps; ++step) expected = moved_by_loops(points.to_vector(), expected);
  const bool is_right = std::ranges::equal(
      found, expected, [](double a, double b) { return std::abs(a - b) < 1e-9; });

  std::cout << "device: " << twin::default_device() << '\n'
            << came_down << " bytes came to the host before the result was read\n"
            << "the centres " << (is_right ? "agree with" : "DIFFER from") << " plain loops\n";
  return is_right && came_down == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << "k_means: " << failure.what() << '\n';
  return 1;
}
