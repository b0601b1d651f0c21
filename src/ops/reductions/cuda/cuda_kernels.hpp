#pragma once

#include "ops/reductions/jobs.hpp"

namespace twin::detail {

void reduce_on_cuda(const op_call& call, const reduce_job& job);
void cumsum_on_cuda(const op_call& call, const sweep_job& job);
void sort_on_cuda(const op_call& call, const sweep_job& job);

}  // namespace twin::detail
