target_sources(twin_core PRIVATE
  budget.cpp
  device_block.cpp
  file_mapping.cpp
  host_block.cpp
  host_pages.cpp
  paged_block.cpp
  pinned_parts.cpp
  pinning.cpp
  touched_pages.cpp
  work_memory.cpp)
