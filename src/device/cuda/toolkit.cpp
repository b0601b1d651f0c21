#include "device/cuda/toolkit.hpp"

#include <cuda_runtime_api.h>

#include <twin/error.hpp>

#include "base/text.hpp"

namespace twin::detail::cuda {

shared_library toolkit_file(const std::string& file) {
  return {file, TWIN_CUDA_LIBRARY_FOLDER,
          "it comes with the CUDA toolkit, and with Python's extras twinarray[cuda13] and "
          "twinarray[cuda12]: install one, or add its folder to LD_LIBRARY_PATH"};
}

shared_library toolkit_library(const char* name, int major) {
  try {
    return toolkit_file(fmt::format("lib{}.so.{}", name, major));
  } catch (const device_error& wanted) {
    if constexpr (CUDART_VERSION / 1000 != 13) throw;
    try {
      return toolkit_file(fmt::format("lib{}.so.{}", name, major - 1));
    } catch (const device_error&) {
      throw wanted;
    }
  }
}

}  // namespace twin::detail::cuda
