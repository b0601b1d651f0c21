#pragma once

#include <string>

#include "ops/common/cuda/gpu_call.hpp"
#include "ops/engine/cuda/launch_plan.hpp"

namespace twin::detail::cuda {

/// In the order of `launch_plan::steps`.
using kernel_list = std::array<CUfunction, 3>;

/// A program's kernels for the GPU of the call. The first use of each form compiles them, and they
/// then stay loaded. Throws as `compiled_image` does.
kernel_list kernels_for(const gpu_call& gpu, const program& steps, const kernel_form& form);

/// The same for the one kernel, `symbol`, of a source that `name` determines.
CUfunction kernel_named(const gpu_call& gpu, const std::string& name,
                        std::string (*source_of)(const std::string& name), const char* symbol);

}  // namespace twin::detail::cuda
