#pragma once

// What the CPU's reductions and scans share.

#include <algorithm>

#include "base/sizes.hpp"
#include "base/thread_pool.hpp"
#include "ops/engine/cpu/interpreter.hpp"

namespace twin::detail {

/// Cuts the points of a reduction into *strips*: one chunk of the reduced loops, for up to `width`
/// neighbouring results of the inner loops. A strip is a matrix with a row for each position.
class strips {
 public:
  /// The most states that a strip may have, over all its lanes.
  static constexpr index most_states = 2048;

  struct strip {
    index chunk;
    index first_result;
    index width;
  };

  strips(const reduction_plan& plan, index lanes, index chunk_length, index block_length) noexcept
      : count_(plan.count),
        inner_(plan.inner),
        width_(std::min({plan.inner, most_states / lanes, block_length})),
        across_(divide_up(inner_, width_)),
        chunk_length_(chunk_length),
        chunks_(std::max<index>(divide_up(count_, chunk_length), 1)),
        size_(plan.results / inner_ * chunks_ * across_),
        end_position_(count_) {}

  /// Has `read` keep to these positions.
  void restrict_to(index first, index end) noexcept {
    first_position_ = first;
    end_position_ = end;
  }

  [[nodiscard]] index chunks() const noexcept { return chunks_; }

  /// Calls `visit(begin, end)` for ranges of strips, on several threads.
  template <class Visit>
  void share(const Visit& visit) const {
    constexpr index points_in_a_part = 65536;
    const index points = width_ * std::clamp<index>(count_, 1, chunk_length_);
    parallel_ranges(size_, divide_up(points_in_a_part, points), visit);
  }

  strip operator[](index i) const noexcept {
    if (across_ == 1 && chunks_ == 1) return {0, i * inner_, inner_};
    const index column = i % across_ * width_;
    return {i / across_ % chunks_, i / across_ / chunks_ * inner_ + column,
            std::min(width_, inner_ - column)};
  }

  /// Calls `visit(values, point, position, rows)` for the rows of a strip, several at a time. The
  /// thread's last strip is the one before `end`.
  template <class Visit>
  void read(interpreter& program, const strip& part, index end, const Visit& visit) const {
    const bool is_whole = across_ == 1;
    const index origin =
        is_whole ? part.first_result * count_
                 : part.first_result / inner_ * inner_ * count_ + part.first_result % inner_;
    const index stop = std::min(end_position_, (part.chunk + 1) * chunk_length_);
    const index most_rows = is_whole ? program.block_length() / width_ : 1;
    const bool has_all_rows = chunks_ == 1 && end_position_ - first_position_ == count_;
    for (index row = std::max(first_position_, part.chunk * chunk_length_); row < stop;
         row += most_rows) {
      const index rows = std::min(most_rows, stop - row);
      const index point = origin + row * inner_;
      // Short strips that follow each other share a block.
      const index limit = is_whole && has_all_rows && count_ <= most_rows
                              ? end * count_ * inner_
                              : point + rows * part.width;
      visit(program.values(point, rows * part.width, limit), point, row, rows);
    }
  }

 private:
  index count_;
  index inner_;
  index width_;
  index across_;
  index chunk_length_;
  index chunks_;
  index size_;
  index first_position_ = 0;
  index end_position_;
};

/// Converts a reducer's results to the type of a job's output, and stores them.
class result_writer {
 public:
  static constexpr index capacity = interpreter::longest_block;

  result_writer(const reduce_job& job, number_type result_type, bool kept_only)
      : convert_(conversion_loop(result_type, job.store().type)),
        view_(job.values.loops, job.store().slot, job.values.data[job.store().slot],
              size_of(job.store().type), kept_only) {}

  /// Room for `capacity` results.
  [[nodiscard]] std::byte* results() noexcept { return results_; }

  void write(index first, index count) {
    const std::byte* const from = results_;
    std::byte* const direct = view_.in_place(first, count);
    convert_(direct != nullptr ? direct : converted_, &from, count);
    if (direct == nullptr) view_.write(first, count, converted_);
  }

 private:
  dense_loop convert_;
  strided_view view_;
  alignas(64) std::byte results_[capacity * 16];
  alignas(64) std::byte converted_[capacity * 16];
};

}  // namespace twin::detail
