#include "ops/fft/passes.hpp"

#include "array/operation.hpp"
#include "base/sizes.hpp"
#include "base/strided_copy.hpp"
#include "memory/work_memory.hpp"
#include "ops/engine/evaluate.hpp"
#include "ops/engine/terms.hpp"
#include "ops/fft/plan_cache.hpp"

namespace twin::detail::fourier {

namespace {

/// Along the halved axis, frequencies 0 and `length` / 2 are their own mirror images, so a real
/// signal has X[k] = conj(X[-k]) there. NumPy ignores the rest of X, but with it cuFFT's result is
/// undefined. This removes it.
void make_hermitian(const op_call& call, const array_ref& spectrum, std::span<const int> axes,
                    index length) {
  const index half = length / 2;
  const array_ref planes =
      slice_along(spectrum, axes.back(), length % 2 == 0 ? range{0, half + 1, half} : range{0, 1});
  const geometry& shape = planes->elements;
  expression work(shape.dimensions());
  if (axes.size() == 1) {
    work.store(planes, term_of(map_function::real, work.load(planes)));
  } else {
    const array_ref given = packed(call, planes, planes->layout);
    const expression::table table = work.open(given);
    axis_map unchanged = axis_map::ending_at(shape.rank, shape.rank);
    const auto mirrored = axes.first(axes.size() - 1);
    for (const int d : mirrored) unchanged.dimensions[d] = axis_map::none;
    term offset = work.offset(table, unchanged);
    for (const int d : mirrored) {
      const term k = work.coordinate(d);
      offset = offset + either(k == 0, k, like(k, shape.extents[d]) - k) * work.stride(table, d);
    }
    const term image = term_of(map_function::conj, work.gather(table, offset));
    work.store(planes, work.load(given) * 0.5 + image * 0.5);
  }
  evaluate(call, work);
}

pass_side side_of(const access& scope) noexcept {
  return {scope.elements(), reinterpret_cast<std::uintptr_t>(scope.data()) % data_alignment == 0};
}

void copy_elements(const op_call& call, index size, const std::byte* from, const geometry& read,
                   std::byte* to, const geometry& written) {
  strided_copy work{.from = from, .to = to, .run = size};
  for (int d = 0; d < read.rank; ++d) {
    work.add_loop(read.extents[d], read.strides[d] * size, written.strides[d] * size);
  }
  run_copy(call, work);
}

void enqueue_pass(const op_call& call, const pass_layout& pass, const access& input,
                  const access& output, double scale) {
  const plan_shape& shape = pass.shape;
  transform_job job{input.data(), output.data(), pass.loop, scale};
  std::optional<work_memory> packed_input;
  std::optional<work_memory> packed_output;
  const auto bytes_of = [](const geometry& view, index size) {
    return round_up(view.size() * size, data_alignment);
  };
  if (pass.packed_input) {
    job.input =
        packed_input.emplace(call.at, bytes_of(*pass.packed_input, shape.input_size())).data();
    copy_elements(call, shape.input_size(), input.data(), input.elements(), job.input,
                  *pass.packed_input);
  }
  if (pass.packed_output) {
    const index bytes = bytes_of(*pass.packed_output, shape.output_size());
    job.output = shape.is_in_place ? job.input : packed_output.emplace(call.at, bytes).data();
  }
  run_plan(call, shape, job);
  if (pass.packed_output) {
    copy_elements(call, shape.output_size(), job.output, *pass.packed_output, output.data(),
                  output.elements());
  }
}

}  // namespace

void run_pass(const op_call& call, fft_kind kind, std::span<const int> axes, const array_ref& from,
              const array_ref& to, double scale) {
  if (kind == fft_kind::irfft) make_hermitian(call, from, axes, to->elements.extents[axes.back()]);
  const bool is_in_place = same_view(from, to);
  const bool writes_input = is_in_place || kind == fft_kind::irfft;
  const std::array operands{
      operand{uncounted(from), writes_input ? access_mode::read_write : access_mode::read},
      operand{uncounted(to), access_mode::overwrite}};
  const auto enqueue = [&](std::span<const access> scopes) {
    const pass_layout pass = lay_out({.kind = kind,
                                      .is_double = component_type(to->type).size == 8,
                                      .axes = axes,
                                      .input = side_of(scopes.front()),
                                      .output = side_of(scopes.back()),
                                      .is_in_place = is_in_place,
                                      .least_per_call = kernels_for(call).least_per_call});
    enqueue_pass(call, pass, scopes.front(), scopes.back(), scale);
  };
  run_operation(call.operation, std::span(operands).first(is_in_place ? 1 : 2), call.at, call.where,
                std::cref(enqueue));
}

}  // namespace twin::detail::fourier
