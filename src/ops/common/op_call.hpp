#pragma once

#include <functional>
#include <span>
#include <twin/detail/array_core.hpp>

namespace twin::detail {

class platform;

/// One call of an operation: its name in errors and the report, where it runs, and who made it.
struct op_call {
  const char* name;
  const place& at;
  source_line where;

  /// Throws shape_error, saying that the operation is not defined for the type of `input`.
  [[noreturn]] void refuse_type(const array_ref& input) const;

  /// Throws shape_error unless `out` holds `type` and has these extents.
  void require_output(const array_ref& out, element_type type,
                      std::span<const index> extents) const;

  void copy(const array_ref& from, const array_ref& to) const;

  /// A new dense array with the values of `input`.
  [[nodiscard]] array_ref packed(const array_ref& input, layout order) const;

  /// `input`, or a copy if writing an element of `out` could change another element of it.
  [[nodiscard]] array_ref apart_from(const array_ref& out, const array_ref& input) const;

  /// The platform of the place. The host's is the CPU's.
  [[nodiscard]] const detail::platform& platform() const;

  /// Throws device_error, saying that the platform has no kernel for the operation.
  [[noreturn]] void refuse_platform() const;

  /// Runs CPU code as a kernel here. On a simulated GPU that is later, so it must capture by value.
  void run_on_cpu(std::function<void()> kernel) const;
};

}  // namespace twin::detail
