#include "ops/common/op_call.hpp"

#include <algorithm>
#include <twin/detail/promotion.hpp>
#include <twin/detail/untracked.hpp>
#include <vector>

#include "array/operation.hpp"
#include "array/views.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "coherence/storage.hpp"
#include "device/cpu/host_copy.hpp"
#include "device/device_state.hpp"
#include "device/recording.hpp"

namespace twin::detail {

std::string described(const array_ref& array) {
  return fmt::format("{} is {}{}", name_of(array), shape_text(array->elements.dimensions()),
                     array->elements.rank == 1 ? " long" : "");
}

void refuse_type(const op_call& call, const array_ref& input) {
  fail<shape_error>("{} is not defined for {}, which {} holds", call.operation,
                    name_of(input->type), name_of(input));
}

void require_numeric(const op_call& call, const array_ref& input) {
  if (!is_numeric(input->type)) refuse_type(call, input);
}

void require_ordered(const op_call& call, const array_ref& input) {
  if (!is_numeric(input->type) || level_of(input->type) == 3) refuse_type(call, input);
}

void require_integers(const op_call& call, const array_ref& input) {
  if (is_numeric(input->type) && holds_integers(input->type)) return;
  fail<shape_error>("{}: expected integers, but {} holds {}", call.operation, name_of(input),
                    name_of(input->type));
}

void require_rank(const op_call& call, const array_ref& array, int least, int most) {
  const int rank = array->elements.rank;
  if (rank >= least && rank <= most) return;
  const std::string others = most == max_rank ? " or more" : fmt::format(" or {}", most);
  fail<shape_error>("{}: expected rank {}{}, but {}", call.operation, least,
                    most > least ? others : "", described(array));
}

void require_output(const op_call& call, const array_ref& out, std::span<const index> extents) {
  if (std::ranges::equal(out->elements.dimensions(), extents)) return;
  fail<shape_error>("{}: the result is {}{}, but the output {}", call.operation,
                    shape_text(extents), extents.size() == 1 ? " long" : "", described(out));
}

void require_output(const op_call& call, const array_ref& out, element_type type,
                    std::span<const index> extents) {
  if (out->type != type) {
    fail<shape_error>("{}: the result is {}, but the output {} holds {}", call.operation,
                      name_of(type), name_of(out), name_of(out->type));
  }
  require_output(call, out, extents);
}

array_ref new_array(const op_call& call, element_type type, std::span<const index> extents,
                    layout order) {
  return make_array(type, extents, order, call.where);
}

array_ref new_vector(const op_call& call, element_type type, index length) {
  return new_array(call, type, {&length, 1});
}

void copy(const op_call& call, const array_ref& from, const array_ref& to) {
  copy({.array = &from}, {.array = &to}, from->type.size, &call.at, call.where);
}

array_ref packed(const op_call& call, const array_ref& input, layout order) {
  array_ref result = new_array(call, input->type, input->elements.dimensions(), order);
  copy(call, input, result);
  return result;
}

array_ref reshaped(const op_call& call, const array_ref& input, std::span<const index> extents) {
  if (array_ref view = try_reshape(input, extents)) return view;
  return reshape(packed(call, input, layout::row_major), extents);
}

array_ref flattened(const op_call& call, const array_ref& input) {
  return reshaped(call, input, std::array{input->elements.size()});
}

array_ref slice_along(const array_ref& array, int dimension, selector part) {
  std::vector<selector> selectors(unsigned_size(array->elements.rank), twin::all);
  selectors[unsigned_size(dimension)] = part;
  return slice(array, selectors);
}

bool is_on_host(const array_ref& input) {
  const storage::whereabouts found = view_of(*input).owner->find(view_of(*input));
  return found.all_on_host || !found.home || memory_owner(*found.home) == nullptr;
}

place place_to_inspect(const op_call& call, const array_ref& input) {
  const device_state* const device = memory_owner(call.at);
  if (device == nullptr || !is_on_host(input)) return call.at;
  // The host reads about this many in the time of a launch and a wait.
  constexpr index most_for_the_host = 16384;
  if (input->elements.size() <= most_for_the_host) return host;
  const storage::whereabouts found = view_of(*input).owner->find(view_of(*input), device);
  const bool is_there_too = found.all_at_home && memory_owner(*found.home) == device;
  return is_there_too ? call.at : place(host);
}

indices point_at(const geometry& shape, index number) noexcept {
  indices point{};
  for (int d = shape.rank - 1; d >= 0; --d) {
    point[d] = number % shape.extents[d];
    number /= shape.extents[d];
  }
  return point;
}

const platform& platform_of(const op_call& call) {
  return (call.at.is_host() ? host_queue() : *call.at.queue()).device().platform();
}

void refuse_platform(const op_call& call) {
  fail<device_error>("{} has no kernel for {} devices", call.operation,
                     platform_of(call).traits().name);
}

void run_copy(const op_call& call, const strided_copy& work) {
  if (const device_state* owner = memory_owner(call.at)) {
    owner->driver().copy_by_kernel(call.at.queue()->handle(), collapsed(work), memory_kind::device,
                                   memory_kind::device);
  } else {
    run_on_cpu(call, [work] { copy_on_host(work); });
  }
}

}  // namespace twin::detail
