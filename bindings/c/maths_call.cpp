#include "maths_call.hpp"

#include <complex>
#include <cstdint>
#include <vector>

namespace twin::c {

void give_all(std::initializer_list<wanted_array> results) {
  std::vector<twin_array*> made;
  made.reserve(results.size());
  try {
    for (const auto& [handle, array] : results) {
      made.push_back(handle != nullptr ? add_handle({array}) : nullptr);
    }
  } catch (...) {
    for (twin_array* each : made) twin_destroy(each);
    throw;
  }
  auto next = made.begin();
  for (const wanted_array& each : results) {
    if (each.handle != nullptr) *each.handle = *next;
    ++next;
  }
}

detail::argument operand_from(const call& from, const twin_operand* operand,
                              const char* parameter) {
  using detail::argument;
  const twin_operand& given = *from.required(operand, parameter);
  if (given.array != nullptr) return argument::of_array(input(from, given.array, parameter));
  switch (given.type) {
    case TWIN_BOOL:
      return argument::of_value(given.integer != 0, true);
    case TWIN_INT64:
      return argument::of_value(given.integer, true);
    case TWIN_UINT64:
      return argument::of_value(static_cast<std::uint64_t>(given.integer), true);
    case TWIN_FLOAT64:
      return argument::of_value(given.real, true);
    case TWIN_COMPLEX128:
      return argument::of_value(std::complex(given.real, given.imaginary), true);
    default:
      from.fail(
          "`{}` has no array, and its type is {}, not TWIN_BOOL, TWIN_INT64, TWIN_UINT64, "
          "TWIN_FLOAT64 or TWIN_COMPLEX128",
          parameter, given.type);
  }
}

std::span<const int> axes_from(const call& from, int count, const int* axes,
                               const char* parameter) {
  if (count < 0 || count > max_rank) {
    from.fail<shape_error>("the number of axes must be 0 to {}, but it is {}", max_rank, count);
  }
  if (count > 0) from.required(axes, parameter);
  return {axes, static_cast<std::size_t>(count)};
}

}  // namespace twin::c
