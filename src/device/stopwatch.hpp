#pragma once

#include <chrono>
#include <optional>
#include <twin/shape.hpp>

namespace twin::detail {

/// The host's steady clock, in nanoseconds.
inline index steady_time() noexcept {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Times work on a stream by the device's own clock, from when the stream reaches the point at
/// which the stopwatch was started. Nothing here waits. Its calls throw device_error.
class stopwatch {
 public:
  /// In nanoseconds of the host's steady clock.
  struct reading {
    index begin = 0;
    index time = 0;
  };

  stopwatch() = default;
  stopwatch(const stopwatch&) = delete;
  stopwatch& operator=(const stopwatch&) = delete;
  virtual ~stopwatch() = default;

  /// Stops after the work now on the stream, which is not touched again. `complete` says that the
  /// host has just seen that work finish.
  virtual void stop(bool complete) = 0;

  /// Nothing while the work is unfinished.
  [[nodiscard]] virtual std::optional<reading> read() = 0;
};

}  // namespace twin::detail
