twin_add_test(memory_test budget_test.cpp regression_test.cpp)
target_link_libraries(memory_test PRIVATE twin::twin)

twin_add_test(paging_test paging_test.cpp tiles_test.cpp)
target_link_libraries(paging_test PRIVATE twin_test_support)
target_compile_options(paging_test PRIVATE -O0)

twin_add_test(growth_test growth_test.cpp)
target_link_libraries(growth_test PRIVATE twin_test_support)

# It replaces operator new, so it is a program of its own.
twin_add_test(heap_failure_test heap_failure_test.cpp)
target_link_libraries(heap_failure_test PRIVATE twin_test_support)
target_compile_options(heap_failure_test PRIVATE -O0)
