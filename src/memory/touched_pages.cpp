#include "memory/touched_pages.hpp"

#include <algorithm>
#include <bit>

#include "base/sizes.hpp"

namespace twin::detail {

namespace {

constexpr index counted_page = 4 * KiB;
constexpr index pages_in_a_word = 64;

}  // namespace

void touched_pages::mark(index first_byte, index bytes) noexcept {
  const index end = divide_up(first_byte + bytes, counted_page);
  for (index page = first_byte / counted_page; page < end;) {
    const index shift = page % pages_in_a_word;
    const index count = std::min(end - page, pages_in_a_word - shift);
    const std::uint64_t bits = (~std::uint64_t{0} >> unsigned_size(pages_in_a_word - count))
                               << unsigned_size(shift);
    std::uint64_t& word = words_[unsigned_size(page / pages_in_a_word)];
    pages_ += std::popcount(bits & ~word);
    word |= bits;
    page += count;
  }
}

index touched_pages::add(const std::byte* block, index block_bytes, const strided_copy& copy,
                         side end, index enough) {
  strided_copy walk = collapsed(copy, end);
  const auto stride_of = [&](int d) {
    return end == side::from ? walk.loops[d].from_stride : walk.loops[d].to_stride;
  };
  // Runs that are less than a page apart leave no page between them untouched.
  while (walk.rank > 0 && stride_of(walk.rank - 1) - walk.run < counted_page) {
    --walk.rank;
    walk.run += (walk.loops[walk.rank].count - 1) * stride_of(walk.rank);
  }
  const index first = (end == side::from ? walk.from : walk.to) - block;

  const std::scoped_lock lock(mutex_);
  words_.resize(unsigned_size(divide_up(block_bytes, counted_page * pages_in_a_word)));
  for (index i = 0, runs = walk.runs(); i < runs && pages_ * counted_page < enough; ++i) {
    index offset = first;
    for (index rest = i, d = walk.rank - 1; d >= 0; rest /= walk.loops[d--].count) {
      offset += rest % walk.loops[d].count * stride_of(static_cast<int>(d));
    }
    mark(offset, walk.run);
  }
  return pages_ * counted_page;
}

}  // namespace twin::detail
