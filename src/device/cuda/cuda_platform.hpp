#pragma once

#include "device/platform.hpp"

namespace twin::detail {

/// NVIDIA GPUs. In a build without the toolkit, this is a platform that has no device.
platform& cuda_platform();

}  // namespace twin::detail
