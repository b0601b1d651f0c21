#pragma once

// What every family of operations does with its call.

#include <functional>
#include <span>
#include <string>
#include <twin/detail/array_core.hpp>
#include <twin/detail/op_call.hpp>
#include <utility>

#include "device/device_state.hpp"
#include "device/recording.hpp"

namespace twin::detail {

class platform;
struct strided_copy;

/// `"weights" is 128 x 64`, for an error message.
std::string described(const array_ref& array);

// Each of these checks throws shape_error.

/// Says that the operation is not defined for the type of `input`.
[[noreturn]] void refuse_type(const op_call& call, const array_ref& input);

/// It must hold one of the fifteen numeric types; for the second, one that is not complex.
void require_numeric(const op_call& call, const array_ref& input);
void require_ordered(const op_call& call, const array_ref& input);
void require_integers(const op_call& call, const array_ref& input);

void require_rank(const op_call& call, const array_ref& array, int least, int most);

void require_output(const op_call& call, const array_ref& out, std::span<const index> extents);
void require_output(const op_call& call, const array_ref& out, element_type type,
                    std::span<const index> extents);

/// A new array that reads as zeros, made at the call's line.
array_ref new_array(const op_call& call, element_type type, std::span<const index> extents,
                    layout order = layout::row_major);
array_ref new_vector(const op_call& call, element_type type, index length);

void copy(const op_call& call, const array_ref& from, const array_ref& to);

/// A new dense array with the values of `input`.
array_ref packed(const op_call& call, const array_ref& input, layout order);

/// The elements in logical row-major order under new extents: a view if it can be, else a copy.
array_ref reshaped(const op_call& call, const array_ref& input, std::span<const index> extents);
array_ref flattened(const op_call& call, const array_ref& input);

/// A part of one dimension.
array_ref slice_along(const array_ref& array, int dimension, selector part);

/// Whether the host has the elements, or most of them, without waiting for a device.
bool is_on_host(const array_ref& input);

/// Where to compute from `input` what the host must know: the host if it is there, unless it is
/// large and the call's place has it too; else that place.
place place_to_inspect(const op_call& call, const array_ref& input);

/// The indices of the element that has this number in logical row-major order.
indices point_at(const geometry& shape, index number) noexcept;

/// Reads an element of a `T`. Waits as `get` does.
template <class T>
T element_at(const op_call& call, const array_ref& array, indices at = {}) {
  T value;
  get_element(*array, at.data(), &value, call.where);
  return value;
}

/// The platform of the place. The host's is the CPU's.
const platform& platform_of(const op_call& call);

/// Throws device_error, saying that the platform has no kernel for the operation.
[[noreturn]] void refuse_platform(const op_call& call);

/// Runs CPU code as a kernel here. On a simulated GPU that is later, so it must capture by value.
template <class Kernel>
void run_on_cpu(const op_call& call, Kernel kernel) {
  if (const device_state* owner = memory_owner(call.at)) {
    owner->driver().run_cpu_kernel(call.at.queue()->handle(), std::move(kernel));
  } else {
    run_or_record(call.at.queue().get(), std::move(kernel));
  }
}

/// Enqueues a copy within the memory of the call's place. Its two sides must not overlap.
void run_copy(const op_call& call, const strided_copy& work);

}  // namespace twin::detail
