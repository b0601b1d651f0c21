#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <twin/attributes.hpp>
#include <twin/detail/element_type.hpp>
#include <twin/detail/geometry.hpp>
#include <twin/place.hpp>
#include <twin/source_line.hpp>
#include <twin/state.hpp>
namespace twin::detail {
struct array_state {
  geometry elements;
  element_type type;
  twin::layout layout = twin::layout::row_major;
};
using array_ref = std::shared_ptr<const array_state>;
[[noreturn]] TWIN_API void throw_moved_from();
TWIN_API array_ref make_array(element_type type, std::span<const index> extents, layout order,
                              source_line where);
TWIN_API array_ref make_array_from(element_type type, std::span<const index> extents,
                                   const void* values, index count, const place& at,
                                   source_line where);
struct foreign_memory {
  void* data = nullptr;
  bool read_only = false;
  const index* strides = nullptr;         ///< In elements; null if dense in the array's layout.
  std::shared_ptr<void> owner = nullptr;  ///< Dropped once the library is done with the memory.
};
TWIN_API array_ref wrap(element_type type, std::span<const index> extents, layout order,
                        foreign_memory memory, const place& at, source_line where);
TWIN_API void attach(const array_ref& array, void* data, const place& at, contents holds,
                     source_line where);
TWIN_API void detach(const array_ref& array, const place& at, source_line where);
TWIN_API array_ref slice(const array_ref& array, std::span<const selector> selectors);
TWIN_API array_ref transposed(const array_ref& array);
TWIN_API array_ref reshape(const array_ref& array, std::span<const index> extents);
TWIN_API array_ref clone(const array_ref& array, source_line where);
TWIN_API void fill(const array_ref& array, const void* value, const place* at, source_line where);
TWIN_API void resize(const array_ref& array, index extent, source_line where);
TWIN_API void reserve(const array_ref& array, index extent, source_line where);
TWIN_API void get_element(const array_state& array, const index* at, void* value,
                          source_line where);
TWIN_API void set_element(const array_state& array, const index* at, const void* value,
                          source_line where);
TWIN_API std::uint64_t stamp_element(const array_state& array, const index* at);
TWIN_API void get_stamped_element(const array_state& array, const index* at, void* value,
                                  std::uint64_t stamp, bool named, source_line where);
TWIN_API status status_of(const array_ref& array, const place& at);
TWIN_API array_info info_of(const array_ref& array);
TWIN_API transfer_stats stats_of(const array_ref& array);
TWIN_API std::string label_of(const array_ref& array);
TWIN_API void set_label(const array_ref& array, std::string label);
TWIN_API void prefetch(const array_ref& array, const place& at, source_line where);
TWIN_API void force_copy_to(const array_ref& array, const place& at, source_line where);
TWIN_API void release(const array_ref& array, const place& at, source_line where);
TWIN_API std::shared_ptr<void> keep_address(const array_ref& array, const place& at);
}  // namespace twin::detail
