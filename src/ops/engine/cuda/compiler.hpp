#pragma once

// NVRTC, which is loaded at first use. It needs no GPU.

#include <span>
#include <string>

namespace twin::detail::cuda {

struct embedded_header {
  const char* name;
  const char* text;
};

/// The headers that generated kernels include, as the library was built with them.
std::span<const embedded_header> embedded_headers() noexcept;

/// Whether NVRTC is installed. The first call loads it.
bool has_compiler();

/// What a GPU of this compute capability, such as 90, can load: a cubin, or PTX if the compiler is
/// too old to know the GPU. It comes from the disk cache if it is there. Throws compiler_missing
/// with advice if NVRTC is not installed, and device_error with its log if it refuses the source.
std::string compiled_image(const std::string& source, int capability);

}  // namespace twin::detail::cuda
