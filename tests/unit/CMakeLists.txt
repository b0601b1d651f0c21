# The pure parts of the core, against brute force.
twin_add_test(unit_test pinning_test.cpp planner_test.cpp region_test.cpp strided_copy_test.cpp)
target_link_libraries(unit_test PRIVATE twin_core)
target_compile_options(unit_test PRIVATE -O0)
