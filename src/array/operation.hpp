#pragma once

#include <functional>
#include <span>
#include <twin/detail/access.hpp>
#include <twin/detail/call_core.hpp>
#include <twin/detail/embedding.hpp>

namespace twin::detail {

inline constexpr int most_operands = 24;

struct operand {
  array_ref array;
  access_mode mode = access_mode::read;
  const source_line* named_at = nullptr;  ///< Where its transfers are charged, if not at the call.
};

/// A handle whose copies count nothing, for as long as the caller keeps `array`. It is for scopes:
/// a slice of it would not keep the storage alive.
inline array_ref uncounted(const array_ref& array) noexcept { return {array_ref(), array.get()}; }

/// Whether an operation counts as one of the maths' launches.
enum class pass_kind : std::uint8_t { maths, transfer };

/// Runs one library operation at `at`. It allocates for every operand, opens those that are read,
/// then those that are overwritten, and calls `enqueue` with the scopes in the operands' order. If
/// anything throws before `enqueue` has written, every array keeps its values. The caller must have
/// an `operand_reservation`.
void run_operation(const char* name, std::span<const operand> operands, const place& at,
                   source_line where, const enqueue_kernel& enqueue,
                   pass_kind kind = pass_kind::maths);

/// The same for scopes that are the program's own. It takes no reservation and undoes nothing once
/// they are open, so `enqueue` may be any code of the program's.
void run_in_users_scopes(std::span<const operand> operands, const place& at, source_line where,
                         const enqueue_kernel& enqueue);

/// Throws access_error if an open scope would refuse one of the operands.
void require_admission(std::span<const operand> operands, const place& at, source_line where,
                       const char* name);

/// Whether two views are the same elements in the same order.
bool same_view(const array_ref& a, const array_ref& b) noexcept;

/// The array for an error message: its label in quotes, or the line that made it.
std::string name_of(const array_ref& array);

}  // namespace twin::detail
