// The heated plate of before.cu, ported to twinarray. Its kernel is a lambda so that it also runs
// without a GPU; the old one would do, as spread<<<grid, block>>>(reading.data(), writing.data()).

#include <twin/array.hpp>
#include <twin/launch.hpp>
#include <utility>

#include "plate.hpp"

namespace plate {

namespace {

void spread(const twin::matrix<const float>& now, const twin::matrix<float>& next,
            const twin::place& gpu) {
  const auto reading = now.read(gpu);
  const auto writing = next.overwrite(gpu);
  const auto from = reading.view();
  const auto to = writing.view();
  twin::launch(gpu, now.shape(), [=] TWIN_KERNEL(twin::index i, twin::index j) {
    float value = from(i, j);
    if (i > 0 && i < size - 1 && j > 0 && j < size - 1) {
      const float around = from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1);
      value += diffusion * (around - 4 * value);
    }
    to(i, j) = value;
  });
}

}  // namespace

history with_twinarray(int steps) {
  history out;
  const auto gpu = twin::current_place();
  auto now = twin::matrix<float>::from(initial_field(), {size, size}, gpu);
  twin::matrix<float> next({size, size});

  for (int step = 1; step <= steps; ++step) {
    for (const zone& z : zones) {
      const float reading = now(z.sensor.row, z.sensor.column);
      out.readings.push_back(reading);
      now(z.heater.row, z.heater.column) = thermostat(z, reading);
    }

    spread(now, next, gpu);
    std::swap(now, next);

    if (step % profile_interval == 0) {
      out.profiles.push_back(now.column(profile_column).to_vector());
    }
  }
  out.field = now.to_vector();
  return out;
}

}  // namespace plate
