#pragma once

// What the port leaves alone: a cold plate with four heaters, each under a thermostat that runs on
// the host. Every step reads the sensors, sets the heaters and lets the heat spread.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

namespace plate {

constexpr int size = 512;
constexpr int cells = size * size;
constexpr float diffusion = 0.2F;

/// The temperatures down this column are kept after every `profile_interval` steps.
constexpr int profile_column = 130;
constexpr int profile_interval = 100;

struct cell {
  int row;
  int column;
};

struct zone {
  cell sensor;
  cell heater;
  float target;
};

constexpr std::array<zone, 4> zones{{{{100, 131}, {100, 128}, 40},
                                     {{152, 390}, {150, 392}, 55},
                                     {{367, 126}, {370, 127}, 70},
                                     {{421, 303}, {419, 300}, 35}}};

/// The temperature that a heater is held at for one step.
inline float thermostat(const zone& z, float reading) {
  return std::clamp(z.target + 2 * (z.target - reading), 0.0F, 200.0F);
}

/// Row-major, and warmer toward the bottom. The edges keep these temperatures.
inline std::vector<float> initial_field() {
  std::vector<float> field(cells);
  for (int i = 0; i < size; ++i) std::fill_n(&field[i * size], size, 10 + 0.02F * i);
  return field;
}

struct history {
  std::vector<float> readings;  ///< Of each sensor in each step.
  std::vector<std::vector<float>> profiles;
  std::vector<float> field;  ///< After the last step.
};

/// The two versions: before.cu and after.cu.
history with_cuda(int steps);
history with_twinarray(int steps);

/// The reference for both.
inline history with_plain_loops(int steps) {
  history out;
  std::vector<float> now = initial_field();
  std::vector<float> next = now;
  for (int step = 1; step <= steps; ++step) {
    for (const zone& z : zones) {
      out.readings.push_back(now[z.sensor.row * size + z.sensor.column]);
      now[z.heater.row * size + z.heater.column] = thermostat(z, out.readings.back());
    }
    for (int i = 1; i < size - 1; ++i) {
      for (int k = i * size + 1; k < (i + 1) * size - 1; ++k) {
        const float around = now[k - size] + now[k + size] + now[k - 1] + now[k + 1];
        next[k] = now[k] + diffusion * (around - 4 * now[k]);
      }
    }
    now.swap(next);
    if (step % profile_interval == 0) {
      std::vector<float>& profile = out.profiles.emplace_back();
      for (int i = 0; i < size; ++i) profile.push_back(now[i * size + profile_column]);
    }
  }
  out.field = now;
  return out;
}

/// Whether two runs differ by no more than rounding, which fused multiply-adds change.
inline bool agree(const history& a, const history& b) {
  const auto close = [](const std::vector<float>& x, const std::vector<float>& y) {
    return std::ranges::equal(x, y, [](float p, float q) { return std::abs(p - q) < 5e-3F; });
  };
  return close(a.readings, b.readings) && close(a.field, b.field) &&
         std::ranges::equal(a.profiles, b.profiles, close);
}

}  // namespace plate
