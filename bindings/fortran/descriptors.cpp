// What Fortran cannot do for itself at every rank: read an array's strides, and aim a pointer at
// strided memory. It also remembers which scope a pointer came from. See c_interface.f90.

#include <ISO_Fortran_binding.h>
#include <twin/twin.h>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <new>
#include <optional>
#include <vector>

namespace {

struct lent_pointer {
  const twin_array* array;
  const void* address;
  std::int64_t scope;
  bool writes;
};

std::mutex lent_mutex;

/// Oldest first. It is never destroyed, so that a pointer can be restored at exit.
std::vector<lent_pointer>& lent_pointers() {
  static auto* const list = new std::vector<lent_pointer>();
  return *list;
}

/// An empty array has no memory, but a pointer to it must still be associated.
std::max_align_t no_elements;

template <class T>
T value_at(const void* address) noexcept {
  T value;
  std::memcpy(static_cast<void*>(&value), address, sizeof value);
  return value;
}

/// Of any kind. The standard has a code for `logical(c_bool)` alone.
bool is_logical(const CFI_cdesc_t* given) noexcept {
#ifdef CFI_type_Logical
  return (given->type & CFI_type_mask) == CFI_type_Logical;
#else
  return given->type == CFI_type_Bool;
#endif
}

template <class T>
twin_operand complex_at(const void* address) noexcept {
  const auto value = value_at<std::complex<T>>(address);
  return twin_complex_operand(value.real(), value.imag());
}

std::optional<twin_operand> operand_in(const CFI_cdesc_t* given) noexcept {
  if (given->rank != 0 || given->base_addr == nullptr) return std::nullopt;
  const auto* const at = static_cast<const char*>(given->base_addr);
  if (is_logical(given)) {
    const bool value = std::any_of(at, at + given->elem_len, [](char byte) { return byte != 0; });
    return twin_bool_operand(value ? 1 : 0);
  }
  // gfortran 12 describes a text as an integer of 8 bits, so those are refused.
  switch (given->type) {
    case CFI_type_int16_t:
      return twin_integer_operand(value_at<std::int16_t>(at));
    case CFI_type_int32_t:
      return twin_integer_operand(value_at<std::int32_t>(at));
    case CFI_type_int64_t:
      return twin_integer_operand(value_at<std::int64_t>(at));
    case CFI_type_float:
      return twin_real_operand(value_at<float>(at));
    case CFI_type_double:
      return twin_real_operand(value_at<double>(at));
    case CFI_type_float_Complex:
      return complex_at<float>(at);
    case CFI_type_double_Complex:
      return complex_at<double>(at);
    case CFI_type_struct:
      // Another derived type of this size is refused later, as it holds no live handle.
      if (given->elem_len != sizeof(void*)) return std::nullopt;
      return twin_array_operand(static_cast<const twin_array*>(value_at<const void*>(at)));
    default:
      return std::nullopt;
  }
}

/// gfortran gives an empty dimension such as `5:2` a negative extent. A last extent of -1 stays, as
/// that is also the mark of an assumed size.
CFI_index_t extent_of(const CFI_cdesc_t* values, int d) noexcept {
  const CFI_index_t extent = values->dim[d].extent;
  return extent == -1 && d == values->rank - 1 ? extent : std::max<CFI_index_t>(extent, 0);
}

/// Aims `pointer`, of the scope's type and rank, at its elements with lower bounds of 1, and
/// remembers it. With no scope it disassociates the pointer.
bool aim(CFI_cdesc_t* pointer, const twin_array* array, const twin_scope* scope, bool writes) {
  if (scope == nullptr) return CFI_setpointer(pointer, nullptr, nullptr) == CFI_SUCCESS;
  void* const address = scope->size > 0 ? scope->origin : &no_elements;
  CFI_CDESC_T(TWIN_MAX_RANK) storage;
  auto* const elements = reinterpret_cast<CFI_cdesc_t*>(&storage);
  CFI_index_t extents[TWIN_MAX_RANK];
  CFI_index_t ones[TWIN_MAX_RANK];
  std::copy_n(scope->extents, TWIN_MAX_RANK, extents);
  std::fill_n(ones, TWIN_MAX_RANK, 1);
  if (CFI_establish(elements, address, CFI_attribute_pointer, pointer->type, pointer->elem_len,
                    pointer->rank, extents) != CFI_SUCCESS) {
    return false;
  }
  // CFI_section could not give the strides of a row-major or transposed array.
  for (int d = 0; d < scope->rank; ++d) {
    elements->dim[d].sm = scope->strides[d] * static_cast<CFI_index_t>(pointer->elem_len);
  }
  if (CFI_setpointer(pointer, elements, ones) != CFI_SUCCESS) return false;
  try {
    const std::scoped_lock lock(lent_mutex);
    lent_pointers().push_back({array, address, scope->id, writes});
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace

extern "C" {

/// Reads an integer, or a list of them, of 32 or 64 bits. Gives their number, or -1 for anything
/// else. Only the first TWIN_MAX_RANK are stored.
std::int32_t twin_fortran_integers(const CFI_cdesc_t* list, std::int64_t* values) {
  const bool wide = list->type == CFI_type_int64_t;
  if (list->rank > 1 || (!wide && list->type != CFI_type_int32_t)) return -1;
  const CFI_index_t count = list->rank == 0 ? 1 : extent_of(list, 0);
  for (CFI_index_t i = 0; i < std::min<CFI_index_t>(count, TWIN_MAX_RANK); ++i) {
    const char* at = static_cast<const char*>(list->base_addr) + (i > 0 ? i * list->dim[0].sm : 0);
    values[i] = wide ? value_at<std::int64_t>(at) : value_at<std::int32_t>(at);
  }
  return static_cast<std::int32_t>(std::min<CFI_index_t>(count, INT32_MAX));
}

/// Reads a type(twin_array), a number or a logical. False for anything else.
bool twin_fortran_operand(const CFI_cdesc_t* given, twin_operand* operand) {
  const std::optional<twin_operand> found = operand_in(given);
  *operand = found.value_or(twin_operand{});
  return found.has_value();
}

/// Where the elements of `values` are. False if a stride is not a whole number of elements.
bool twin_fortran_locate(const CFI_cdesc_t* values, twin_scope* found) {
  *found = {.origin = values->base_addr, .rank = values->rank};
  const auto size = static_cast<CFI_index_t>(values->elem_len);
  for (int d = 0; d < std::min<int>(values->rank, TWIN_MAX_RANK); ++d) {
    if (values->dim[d].sm % size != 0) return false;
    found->extents[d] = extent_of(values, d);
    found->strides[d] = values->dim[d].sm / size;
  }
  return true;
}

// A pointer cannot be of assumed type, and Fortran allows one interface for a name.
#define TWIN_AIM(type)                                                        \
  bool twin_fortran_aim_##type(CFI_cdesc_t* pointer, const twin_array* array, \
                               const twin_scope* scope, bool writes) {        \
    return aim(pointer, array, scope, writes);                                \
  }
TWIN_AIM(bool)
TWIN_AIM(int8)
TWIN_AIM(int16)
TWIN_AIM(int32)
TWIN_AIM(int64)
TWIN_AIM(float32)
TWIN_AIM(float64)
TWIN_AIM(complex64)
TWIN_AIM(complex128)

std::size_t twin_fortran_element_bytes(const CFI_cdesc_t* values) { return values->elem_len; }

bool twin_fortran_has_lent(const twin_array* array) {
  const std::scoped_lock lock(lent_mutex);
  const std::vector<lent_pointer>& list = lent_pointers();
  return std::any_of(list.begin(), list.end(),
                     [&](const lent_pointer& each) { return each.array == array; });
}

/// Forgets the latest pointer to `address` that `array` lent, and gives its scope's id, or 0.
/// Pointers to the same elements look alike, so readers go first: a writer never closes too soon.
std::int64_t twin_fortran_take_back(const twin_array* array, const void* address) {
  const std::scoped_lock lock(lent_mutex);
  std::vector<lent_pointer>& list = lent_pointers();
  const auto latest = [&](bool writes) {
    return std::find_if(list.rbegin(), list.rend(), [&](const lent_pointer& each) {
      return each.array == array && each.address == address && each.writes == writes;
    });
  };
  auto found = latest(false);
  if (found == list.rend()) found = latest(true);
  if (found == list.rend()) return 0;
  const std::int64_t scope = found->scope;
  list.erase(std::next(found).base());
  return scope;
}

}  // extern "C"
