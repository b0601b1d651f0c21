#pragma once

#include <array>

#include "device/platform.hpp"

namespace twin::detail {

/// Every platform at its `platform_index`. The other entries are null.
const std::array<platform*, most_platforms>& platforms();

/// Adds a platform that is not built in, before any other thread uses the library. Throws
/// device_error if its name or kind is taken, or if its kind is not below `most_platforms`.
void add_platform(platform& added);

}  // namespace twin::detail
