#pragma once

// The fifteen numeric types, as one byte and as the C++ types of kernels.

#include <array>
#include <cstdint>
#include <twin/detail/promotion.hpp>
#include <twin/error.hpp>
#include <twin/shape.hpp>

#include "ops/maths/numbers.hpp"

/// X(enumerator, type in kernels, public type)
#define TWIN_NUMBER_TYPES(X)              \
  X(boolean, bool, bool)                  \
  X(i8, maths::i8, std::int8_t)           \
  X(i16, maths::i16, std::int16_t)        \
  X(i32, maths::i32, std::int32_t)        \
  X(i64, maths::i64, std::int64_t)        \
  X(u8, maths::u8, std::uint8_t)          \
  X(u16, maths::u16, std::uint16_t)       \
  X(u32, maths::u32, std::uint32_t)       \
  X(u64, maths::u64, std::uint64_t)       \
  X(f16, maths::f16, half)                \
  X(bf16, maths::bf16, bfloat16)          \
  X(f32, maths::f32, float)               \
  X(f64, maths::f64, double)              \
  X(c64, maths::c64, std::complex<float>) \
  X(c128, maths::c128, std::complex<double>)

namespace twin::detail {

enum class number_type : std::uint8_t {
#define TWIN_ROW(name, in_kernels, in_public) name,
  TWIN_NUMBER_TYPES(TWIN_ROW)
#undef TWIN_ROW
};

inline constexpr std::array numeric_types{
#define TWIN_ROW(name, in_kernels, in_public) type_of<in_public>,
    TWIN_NUMBER_TYPES(TWIN_ROW)
#undef TWIN_ROW
};

constexpr element_type element_for(number_type type) noexcept {
  return numeric_types[static_cast<std::size_t>(type)];
}

constexpr index size_of(number_type type) noexcept { return element_for(type).size; }

[[noreturn, gnu::cold]] inline void refuse_kernels_for(element_type type) {
  throw shape_error("twin: there is no kernel for " + name_of(type));
}

/// Throws shape_error unless the type is numeric.
constexpr number_type number_of(element_type type) {
  constexpr auto key = [](element_type of) {
    return static_cast<std::uint64_t>(of.size) * 8 + static_cast<std::uint64_t>(of.kind);
  };
  switch (key(type)) {
#define TWIN_ROW(name, in_kernels, in_public) \
  case key(type_of<in_public>):               \
    return number_type::name;
    TWIN_NUMBER_TYPES(TWIN_ROW)
#undef TWIN_ROW
    default:
      refuse_kernels_for(type);
  }
}

/// The `number_type` of a kernel's `T`.
template <class T>
inline constexpr number_type number_id = [] {
  number_type found{};
#define TWIN_ROW(name, in_kernels, in_public) \
  if (maths::is_same<T, in_kernels>) found = number_type::name;
  TWIN_NUMBER_TYPES(TWIN_ROW)
#undef TWIN_ROW
  return found;
}();

/// Gives `use(T{})` for the kernels' `T` of `type`.
template <class Use>
decltype(auto) with_type(number_type type, const Use& use) {
  switch (type) {
#define TWIN_ROW(name, in_kernels, in_public) \
  case number_type::name:                     \
    return use(in_kernels{});
    TWIN_NUMBER_TYPES(TWIN_ROW)
#undef TWIN_ROW
  }
  throw error("twin: a kernel was given an unknown type");
}

}  // namespace twin::detail
