#pragma once

// Filtering an image in tiles. Each tile is filtered with a halo, as an image of its own, and only
// the results that the halo's ends cannot have reached are kept. So the bits are the untiled ones.

#include <functional>

#include "ops/filters/steps.hpp"

namespace twin::detail::filters {

/// Enqueues all the steps for one image. If it throws, it has not written `out`.
using image_filter = std::function<void(const array_ref& out, const array_ref& from)>;

/// Runs `filter`, whose steps these are and which computes in `real`, on the whole of `from`, or on
/// each tile of it if the arrays do not fit or have yet to go up.
void filter_any_size(const op_call& call, const array_ref& out, const array_ref& from,
                     std::span<const checked_step> steps, element_type real,
                     const image_filter& filter);

}  // namespace twin::detail::filters
