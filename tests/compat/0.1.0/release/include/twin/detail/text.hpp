#pragma once
#include <span>
#include <string>
#include <string_view>
#include <twin/attributes.hpp>
#include <twin/shape.hpp>
namespace twin::detail {
TWIN_API std::string shape_text(std::span<const index> extents);
TWIN_API std::string printable(std::string_view text);
}  // namespace twin::detail
