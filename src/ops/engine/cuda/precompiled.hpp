#pragma once

// The kernels that are compiled with the library, so that the functions of release 0.1.0 need no
// NVRTC in its six types. Each does nothing and returns false unless the job is one of those.

#include "ops/engine/jobs.hpp"

namespace twin::detail::cuda {

/// One function or conversion, of operands that have the job's shape or are one element.
bool try_precompiled_map(const op_call& call, const map_job& job);

/// A reduction of one array to one element.
bool try_precompiled_reduction(const op_call& call, const reduce_job& job);

/// The running sum of a vector.
bool try_precompiled_scan(const op_call& call, const reduce_job& job);

/// Gives `use(T{})` if `type` is one of the six, and otherwise false.
template <class Use>
bool if_precompiled(number_type type, const Use& use) {
  return with_type(type, [&]<class T>(T) {
    if constexpr (is_number(element_for(number_id<T>))) {
      return use(T{});
    } else {
      return false;
    }
  });
}

}  // namespace twin::detail::cuda
