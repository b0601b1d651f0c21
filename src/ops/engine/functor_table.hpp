#pragma once

// From the rows of the tables to their functors and reducers, for kernels that are compiled with
// the library.

#include "ops/engine/program.hpp"
#include "ops/engine/reducer_kind.hpp"
#include "ops/maths/functors.hpp"
#include "ops/maths/reducers.hpp"

namespace twin::detail {

template <map_function F>
struct functor_of;

#define TWIN_FUNCTION(number, name, ...)                   \
  template <>                                              \
  struct functor_of<map_function::name> {                  \
    template <class... Arguments>                          \
    TWIN_MATHS static auto apply(Arguments... arguments) { \
      return maths::functor::name(arguments...);           \
    }                                                      \
  };
#include <twin/detail/functions.inc>
#undef TWIN_FUNCTION

/// Whether `function` has a functor for `type`.
constexpr bool computes_in(map_function function, element_type type) {
  return is_in(row_of(function).domain, type) &&
         (!is_short_float(type) || takes_short_floats(function));
}

template <reducer_kind Kind>
struct reducer_of;

#define TWIN_ROW(name, types)             \
  template <>                             \
  struct reducer_of<reducer_kind::name> { \
    template <class T>                    \
    using type = maths::reducer::name<T>; \
  };
TWIN_REDUCERS(TWIN_ROW)
#undef TWIN_ROW

}  // namespace twin::detail
