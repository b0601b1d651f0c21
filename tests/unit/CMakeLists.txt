# The pure parts of the core, against brute force.
twin_add_test(unit_test
  access_gate_test.cpp
  block_cache_test.cpp
  coherence_state_test.cpp
  disk_cache_test.cpp
  numbers_test.cpp
  pinned_parts_test.cpp
  page_table_test.cpp
  pinning_test.cpp
  planner_test.cpp
  predictors_test.cpp
  region_test.cpp
  result_ring_test.cpp
  short_list_test.cpp
  small_matrices_test.cpp
  strided_copy_test.cpp
  use_list_test.cpp
  write_log_test.cpp)
target_link_libraries(unit_test PRIVATE twin_core)
target_compile_options(unit_test PRIVATE -O0)
if(twin_with_cuda)
  target_sources(unit_test PRIVATE cuda/generated_kernels_test.cpp cuda/packed_arguments_test.cpp
    cuda/filter_kernels_test.cpp)
endif()
