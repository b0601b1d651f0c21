#pragma once

#include <new>

namespace twin::detail {

/// Sets a little heap aside for `finish_despite_bad_alloc`, unless that is done already.
void keep_heap_reserve() noexcept;

/// Frees the reserve, and after the first attempt gives other threads time to free memory too. Ends
/// the program with a message if the heap stays full.
void relieve_heap(int attempt) noexcept;

/// Runs a step of bookkeeping that allocates a little but must not be left undone, as the data that
/// it describes has changed already. After throwing std::bad_alloc, `step` must be safe to repeat.
template <class Step>
void finish_despite_bad_alloc(const Step& step) noexcept {
  for (int attempt = 0;; ++attempt) {
    try {
      step();
      return;
    } catch (const std::bad_alloc&) {
      relieve_heap(attempt);
    }
  }
}

}  // namespace twin::detail
