#pragma once
#include <cstdint>
#include <twin/attributes.hpp>
#include <twin/device.hpp>
namespace twin {
TWIN_API int thread_count();
TWIN_API void set_thread_count(int count);
TWIN_API std::int64_t pinned_memory_limit();
TWIN_API void set_pinned_memory_limit(std::int64_t bytes);
TWIN_API std::int64_t memory_budget(const device& where);
TWIN_API void set_memory_budget(const device& where, std::int64_t bytes);
TWIN_API std::int64_t memory_in_use(const device& where);
TWIN_API std::int64_t pinned_memory_in_use();
TWIN_API void trim_caches();
}  // namespace twin
