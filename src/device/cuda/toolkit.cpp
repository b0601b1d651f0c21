#include "device/cuda/toolkit.hpp"

#include "base/text.hpp"

namespace twin::detail::cuda {

shared_library toolkit_library(const char* name, int major) {
  return {fmt::format("lib{}.so.{}", name, major), TWIN_CUDA_LIBRARY_FOLDER,
          "it comes with the CUDA toolkit: install it, or add its folder to LD_LIBRARY_PATH"};
}

}  // namespace twin::detail::cuda
