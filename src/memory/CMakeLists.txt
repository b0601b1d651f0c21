target_sources(twin_core PRIVATE
  budget.cpp
  device_block.cpp
  host_block.cpp
  host_pages.cpp
  paged_block.cpp
  pinning.cpp
  work_memory.cpp)
