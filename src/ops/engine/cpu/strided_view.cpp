#include "ops/engine/cpu/strided_view.hpp"

#include <algorithm>
#include <cstring>

namespace twin::detail {

namespace {

/// By doubling, as the compiler would store an array of bytes one element at a time.
template <class Element>
void repeat_element(Element value, Element* out, index count) noexcept {
  constexpr index seed = 16;
  std::fill_n(out, std::min(count, seed), value);
  for (index done = seed; done < count; done *= 2) {
    std::copy_n(out, std::min(done, count - done), out + done);
  }
}

}  // namespace

strided_view::strided_view(const iteration_plan& loops, int operand, std::byte* data,
                           index element_size, bool kept_only) noexcept
    : data_(data), size_(element_size), rank_(0) {
  // Loops that another operand keeps apart may be one for this.
  for (int d = 0; d < loops.rank; ++d) {
    const index extent = loops.extents[d];
    const index stride = loops.strides[operand][d];
    if (extent == 1 || (kept_only && d >= loops.first_reduced && d < loops.end_reduced)) continue;
    if (rank_ == 0 || strides_[rank_ - 1] != stride * extent) extents_[rank_++] = 1;
    extents_[rank_ - 1] *= extent;
    strides_[rank_ - 1] = stride;
  }
  if (rank_ == 0) extents_[0] = strides_[0] = rank_ = 1;
}

template <class Visit>
void strided_view::for_each_row(index first, index count, const Visit& visit) const {
  const int last = rank_ - 1;
  iteration_plan::loop_values at;
  index offset = 0;
  for (int d = last; d >= 0; --d) {
    at[d] = d == 0 ? first : first % extents_[d];
    if (d > 0) first /= extents_[d];
    offset += at[d] * strides_[d];
  }
  for (index done = 0;;) {
    const index length = std::min(count - done, extents_[last] - at[last]);
    visit(offset, done, length);
    done += length;
    if (done == count) return;
    offset -= std::exchange(at[last], 0) * strides_[last];
    for (int d = last - 1; d >= 0; --d) {
      offset += strides_[d];
      if (++at[d] < extents_[d]) break;
      offset -= std::exchange(at[d], 0) * strides_[d];
    }
  }
}

std::byte* strided_view::start_in_one_row(index first, index count) const noexcept {
  const index length = extents_[rank_ - 1];
  if (rank_ > 1 && first % length + count > length) return nullptr;
  std::byte* found = nullptr;
  for_each_row(first, 1, [&](index offset, index, index) { found = data_ + offset * size_; });
  return found;
}

void strided_view::read(index first, index count, std::byte* to) const {
  with_size(size_, [&]<class Element>(Element) {
    const index step = strides_[rank_ - 1];
    for_each_row(first, count, [&](index offset, index done, index length) {
      const auto* const row = reinterpret_cast<const Element*>(data_) + offset;
      auto* const out = reinterpret_cast<Element*>(to) + done;
      if (step == 0) {
        repeat_element(*row, out, length);
      } else {
        for (index i = 0; i < length; ++i) out[i] = row[i * step];
      }
    });
  });
}

void strided_view::write(index first, index count, const std::byte* from) const {
  with_size(size_, [&]<class Element>(Element) {
    const index step = strides_[rank_ - 1];
    for_each_row(first, count, [&](index offset, index done, index length) {
      auto* const row = reinterpret_cast<Element*>(data_) + offset;
      const auto* const in = reinterpret_cast<const Element*>(from) + done;
      for (index i = 0; i < length; ++i) row[i * step] = in[i];
    });
  });
}

void strided_view::read_offsets(index first, index count, index* to) const noexcept {
  const index step = strides_[rank_ - 1];
  // By value, as a store might change what a reference refers to.
  for_each_row(first, count, [to, step](index offset, index done, index length) {
    for (index i = 0; i < length; ++i, offset += step) to[done + i] = offset;
  });
}

}  // namespace twin::detail
