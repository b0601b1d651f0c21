#pragma once

// What the lower layers know of deferred results, which ops/fusion makes.

#include <cstddef>
#include <cstdint>

namespace twin::detail {

class queue;

/// Why an elementwise result took a pass of its own.
enum class unfused : std::uint8_t {
  open_scope,
  kept_address,
  wrapped_memory,
  borrowed_stream,
  no_room,
  no_compiler,
  other_place,
  reshaped,
  reused,
  broadcast,
  too_long,
  too_many,
  input_written,
  needed_whole,
};
inline constexpr std::size_t unfused_reasons = static_cast<std::size_t>(unfused::needed_whole) + 1;

/// Starts all waiting results, or those that were made for one stream. It throws what they throw.
void start_deferred_work(const queue* only = nullptr);

/// Gives the function that does that.
void set_deferred_starter(void (*start)(const queue* only)) noexcept;

}  // namespace twin::detail
