#pragma once

// The structures of DLPack 1, whose layout is fixed. Debian's header predates version 1.

#include <cstdint>

namespace twin::python::dlpack {

enum class type_code : std::uint8_t {
  signed_integer = 0,
  unsigned_integer = 1,
  real = 2,
  brain_float = 4,
  complex = 5,
  boolean = 6,
};

struct tensor {
  void* data = nullptr;
  std::int32_t device_type = 0;
  std::int32_t device_id = 0;
  std::int32_t rank = 0;
  type_code code = type_code::signed_integer;
  std::uint8_t bits = 0;
  std::uint16_t lanes = 1;
  std::int64_t* shape = nullptr;
  std::int64_t* strides = nullptr;  ///< In elements. Null means dense and row-major.
  std::uint64_t byte_offset = 0;
};

/// What producers and consumers exchanged before version 1.
struct legacy_tensor {
  static constexpr const char* capsule_name = "dltensor";
  static constexpr const char* used_capsule_name = "used_dltensor";

  tensor contents;
  void* context = nullptr;
  void (*deleter)(legacy_tensor*) = nullptr;
};

struct versioned_tensor {
  static constexpr const char* capsule_name = "dltensor_versioned";
  static constexpr const char* used_capsule_name = "used_dltensor_versioned";
  static constexpr std::uint64_t read_only = 1;
  static constexpr std::uint64_t is_copied = 2;

  std::uint32_t major_version = 1;
  std::uint32_t minor_version = 0;
  void* context = nullptr;
  void (*deleter)(versioned_tensor*) = nullptr;
  std::uint64_t flags = 0;
  tensor contents;
};

}  // namespace twin::python::dlpack
