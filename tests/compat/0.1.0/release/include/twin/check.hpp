#pragma once
#include <cstdint>
#include <twin/attributes.hpp>
namespace twin {
TWIN_API bool is_checking();
TWIN_API std::int64_t finish_checks();
}  // namespace twin
