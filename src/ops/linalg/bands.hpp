#pragma once

// Multiplying while an operand is still on its way to the device.

#include <functional>
#include <twin/detail/linalg_core.hpp>

namespace twin::detail::linalg {

using band_product =
    std::function<void(const array_ref& out, const array_ref& a, const array_ref& b)>;

/// If a large operand of `out = a b` must first come from the host, sends it in bands, and calls
/// `multiply` for each band as it arrives. A read of `out` on the host can then take each band of
/// the result as it is done. Returns false, having done nothing, where that would gain nothing.
/// The shapes must agree, and `out` must share no element with the others.
bool multiply_in_bands(const array_ref& out, const array_ref& a, const array_ref& b,
                       const op_call& how, const band_product& multiply);

}  // namespace twin::detail::linalg
