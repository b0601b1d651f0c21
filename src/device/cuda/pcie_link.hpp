#pragma once

#include <optional>

#include "device/cuda/cuda_backend.hpp"
#include "device/platform.hpp"

namespace twin::detail::cuda {

/// CUDA does not say what a GPU's link is, so this asks NVML, which comes with the driver.
std::optional<pcie_link> query_pcie_link(const cuda_backend& gpu);

}  // namespace twin::detail::cuda
