#pragma once

#include <span>
#include <string>

#include "ops/engine/cuda/launch_plan.hpp"

namespace twin::detail::cuda {

/// The CUDA source of a program's kernels. Nothing of the caller's is in it but types and
/// functions.
std::string kernel_source(const program& steps, const kernel_form& form);

/// The names of a family's kernels, in the order of `launch_plan::steps`.
std::span<const char* const> kernel_names(kernel_family family) noexcept;

}  // namespace twin::detail::cuda
