#pragma once

#include <memory>

#include "device/backend.hpp"
#include "device/stopwatch.hpp"

namespace twin::detail {

std::unique_ptr<stopwatch> start_sim_stopwatch(stream_handle stream);

}  // namespace twin::detail
