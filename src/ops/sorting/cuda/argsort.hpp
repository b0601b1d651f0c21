#pragma once

#include "ops/sorting/sort_kernels.hpp"

namespace twin::detail {

void argsort_on_cuda(const op_call& call, const argsort_job& job);

}  // namespace twin::detail
