target_sources(twin_core PRIVATE arrangement.cpp filter_tiles.cpp long_box.cpp named_filters.cpp
  passes.cpp steps.cpp cpu/tiles.cpp)
twin_add_kernels(cpu/row_loops.cpp)
if(twin_with_cuda)
  target_sources(twin_core PRIVATE cuda/cuda_filters.cpp cuda/launch_plan.cpp)
endif()
