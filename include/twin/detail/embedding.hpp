#pragma once

// What a binding for another language needs beyond the arrays and their maths.

#include <memory>
#include <optional>
#include <string>
#include <twin/attributes.hpp>
#include <twin/detail/array_core.hpp>
#include <twin/error.hpp>
#include <twin/shape.hpp>
#include <twin/source_line.hpp>

namespace twin::detail {

/// Memory cannot go, because something holds the result of `keep_address`.
class TWIN_API address_kept : public access_error {
 public:
  using access_error::access_error;
};

/// Whether two views may share an element: they have one storage, and their boxes overlap.
TWIN_API bool may_alias(const array_ref& a, const array_ref& b) noexcept;

/// It expires when nothing can see the array's values any more. There is none if they are in the
/// caller's memory, which outlives the array.
TWIN_API std::optional<std::weak_ptr<const void>> lifetime_of_values(const array_ref& array);

/// Tells the report that `function` had no device version, and ran on `bytes` of arrays at the
/// host.
TWIN_API void record_fallback(const std::string& function, index bytes, source_line where);

/// Makes the library look in `folder` for what it loads on first use, such as cuBLAS, if neither
/// the dynamic loader nor the build knows of one.
TWIN_API void add_library_folder(std::string folder);

}  // namespace twin::detail
