#include <algorithm>
#include <complex>

#include "base/thread_pool.hpp"
#include "ops/common/cpu/blocks.hpp"
#include "ops/elementwise/functions.hpp"

namespace twin::detail {

namespace {

constexpr index elements_in_a_part = 32768;

using dense_loop = void (*)(std::byte* out, const std::byte* a, const std::byte* b, index count);

template <class Mapping>
void map_dense(std::byte* out, const std::byte* a, const std::byte* b, index count) {
  auto* const results = reinterpret_cast<maths::output_of<Mapping>*>(out);
  const auto* const left = reinterpret_cast<const Mapping::input*>(a);
  const auto* const right = reinterpret_cast<const Mapping::input*>(b);
  for (index i = 0; i < count; ++i) results[i] = Mapping::apply(left[i], right[i]);
}

void map_part(const map_job& job, dense_loop loop, index begin, index end) {
  const auto data_of = [](const map_job::input& in) { return in.data ? in.data : in.value; };
  block_view output(job.loops, 0, job.output, job.output_type.size);
  block_view first(job.loops, 1, data_of(job.inputs[0]), job.input_type.size);
  block_view second(job.loops, 2, data_of(job.inputs[1]), job.input_type.size);
  const bool is_binary = operand_count(job.function) == 2;
  for (index at = begin; at < end; at += block_view::block_length) {
    const index count = std::min(block_view::block_length, end - at);
    const std::byte* const a = first.read(at, count);
    const std::byte* const b = is_binary ? second.read(at, count) : a;
    output.write(at, count, [&](std::byte* out) { loop(out, a, b, count); });
  }
}

}  // namespace

void map_on_cpu(const op_call& call, const map_job& job) {
  dense_loop loop = nullptr;
  maths::with_mapping<std::complex>(job,
                                    [&]<class Mapping>(Mapping) { loop = map_dense<Mapping>; });
  call.run_on_cpu([job, loop] {
    parallel_ranges(job.loops.size(), elements_in_a_part,
                    [&](index begin, index end) { map_part(job, loop, begin, end); });
  });
}

}  // namespace twin::detail
