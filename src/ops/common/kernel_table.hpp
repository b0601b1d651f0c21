#pragma once

#include "device/platform.hpp"
#include "ops/common/op_call.hpp"

namespace twin::detail {

/// The kernels of one family of operations, keyed by platform. `Kernels` is a function type, or a
/// struct of function pointers. A platform's folder adds its own by defining an `entry`, so code
/// outside that folder never names it.
template <class Kernels>
class kernel_table {
 public:
  /// Define one at namespace scope. `kernels` must live as long as the program.
  struct entry {
    entry(device_kind kind, Kernels& kernels) noexcept {
      by_platform_[platform_index(kind)] = &kernels;
    }
  };

  static bool has(device_kind kind) noexcept {
    return by_platform_[platform_index(kind)] != nullptr;
  }

  /// The kernels for the place of `call`. A platform that has no entry gets `on_cpu` if it runs
  /// host code; otherwise this throws device_error.
  static Kernels& find(const op_call& call, Kernels& on_cpu) {
    const platform_traits& traits = platform_of(call).traits();
    if (Kernels* own = by_platform_[platform_index(traits.kind)]) return *own;
    if (!traits.runs_host_code) refuse_platform(call);
    return on_cpu;  // NOLINT(bugprone-return-const-ref-from-parameter): it is static
  }

 private:
  static inline constinit Kernels* by_platform_[max_platforms]{};
};

}  // namespace twin::detail
