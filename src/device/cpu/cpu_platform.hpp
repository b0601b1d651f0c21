#pragma once

#include "device/platform.hpp"

namespace twin::detail {

/// The CPU as a device. It works in the host's memory, so it has no backend.
platform& cpu_platform();

}  // namespace twin::detail
