#pragma once

#include "base/shared_library.hpp"

namespace twin::detail::cuda {

/// Loads the CUDA toolkit's `lib<name>.so.<major>`. Throws device_error with advice if it is
/// absent.
shared_library toolkit_library(const char* name, int major);

}  // namespace twin::detail::cuda
