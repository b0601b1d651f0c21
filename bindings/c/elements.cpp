#include "arguments.hpp"
#include "handles.hpp"

using namespace twin::c;
using twin::detail::array_ref;

namespace {

void require_element(const call& from, const array_ref& array, int rank, const int64_t* at,
                     twin_type type, const void* value) {
  require_rank(from, array, rank);
  if (rank > 0) from.required(at, "at");
  require_type(from, array, type);
  from.required(value, "value");
}

}  // namespace

twin_result twin_get(const twin_array* array, int32_t rank, const int64_t* at, twin_type type,
                     void* value) {
  return guarded_at_line(__func__, [&](const call& from) {
    const array_ref& source = input(from, array);
    require_element(from, source, rank, at, type, value);
    twin::detail::get_element(*source, at, value, from.where);
  });
}

twin_result twin_set(twin_array* array, int32_t rank, const int64_t* at, twin_type type,
                     const void* value) {
  return guarded_at_line(__func__, [&](const call& from) {
    const array_ref& target = output(from, array);
    require_element(from, target, rank, at, type, value);
    twin::detail::set_element(*target, at, value, from.where);
  });
}

twin_result twin_exchange(twin_array* array, int32_t rank, const int64_t* at, twin_type type,
                          const void* value, void* old) {
  return guarded_at_line(__func__, [&](const call& from) {
    const array_ref& target = output(from, array);
    require_element(from, target, rank, at, type, value);
    twin::detail::exchange_element(*target, at, value, from.required(old, "old"), from.where);
  });
}

twin_result twin_fill(twin_array* array, twin_type type, const void* value,
                      const twin_place* place) {
  return guarded_at_line(__func__, [&](const call& from) {
    const array_ref& target = output(from, array);
    require_type(from, target, type);
    twin::detail::fill(target, from.required(value, "value"), optional_place(from, place).get(),
                       from.where);
  });
}
