#pragma once

#include "device/platform.hpp"

namespace twin::detail {

/// Simulated GPUs, of which there is one for every ordinal.
platform& sim_platform();

}  // namespace twin::detail
