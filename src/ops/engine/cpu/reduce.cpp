#include <cstring>
#include <optional>

#include "memory/work_memory.hpp"
#include "ops/common/sent_result.hpp"
#include "ops/engine/cpu/strips.hpp"

namespace twin::detail {

namespace {

/// The lanes of the plan for `width` results, which also let the compiler use vector instructions.
class lane_states {
 public:
  lane_states(const reducer_loops& reducer, index lanes) noexcept
      : reducer_(reducer), lanes_(reducer.is_exact ? 1 : lanes) {}

  [[nodiscard]] index lanes() const noexcept { return lanes_; }

  void start(index width) noexcept {
    width_ = width;
    reducer_.start(states_, lanes_ * width);
  }

  void add(const std::byte* values, index position, index rows) noexcept {
    reducer_.add(states_, values, rows, width_, lanes_, position);
  }

  void merge(index position, const std::byte* others) noexcept {
    reducer_.merge(lane(position % lanes_), others, width_);
  }

  // The lanes of a strip lie together, at the place of its first result.

  void save(std::byte* all, index first_result) const noexcept {
    std::memcpy(all + first_result * result_bytes(), states_,
                unsigned_size(width_ * result_bytes()));
  }
  void restore(const std::byte* all, index first_result) noexcept {
    std::memcpy(states_, all + first_result * result_bytes(),
                unsigned_size(width_ * result_bytes()));
  }

  /// The `width` states that the lanes come to.
  const std::byte* fold() noexcept {
    for (index half = lanes_ / 2; half > 0; half /= 2) {
      reducer_.merge(states_, lane(half), half * width_);
    }
    return states_;
  }

 private:
  [[nodiscard]] index result_bytes() const noexcept { return lanes_ * reducer_.state_size; }
  std::byte* lane(index i) noexcept { return states_ + i * width_ * reducer_.state_size; }

  const reducer_loops& reducer_;
  index lanes_;
  index width_ = 0;
  alignas(64) std::byte states_[strips::most_states * reducer_loops::largest_state];
};

/// Finishes the states of consecutive results, and stores them a batch at a time.
class finisher {
 public:
  finisher(const reduce_job& job, const reducer_loops& reducer)
      : job_(job), reducer_(reducer), writer_(job, reducer.result_type, true) {}

  void add(index first_result, const std::byte* states, index count) {
    if (waiting_ + count > result_writer::capacity) flush();
    if (waiting_ == 0) first_ = first_result;
    reducer_.finish(writer_.results() + waiting_ * size_of(reducer_.result_type), states, count,
                    static_cast<double>(job_.plan.count), job_.correction);
    waiting_ += count;
  }

  void flush() {
    if (waiting_ > 0) writer_.write(first_, std::exchange(waiting_, 0));
  }

 private:
  const reduce_job& job_;
  const reducer_loops& reducer_;
  result_writer writer_;
  index first_ = 0;
  index waiting_ = 0;
};

void reduce_chunks(const reduce_job& job, const reducer_loops& reducer,
                   const reduction_part& range) {
  const reduction_plan& plan = job.plan;
  strips all(plan, reducer.is_exact ? 1 : plan.lanes, plan.chunk_length,
             interpreter::block_length_of(job.values.program));
  all.restrict_to(range.first, range.end);
  all.share([&](index begin, index end) {
    interpreter program(job.values, false);
    lane_states states(reducer, plan.lanes);
    finisher out(job, reducer);
    for (index i = begin; i < end; ++i) {
      const strips::strip part = all[i];
      const index chunk_begin = part.chunk * plan.chunk_length;
      const index chunk_end = std::min(chunk_begin + plan.chunk_length, plan.count);
      if (plan.chunks > 1 && (chunk_end <= range.first || chunk_begin >= range.end)) continue;
      states.start(part.width);
      if (chunk_begin < range.first) states.restore(range.lanes_before, part.first_result);
      all.read(program, part, end, [&](const std::byte* values, index, index position, index rows) {
        states.add(values, position, rows);
      });
      if (range.end < chunk_end) {
        states.save(range.lanes_after, part.first_result);
      } else if (plan.chunks == 1) {
        out.add(part.first_result, states.fold(), part.width);
      } else {
        std::memcpy(range.chunk_states +
                        (part.chunk * plan.results + part.first_result) * reducer.state_size,
                    states.fold(), unsigned_size(part.width * reducer.state_size));
      }
    }
    out.flush();
  });
}

void merge_chunks(const reduce_job& job, const reducer_loops& reducer, const std::byte* partial) {
  const reduction_plan& plan = job.plan;
  lane_states states(reducer, plan.merge_lanes);
  finisher out(job, reducer);
  const index most = std::min(strips::most_states / states.lanes(), result_writer::capacity);
  for (index first = 0; first < plan.results; first += most) {
    const index width = std::min(most, plan.results - first);
    states.start(width);
    for (index chunk = 0; chunk < plan.chunks; ++chunk) {
      states.merge(chunk, partial + (chunk * plan.results + first) * reducer.state_size);
    }
    out.add(first, states.fold(), width);
  }
  out.flush();
}

}  // namespace

void reduce_on_cpu(const op_call& call, const reduce_job& job) {
  const reducer_loops& reducer = loops_of(job.reducer, job.input_type());
  std::optional<work_memory> memory;
  if (job.plan.chunks > 1) {
    memory.emplace(call.at, job.plan.chunks * job.plan.results * reducer.state_size);
  }
  reduce_part_on_cpu(call, job,
                     {0, job.plan.count, nullptr, nullptr, memory ? memory->data() : nullptr});
}

void reduce_part_on_cpu(const op_call& call, const reduce_job& job, const reduction_part& part) {
  run_on_cpu(call, [job, &reducer = loops_of(job.reducer, job.input_type()), part] {
    reduce_chunks(job, reducer, part);
    if (part.end < job.plan.count) return;
    if (job.plan.chunks > 1) merge_chunks(job, reducer, part.chunk_states);
    send_from_cpu(job.slot, job.values.data[job.store().slot], size_of(job.store().type));
  });
}

}  // namespace twin::detail
