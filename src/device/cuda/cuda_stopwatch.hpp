#pragma once

#include <memory>

#include "device/backend.hpp"
#include "device/stopwatch.hpp"

namespace twin::detail::cuda {

/// Times work by a pair of CUDA events.
std::unique_ptr<stopwatch> start_event_stopwatch(backend& gpu, stream_handle stream);

}  // namespace twin::detail::cuda
