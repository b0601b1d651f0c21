#pragma once

// How a generated kernel finds and moves its elements. `Form` holds what is fixed as it is
// compiled.

#include "ops/engine/cuda/device/schedule.hpp"
#include "ops/maths/conversions.hpp"

#define TWIN_INLINE __device__ __forceinline__

namespace twin::detail::maths {

/// The kernel's one parameter. The host writes it as 8-byte words.
template <class Form>
struct arguments {
  schedule plan;
  divisor loops[Form::rank];
  struct {
    char* data;
    i64 strides[Form::rank];
  } operands[Form::operands];
  u64 constants[Form::constants + 1][2];

  template <class T>
  TWIN_INLINE T constant(int slot) const {
    T value;
    memcpy(&value, constants[slot], sizeof value);
    return value;
  }

  template <class T>
  TWIN_INLINE T* table(int slot) const {
    T* const address = reinterpret_cast<T*>(constants[slot][0]);
    __builtin_assume(__isGlobal(address));
    return address;
  }
};

/// What moves `Bytes` in one instruction.
template <int Bytes>
using unit_of = either<Bytes == 16, uint4, either<Bytes == 8, uint2, either<Bytes == 4, u32, u16>>>;

template <class T, int Width>
struct pack {
  T items[Width];
};

/// The offsets of all operands at one point of the loops.
template <class Form>
struct point {
  using offset = typename Form::offset;
  using number = word_of<offset>;

  const arguments<Form>* given;
  offset offsets[Form::operands];

  TWIN_INLINE static constexpr step_kind step_of(int operand) {
    return static_cast<step_kind>(Form::steps >> 2 * operand & 3);
  }

  TWIN_INLINE offset stride(int operand, int loop) const {
    if (loop == Form::rank - 1 && step_of(operand) != step_kind::any) {
      return step_of(operand) == step_kind::unit ? 1 : 0;
    }
    return static_cast<offset>(given->operands[operand].strides[loop]);
  }

  /// The point that is `i` on, in the loops from `First` up to `End`. The last has steps of
  /// `Width`.
  template <int First, int End, int Width = 1>
  TWIN_INLINE point moved(number i) const {
    point result = *this;
#pragma unroll
    for (int d = End - 1; d >= First; --d) {
      number own = i;
      if (d > First) {
        const divisor& by = given->loops[d];
        if constexpr (sizeof(number) == 4) {
          i = (__umulhi(i, static_cast<u32>(by.magic)) + i) >> static_cast<u32>(by.shift);
        } else {
          i = (high_product(i, by.magic) + i) >> static_cast<u32>(by.shift);
        }
        own -= i * static_cast<number>(by.extent);
      }
      if (d == End - 1) own *= Width;
#pragma unroll
      for (int k = 0; k < Form::operands; ++k) {
        result.offsets[k] += static_cast<offset>(own) * stride(k, d);
      }
    }
    return result;
  }

  template <class T>
  TWIN_INLINE T* address(int operand, int item = 0) const {
    T* const first = reinterpret_cast<T*>(given->operands[operand].data);
    __builtin_assume(__isGlobal(first));
    return first + (offsets[operand] + item * stride(operand, Form::rank - 1));
  }

  // Each of these moves one member of `Width` neighbouring points' values.

  template <int Operand, class T, auto Member, class Values, int Width>
  TWIN_INLINE void load(Values (&values)[Width]) const {
    if constexpr (Width > 1 && step_of(Operand) == step_kind::unit) {
      using unit = unit_of<Width * sizeof(T)>;
      const unit word = *reinterpret_cast<const unit*>(address<T>(Operand));
      const auto loaded = bits_as<pack<T, Width>>(word);
#pragma unroll
      for (int k = 0; k < Width; ++k) values[k].*Member = loaded.items[k];
    } else {
#pragma unroll
      for (int k = 0; k < Width; ++k) values[k].*Member = *address<T>(Operand, k);
    }
  }

  template <int Operand, auto Member, class Values, int Width>
  TWIN_INLINE void locate(Values (&values)[Width]) const {
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      values[k].*Member = offsets[Operand] + k * stride(Operand, Form::rank - 1);
    }
  }

  template <int Operand, class T, auto Member, class Values, int Width>
  TWIN_INLINE void store(const Values (&values)[Width]) const {
    if constexpr (Width > 1 && step_of(Operand) == step_kind::unit) {
      using unit = unit_of<Width * sizeof(T)>;
      pack<T, Width> packed;
#pragma unroll
      for (int k = 0; k < Width; ++k) packed.items[k] = values[k].*Member;
      *reinterpret_cast<unit*>(address<T>(Operand)) = bits_as<unit>(packed);
    } else {
#pragma unroll
      for (int k = 0; k < Width; ++k) *address<T>(Operand, k) = values[k].*Member;
    }
  }
};

template <class T>
TWIN_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}

}  // namespace twin::detail::maths
