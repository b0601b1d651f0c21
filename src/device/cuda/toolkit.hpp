#pragma once

#include "base/shared_library.hpp"

namespace twin::detail::cuda {

/// Loads one file of the CUDA toolkit. Throws device_error with advice if it is absent.
shared_library toolkit_file(const std::string& file);

/// Loads the CUDA toolkit's `lib<name>.so.<major>`. A build with CUDA 13 takes that of CUDA 12 in
/// its place, which has all the functions that are used. Throws device_error if neither is there.
shared_library toolkit_library(const char* name, int major);

}  // namespace twin::detail::cuda
