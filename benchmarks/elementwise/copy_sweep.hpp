#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/bench.hpp"
#include "harness/cuda.hpp"

namespace bench {

/// The cases of one published row, each timed beside a copy within the device that reads and writes
/// as many bytes.
class copy_sweep {
 public:
  copy_sweep(std::string name, double must, double aim);

  /// Measures a case and prints it. `bytes` counts what the operation must read and write, and is
  /// at most 3 GiB. `twin.run` need not wait for the device.
  void add(const std::string& label, std::int64_t bytes, contender twin);

  void publish(report& out, const std::string& title) const;

 private:
  std::string name_;
  double must_;
  double aim_;
  cuda_memory<std::int64_t> from_;
  cuda_memory<std::int64_t> to_;
  std::vector<result> cases_;
};

}  // namespace bench
