#include "ops/engine/cpu/loops.hpp"
#include "ops/maths/conversions.hpp"

namespace twin::detail {

namespace {

template <class To, class From>
void convert_dense(std::byte* out, const std::byte* const* inputs, index count) {
  auto* const to = reinterpret_cast<To*>(out);
  const auto* const from = reinterpret_cast<const From*>(inputs[0]);
  TWIN_INDEPENDENT_STEPS
  for (index i = 0; i < count; ++i) to[i] = maths::converted<To>(from[i]);
}

}  // namespace

dense_loop conversion_loop(number_type from, number_type to) {
  return with_type(from, [to]<class From>(From) {
    return with_type(to, []<class To>(To) -> dense_loop { return convert_dense<To, From>; });
  });
}

}  // namespace twin::detail
