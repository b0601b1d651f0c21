#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "base/strided_copy.hpp"

namespace twin::detail {

/// Counts the distinct pages of a block of memory that copies have touched. Safe on any thread.
class touched_pages {
 public:
  /// Notes the `end` of a copy that lies in the block, and gives the bytes of all the pages so far.
  /// It may stop counting once they reach `enough`.
  index add(const std::byte* block, index block_bytes, const strided_copy& copy, side end,
            index enough);

 private:
  void mark(index first_byte, index bytes) noexcept;

  std::mutex mutex_;
  std::vector<std::uint64_t> words_;  ///< One bit for each page.
  index pages_ = 0;
};

}  // namespace twin::detail
