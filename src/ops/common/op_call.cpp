#include "ops/common/op_call.hpp"

#include <algorithm>
#include <twin/detail/untracked.hpp>

#include "array/operation.hpp"
#include "base/text.hpp"
#include "device/device_state.hpp"

namespace twin::detail {

void op_call::refuse_type(const array_ref& input) const {
  fail<shape_error>("{} is not defined for {}, which {} holds", name, name_of(input->type),
                    name_of(input));
}

void op_call::require_output(const array_ref& out, element_type type,
                             std::span<const index> extents) const {
  if (out->type != type) {
    fail<shape_error>("{}: the result is {}, but the output {} holds {}", name, name_of(type),
                      name_of(out), name_of(out->type));
  }
  if (!std::ranges::equal(out->elements.dimensions(), extents)) {
    fail<shape_error>("{}: the result is {}, but the output {} is {}", name, shape_text(extents),
                      name_of(out), shape_text(out->elements.dimensions()));
  }
}

void op_call::copy(const array_ref& from, const array_ref& to) const {
  detail::copy({.array = &from}, {.array = &to}, from->type.size, &at, where);
}

array_ref op_call::packed(const array_ref& input, layout order) const {
  array_ref result = make_array(input->type, input->elements.dimensions(), order, where);
  copy(input, result);
  return result;
}

array_ref op_call::apart_from(const array_ref& out, const array_ref& input) const {
  if (!may_alias(out, input) || same_view(out, input)) return input;
  return packed(input, natural_order(out->elements));
}

const platform& op_call::platform() const {
  return (at.is_host() ? host_queue() : *at.queue()).device().platform();
}

void op_call::refuse_platform() const {
  fail<device_error>("{} has no kernel for {} devices", name, platform().traits().name);
}

void op_call::run_on_cpu(std::function<void()> kernel) const {
  if (const device_state* owner = memory_owner(at)) {
    owner->driver().run_cpu_kernel(at.queue()->handle(), std::move(kernel));
  } else {
    kernel();
  }
}

}  // namespace twin::detail
