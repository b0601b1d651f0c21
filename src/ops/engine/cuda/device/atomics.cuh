#pragma once

// Atomic updates of an element of any type.

#include "ops/engine/cuda/device/point.cuh"

namespace twin::detail::maths {

/// Replaces the element `x` by `changed(x)`, by swapping the whole word that it is in. It only
/// reads if that changes nothing, as with most candidates for an extreme.
template <class T, class Change>
TWIN_INLINE void atomic_change(T* target, const Change& changed) {
  using word = either<sizeof(T) == 8, unsigned long long, u32>;
  using bits = either<sizeof(T) == 1, u8, either<sizeof(T) == 2, u16, word>>;
  const auto within = static_cast<u32>(reinterpret_cast<u64>(target) % sizeof(word));
  word* const whole = reinterpret_cast<word*>(reinterpret_cast<char*>(target) - within);
  const u32 shift = sizeof(T) < sizeof(word) ? 8 * within : 0;
  for (word old = __ldcg(whole);;) {
    const auto own = static_cast<bits>(old >> shift);
    const word difference = own ^ bits_as<bits>(changed(bits_as<T>(own)));
    if (difference == 0) return;
    const word seen = atomicCAS(whole, old, old ^ difference << shift);
    if (seen == old) return;
    old = seen;
  }
}

template <class T>
TWIN_INLINE void atomic_add(T* target, T value) {
  if constexpr (complex_number<T>) {
    atomicAdd(&target->re, value.re);
    atomicAdd(&target->im, value.im);
  } else if constexpr (is_same<T, bool>) {
    if (value) *target = true;
  } else if constexpr (one_of<T, i64, u64>) {
    atomicAdd(reinterpret_cast<unsigned long long*>(target), value);
  } else if constexpr (sizeof(T) >= 4) {
    atomicAdd(target, value);
  } else {
    atomic_change(target, [&](T old) { return stored_sum(old, value); });
  }
}

template <class T>
TWIN_INLINE void atomic_minimum(T* target, T value) {
  atomic_change(target, [&](T old) { return stored_extreme(old, value, false); });
}

template <class T>
TWIN_INLINE void atomic_maximum(T* target, T value) {
  atomic_change(target, [&](T old) { return stored_extreme(old, value, true); });
}

}  // namespace twin::detail::maths
